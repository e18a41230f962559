import numpy as np
import pytest

AB, CD = (rf"$W \in \mathbb{{R}}^{{{sizes}}}$" for sizes in (r"a \times b", r"c \times d"))
LAYER = r"\[ y = W x \label{it} \]"
FAR = " Some words about something else." * 12


def formula(document):
    (equation,) = [e for e in document.equations if e.label == "it"]
    assert equation.error is None
    return equation.formula


def inputs(document):
    return {symbol.name for symbol in formula(document).inputs}


@pytest.mark.parametrize(
    "text",
    [
        f"Let {AB}. {LAYER}",
        f"{LAYER} where {AB}.",
        f"{LAYER} The weights are {AB}.",
        f"Let {CD}. Now let {AB}. {LAYER}",
        f"Let {CD}: {LAYER} where, as is usual in this kind of model, {AB}.",
        f"Let {CD}. {FAR} {LAYER} The weights are {AB}.",
        rf"Let {AB}. {FAR} {LAYER} Next, with {CD}, \[ z = W u \]",
        rf"Let {AB}. {LAYER} \section{{Next}} Let {CD}.",
        rf"\section{{Notation}} Let {AB}. \section{{Model}} {LAYER}",
        rf"Let {CD}. \section{{Model}} {LAYER} We learn {AB}.",
        rf"\[ W \in \mathbb{{R}}^{{a \times b}} \] {FAR} {LAYER}",
        rf"Let {CD}. \[ y = W x, \quad W \in \mathbb{{R}}^{{a \times b}} \label{{it}} \]",
        rf"\newcommand{{\is}}[1]{{\in \mathbb{{R}}^{{#1}}}} Let $W \is{{a \times b}}$. {LAYER}",
        rf"{LAYER} where $W$ is an $a \times b$ weight matrix.",
        rf"Take the $a \times b$ matrix $W$. {LAYER}",
        rf"The weights $W$ have been learned, and $W$ has shape $a \times b$. {LAYER}",
        f"Let {AB}. " + " ".join(rf"$v_{{{k}}} \in \mathbb{{R}}^n$" for k in range(200)) + LAYER,
    ],
    ids=range(17),
)
def test_the_nearest_declaration_wins(tex, text):
    assert formula(tex(text)).symbol("W").shape == ("a", "b")


@pytest.mark.parametrize(
    ("prose", "rank"),
    [
        ("where $C$ is a constant that we tune.", 0),
        ("for some scalar $C$.", 0),
        ("where $C$ is a constant matrix.", 2),
        ("where $C$ is the vector of counts.", 1),
        (r"for a vector $C$, and $C \in \mathbb{R}^{a \times b}$.", 2),
        ("where $C$ is a function of a scalar.", 2),
        ("where each row of the table $C$ is a vector.", 2),
        ("where the distance between $B$ and $C$ is a scalar.", 2),
        ("where the norms of $B$ and $C$ are scalars.", 2),
        (r"where the vectorization of $C$ is the $n \times 1$ vector.", 2),
        ("where $f$ is a function of $x$ and $C$ is a scalar.", 0),
        ("If $C$ is a scalar, this is ridge regression.", 2),
        ("for a matrix or vector $C$.", 2),
        ("where $C$ is a constant, learnable matrix.", 2),
        ("where we think of $C$ as a vector.", 1),
    ],
)
def test_a_noun_gives_a_rank(tex, prose, rank):
    assert formula(tex(r"\[ Y = 2 C \label{it} \] " + prose)).symbol("C").rank == rank


@pytest.mark.parametrize(
    ("prose", "supplied"),
    [
        (r"Here $\sigma(\cdot)$ denotes an activation function, such as the sigmoid.", True),
        (r"We apply a nonlinearity, $\sigma$.", True),
        (r"Here $\sigma$ is the sigmoid activation function.", False),
        (r"Take a nonlinearity $\sigma$. From now on $\sigma$ is the logistic sigmoid.", False),
    ],
)
def test_sigma_is_the_sigmoid_unless_the_paper_leaves_it_open(tex, prose, supplied):
    assert ("sigma" in inputs(tex(prose + r" \section{} \[ y = \sigma(W x) \label{it} \]"))) == supplied


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\[ y = \delta(\mathbf{a} - \mathbf{b}) \label{it} \] where $\delta$ refers to the ReLU.", [0, 1]),
        (
            r"Let $\sigma$ denote ReLU. \section{} \[ y = \sigma(\mathbf{a} - \mathbf{b}) \label{it} \]",
            [0, 1],
        ),
        (
            r"\[ y = \mathbf{a} \otimes \mathbf{b} \label{it} \] where $\otimes$ is the Hadamard product.",
            [3, 2],
        ),
        (
            r"Here $\oplus$ means element-wise addition. \[ y = \mathbf{a} \oplus \mathbf{b} \label{it} \]",
            [4, 3],
        ),
        (
            r"\[ y = \mathbf{a} \circ \mathbf{b} \label{it} \] with $\circ$ denoting concatenation.",
            [1, 2, 3, 1],
        ),
    ],
)
def test_a_function_or_a_sign_explained_in_words(tex, text, value):
    result = formula(tex(text))
    assert result.compile()(a=np.array([1.0, 2.0]), b=np.array([3.0, 1.0])).tolist() == value
    assert "main.tex:1" in result.explain()


