"""What letters and words usually stand for. These are habits of authors, never hard rules."""

from __future__ import annotations


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SMALL_GREEK = _set(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega"
)
CAPITAL_GREEK = _set("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")

# Indices.
SURE_INDICES = _set("i j")  # an index even where nothing binds it
ELEMENT_INDICES = _set("n c")  # an index when it is on both sides of a scalar definition
INDEX_LETTERS = _set("i j k l m n ell c t")
STEP_LETTERS = _set("t k n l i j s m ell tau T L")  # may count the steps of a recurrence

# Sizes.
SIZE_LETTERS = _set("n m d N M D T K C L G")
LENGTH_LETTERS = _set("n m N M T K L")  # as the upper bound of a sum, a length rather than a position
AXIS_SETTINGS = _set("stride padding dilation kernelsize")  # `stride[0]` is one of a tuple of sizes
HEAD_SIZE_LABELS = _set("k h q head key attn att qk") | {""}  # d with one, under a root, is a contracted size

# Functions.
FUNCTION_LETTERS = _set("f g phi psi sigma Phi Psi Gamma ell F")
SCALAR_FUNCTIONS = _set(
    "p q P Q V pi d D k K kappa r R L J E ell H S s sim score loss dist distance cost reward Pr KL"
)
SCALAR_RESULTS = _set("L J E R ell")  # capitals that are as often a loss as a matrix
MODEL_LABELS = _set("theta phi psi omega")  # a symbol with one of these as its subscript is a model

# Superscripts.
POWER_LETTERS = _set("n k p m t a b d r q x y z N K M D")
POWER_WORDS = _set("exponent power epoch step steps iter other")
WEIGHT_LETTERS = _set("W U Theta w b")

# Roles.
PARAMETER_LETTERS = _set("W U Theta theta phi")
PARAMETER_WORDS = _set("weight weights bias")
DATA_MATRICES = _set("X Y Z Sigma")  # stay data even when applied to a data vector
ATTENTION_LETTERS = _set("Q K V")
LABEL_LETTERS = _set("y label target class")  # as a position, data rather than an index
CONSTANT_LETTERS = _set("d n N T t k m C K c ell")
CONSTANT_WORDS = SMALL_GREEK | _set(
    "lr eps margin scale momentum temperature temp const decay weightdecay dampening threshold slope "
    "negativeslope minval maxval stride padding dilation kernelsize rate lrate learningrate ignoreindex "
    "warmupsteps maxnorm factor correction"
)

# Runs of letters that are one name although short.
SHORT_WORDS = _set(
    "lr eps out pos neg var std dim len val obs acc err img src dst tgt idx num sum avg max min end old new "
    "key tau eta rho phi psi loc low mid act net reg ref res tol fan buf mu df "
    "kH kW kD PE LN BN TP FP FN TN KL CE BP TF IDF MSE MAE RMSE SSE SST SSR RSS TSS IoU FPR TPR SNR DCG IDCG "
    "BCE NLL ELBO AUC EMA MAX MIN rel"
)
# Words in a text that mark it as a remark rather than a name.
PROSE = _set(
    "is are the a an of to be as by in that denotes denote then when we since let all each every such "
    "from on it this i.e. e.g. using where given so thus hence equivalently"
)