def test_the_explanation_cites_what_was_used(tex):
    assert "main.tex:2" in formula(tex(f"Text.\nLet {AB}.\n{LAYER}")).explain()


def test_a_contradiction_is_dropped_with_a_note(tex):
    result = formula(
        tex(r"Let $A \in \mathbb{R}^{3 \times 4}$. \[ y = A^{-1} \mathbf{x} + A \mathbf{x} \label{it} \]")
    )
    assert result.compile()(A=2 * np.eye(2), x=np.ones(2)).tolist() == [2.5, 2.5]
    assert "main.tex:1" in result.explain()


USES = r"\[ y = 2 g \label{it} \]"


@pytest.mark.parametrize(
    "text",
    [
        USES + " where $g = 3 u$.",
        USES + r" where $c$ is small, i.e. below one, and \(g := 3 u\).",
        USES + "\n\nHere, $g = 3 u$.",
        USES + " for every sample, where $g = 3 u$.",
        USES + " where $y$ is the output. Here $g = 3 u$.",
        USES + r" where \begin{itemize} \item $y$ is the output. \item $g = 3 u$. \end{itemize}",
        USES + " 여기서 $g = 3 u$ 입니다.",
        USES + "其中 $g = 3 u$。",
        USES + r" \[ g = 3 u \]",
        USES + r" The gate is given by \[ g = 3 u \]",
        USES + r" with \[ g = 3 v \] and \[ v = u \]",
        USES + r" with \[ g = 3 v \] where $v = u$.",
        r"\[ g = 3 u \] and so " + USES,
        r"\[ g = 5 u \] Instead we take " + USES + " where $g = 3 u$.",
    ],
    ids=range(14),
)
def test_a_definition_nearby_is_used(tex, text):
    assert formula(tex(text)).compile()(u=1.0) == 6


@pytest.mark.parametrize(
    "text",
    [
        USES + " where $g = 8$.",
        USES + " where $y$ is the output. Others take $g = 3 u$.",
        USES + " where $g = 3 u$ if $u > 0$.",
        USES + " where $g$ is any gate, e.g. $g = 3 u$.",
        USES + " where $y$ vanishes when $g = 3 u$.",
        USES + FAR + r" \[ g = 3 u \]",
        USES + r" \section{Next} \[ g = 3 u \]",
        USES + r" Then. \[ z = 5 w \] Now. \[ g = 3 u \]",
        "One may take $g = 3 u$. " + USES,
    ],
    ids=range(9),
)
def test_any_other_equality_leaves_an_argument(tex, text):
    assert inputs(tex(text)) == {"g"}


def test_functions_come_from_any_earlier_display(tex):
    text = r"""\[ \mathrm{Twice}(v) = 9 v \] \section{} \[ \mathrm{Twice}(v) = 2 v \] \section{}
        \[ \mathrm{Step}(v) = \mathrm{Twice}(v) + 1 \] \section{} \[ y = \mathrm{Step}(3 x) \label{it} \]
        \section{} \[ \mathrm{Step}(v) = 0 v \]"""
    assert formula(tex(text)).compile()(x=1.0) == 7


def test_a_new_formula_is_read_in_the_documents_context(tex):
    document = tex(rf"\def\k{{2}} Let {AB}. \[ \mathrm{{Twice}}(v) = \k v \]")
    result = document.translate(r"z = \mathrm{Twice}(W x) + \k \cdot \j", macros=r"\def\j{5}", name="step")
    assert (result.name, result.symbol("W").shape) == ("step", ("a", "b"))
    assert result.compile()(W=np.ones((1, 3)), x=np.ones(3)).tolist() == [16]


def test_an_equation_is_translated_again_in_its_own_context(tex):
    document = tex(rf"Let {AB}. {LAYER} \section{{Next}} Let {CD}.")
    again = document.translate(document.equations[0].latex, roles={"W": "data"})
    assert (again.symbol("W").shape, again.symbol("W").role) == (("a", "b"), "data")


def test_context_does_not_grow_with_the_document(tex):
    def largest(count):
        text = "".join(rf"Let $x_{{{k}}} \in \mathbb{{R}}^n$. \[ f_{{{k}}}(x) = 2 x \]" for k in range(count))
        return max(len(equation._source.setting.context) for equation in tex(text).equations)

    assert largest(40) == largest(80)


A, B = np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[5.0, 6.0], [7.0, 9.0]])


@pytest.mark.parametrize(
    ("display", "gloss", "values", "expected"),
    [
        (
            r"A \otimes B",
            r"$\oplus$ and $\otimes$ denote element-wise addition and product, respectively",
            {},
            A * B,
        ),
        (
            r"A \oplus B",
            r"$\oplus$ and $\otimes$ denote element-wise addition and product, respectively",
            {},
            A + B,
        ),
        (r"A \cdot B", r"$\cdot$ denotes element-wise multiplication", {}, A * B),
        ("A * B", "$*$ is the Hadamard product", {}, A * B),
        ("I + A", "$I$ is the input image", {"I": B}, A + B),
        ("I + A", "$I$ is the identity matrix", {}, A + np.eye(2)),
        (r"2 \pi", r"$\pi \in [0, 1]$ is the class prior", {"pi": 0.25}, 0.5),
        (r"2 \pi", r"$\pi$ is the usual constant", {}, 2 * np.pi),
        (r"\sigma(x)", r"$\delta$ and $\sigma$ are the ReLU and the sigmoid, respectively", {"x": 0.0}, 0.5),
        (r"\delta(x)", r"$\delta$, $\phi$ and $\sigma$ are ReLU, ELU and tanh", {"x": -1.0}, 0),
        (r"\phi(x)", r"$\phi$ is the ELU function plus one", {"x": 2.0, "phi": lambda x: x + 1}, 3),
        (r"\sigma(x)", r"$\sigma$ is the hard sigmoid", {"x": 2.0, "sigma": lambda x: x / 8}, 0.25),
        (r"\sigma(x)", r"$\sigma$ is the Heaviside step", {"x": 2.0, "sigma": np.sign}, 1),
        ("I + A", r"$I$ is the $2 \times 2$ identity", {}, A + np.eye(2)),
        ("N D", "$N$ is the number of words and $D$ is the embedding size", {"N": 3.0, "D": 5.0}, 15),
    ],
)
def test_prose_is_read_whole_or_not_at_all(tex, display, gloss, values, expected):
    found = formula(tex(rf"\[ Y = {display} \label{{it}} \] where {gloss}."))
    known = {"A": A, "B": B, **values}
    assert {symbol.name for symbol in found.inputs} >= values.keys()
    np.testing.assert_allclose(found.compile()(**{s.name: known[s.name] for s in found.inputs}), expected)


@pytest.mark.parametrize(
    ("description", "is_known"),
    [
        ("the ReLU (Nair and Hinton, 2010), applied element-wise", True),
        ("ReLU and the biases are omitted", True),
        (r"the ReLU $\max(0, x)$", True),
        ("the ReLU of its argument, and $x$ is the input", True),
        ("the ReLU $+ 1$", False),
        ("the ReLU$^2$", False),
        ("the ReLU (clipped at 6)", False),
        ("the ReLU and then dropout", False),
        ("the ReLU of the last layer", False),
        ("the ReLU for hidden layers and the identity for the last", False),
        ("the softmax, with temperature 2", False),
    ],
)
def test_an_activation_is_known_only_if_nothing_qualifies_it(tex, description, is_known):
    document = tex(rf"\[ y = \sigma(x) \label{{it}} \] where $\sigma$ is {description}.")
    assert ("sigma" not in inputs(document)) == is_known
    assert not is_known or formula(document).compile()(x=-2.0) == 0


@pytest.mark.parametrize(
    ("between", "is_supplied"),
    [("", True), (r"Let $\sigma$ be the sigmoid.", False), (r"\[ \sigma(u) = 2 u \]", False)],
)
def test_a_call_of_sigma_that_the_prose_explains_is_no_sigmoid_later_on(tex, between, is_supplied):
    text = rf"Here $\sigma(u)$ is the largest entry. {between} \section{{}} \[ y = \sigma(x) \label{{it}} \]"
    assert ("sigma" in inputs(tex(text))) == is_supplied


def test_a_common_sign_changes_its_meaning_for_one_display_only(tex):
    text = (
        r"\[ Z = U \cdot V \] where $\cdot$ is the element-wise product."
        + FAR
        + r"\[ Y = A \cdot B \label{it} \]"
    )
    np.testing.assert_allclose(formula(tex(text)).compile()(A=A, B=B), A @ B)


def test_the_letters_of_a_cost_are_numbers(tex):
    found = formula(tex(r"The complexity per example is \[ Q = H \times H + H \times V \label{it} \]"))
    assert found.compile()(H=3.0, V=5.0) == 24


@pytest.mark.parametrize(
    ("prose", "is_image"),
    [
        ("Let $I$ be the input image.", True),
        ("Given an image $I$, we go on.", True),
        ("Let $I$ be the identity.", False),
    ],
)
def test_an_image_is_no_identity(tex, prose, is_image):
    assert ("I" in inputs(tex(prose + FAR + r"\[ Y = A - I \label{it} \]"))) == is_image


@pytest.mark.parametrize(
    ("prose", "role"),
    [
        (r"where $P(\cdot)$ projects.", "function"),
        ("where $P$ is a small network.", "function"),
        ("for the encoder $P$.", "function"),
        ("where $P$ holds the weights of the encoder.", "parameter"),
    ],
)
def test_a_network_is_called(tex, prose, role):
    assert formula(tex(r"\[ y = P (x + z) \label{it} \] " + prose)).symbol("P").role == role


def test_an_asterisk_that_is_called_a_convolution_is_no_product(tex):
    assert "conv" in inputs(tex(r"\[ Y = W * X \label{it} \] where $*$ denotes the convolution operation."))


@pytest.mark.parametrize("prose", [r"where $\gamma$ is an MLP.", r"where $\gamma(\cdot)$ embeds."])
def test_a_greek_letter_may_be_a_network(tex, prose):
    assert formula(tex(r"\[ y = \gamma (x + z) \label{it} \] " + prose)).symbol("gamma").role == "function"


def test_a_sign_is_explained_by_an_example(tex):
    text = r"\[ y = [\mathbf{a} \circ \mathbf{b}] \label{it} \] where $[a \circ b]$ is concatenation."
    assert list(formula(tex(text)).compile()(a=np.ones(2), b=np.zeros(3))) == [1, 1, 0, 0, 0]


def test_two_axes_of_a_small_bold_letter_are_those_of_its_stack(tex):
    text = r"Let $\mathbf{x} \in \mathbb{R}^{M \times n}$. \[ \mathbf{y} = \sum_i \mathbf{x}_i \label{it} \]"
    np.testing.assert_allclose(formula(tex(text)).compile()(x=A), A.sum(0))


def test_a_definition_in_parts_of_theta_is_not_borrowed_for_another_theta(tex):
    text = r"\[ Q(x, a; \theta) = V(x; \theta_V) + A(a; \theta_A) \] \[ y = Q(z, b; \theta^-) \label{it} \]"
    assert {"Q", "theta_minus"} <= set(inputs(tex(text)))


WEIGHTED = r"\[ y = \sum_i w_i c_i \label{it} \]"


@pytest.mark.parametrize(
    ("text", "rank"),
    [
        (f"{WEIGHTED} where $c_i$ is the hidden state of token $i$.", 2),
        (f"Take the feature vectors $c_i$: {WEIGHTED}", 2),
        (f"{WEIGHTED} where $c_i$ denotes the RGB colour of a point.", 2),
        (f"Take the vector $c_i$: {WEIGHTED}", 1),
        (f"{WEIGHTED} where $c_i$ is the last element of the embedding.", 1),
        (f"Take each entry of the feature vectors $c_i$: {WEIGHTED}", 1),
    ],
)
def test_a_noun_gives_the_rank_of_a_member(tex, text, rank):
    assert formula(tex(text)).symbol("c").rank == rank


def test_sizes_stay_with_the_subject_of_their_clause(tex):
    document = tex(
        r"\[ y = \mathbf{w} \cdot \mathbf{x} + b \label{it} \]"
        r" where $\mathbf{w}$ is a $k$-dimensional vector, $b$ is a scalar bias term."
    )
    assert [formula(document).symbol(name).shape for name in ("w", "b")] == [("k",), ()]


def test_a_division_into_parts_is_not_borrowed(tex):
    document = tex(r"\[ Y = X A \label{it} \] We split \[ X = [X_1, X_2] \]")
    assert inputs(document) == {"X", "A"}


def test_a_word_that_an_earlier_page_defines_stays_one_name(tex):
    document = tex(rf"\[ zp = a + 1 \] {FAR} \section{{Use}} \[ y = 2 zp \label{{it}} \]")
    assert inputs(document) == {"zp"}


def test_what_the_prose_calls_is_a_function(tex):
    document = tex(r"Take a curve $m(x)$. Then \[ y = m(x + u) \label{it} \]")
    assert formula(document).symbol("m").role == "function"
