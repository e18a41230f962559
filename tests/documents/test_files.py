import gzip
import io
import tarfile
import zipfile

import pytest

import translator
from translator.documents import files

PROJECT = {
    "figure.tex": r"\documentclass{standalone} \begin{document} \[ a = 1 + u \] \end{document}",
    "supplement.tex": r"\documentclass{article} \begin{document} \[ b = 2 u \] \end{document}" + " " * 9000,
    "z.tex": r"\documentclass{article} \begin{document} \input{./parts/one} \end{document}",
    "parts/one.tex": r"\[ y = 2 x \]",
    "old.tex": "% \\documentclass{article}\n\\[ c = 3 u \\]",
}


def tar(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def bodies(path):
    return [equation.latex for equation in translator.read(path).equations]


def test_the_main_file_of_a_folder_is_found(write):
    assert bodies(write(PROJECT).parent) == ["y = 2 x"]


@pytest.mark.parametrize("folder", ["", "./", "paper-v2/"])
@pytest.mark.parametrize(
    "pack", [tar, zipped, lambda members: tar(members, "w"), lambda members: tar(members, "w:xz")]
)
def test_an_archive_is_known_by_its_content(write, pack, folder):
    assert bodies(write({"2401.00001": pack({folder + n: t for n, t in PROJECT.items()})})) == ["y = 2 x"]


def test_a_single_compressed_file(write):
    assert bodies(write({"2401.00001.gz": gzip.compress(b"% $$a$$\n\\[ y = 2 x \\]")})) == ["y = 2 x"]


def test_includes_stay_inside_the_folder(write, tmp_path):
    text = rf"\input{{../secret}} \input{{{tmp_path}/secret}} \input{{link}} \input{{absent}} \[ y = 2 x \]"
    main = write({"paper/main.tex": text, "secret.tex": r"\[ s = 2 u \]"})
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "secret.tex")
    with pytest.warns(UserWarning, match=r"main\.tex:1: .* is not in the document's folder") as caught:
        assert bodies(main) == ["y = 2 x"]
    assert len(caught) == 4


def test_an_archive_reaches_nothing_beside_it(write):
    members = {"main.tex": r"\input{../up} \input{beside} \[ y = 2 x \]", "../up.tex": r"\[ s = 2 u \]"}
    with pytest.warns(UserWarning, match="not in the document's folder"):
        assert bodies(write({"a.tar.gz": tar(members), "beside.tex": r"\[ t = 2 u \]"})) == ["y = 2 x"]


def test_a_cycle_ends(write):
    with pytest.warns(UserWarning, match="includes itself"):
        assert bodies(write({"a.tex": r"\input{b} \[ y = 2 x \]", "b.tex": r"\input{a}"})) == ["y = 2 x"]


@pytest.mark.parametrize(
    ("encoding", "prose"),
    [
        ("utf-8-sig", "선형 계층"),
        ("utf-16", "线性层"),
        ("utf-32", "线性层"),
        ("cp1252", "coûte “cher”"),
        ("latin-1", "Größe"),
        ("cp949", "선형 계층"),
        ("gb18030", "线性层"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.filterwarnings("ignore:a.tex is not UTF-8")
def test_files_as_people_save_them(write, encoding, prose, newline):
    text = f"% note\n{prose} $W \\in \\mathbb{{R}}^{{m \\times n}}$\n\n$y = W x$\n".replace("\n", newline)
    (equation,) = translator.read(write({"a.tex": text.encode(encoding)})).equations
    assert (equation.line, equation.formula.symbol("W").shape) == (4, ("m", "n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7 ...", "is a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a text file"),
        (tar({"a.png": "x"}), "holds no LaTeX"),
        (tar(PROJECT)[:200], "damaged"),
        (zipped(PROJECT)[:200], "damaged"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_says_why(write, content, message):
    with pytest.raises(translator.TranslationError, match=message) as caught:
        translator.read(write({"paper.tex": content}))
    assert caught.value.diagnostic.code == "bad-document"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(translator.TranslationError, match=r"absent\.tex: No such file"):
        translator.read(tmp_path / "absent.tex")


@pytest.mark.parametrize(
    "project",
    [
        {"a.tex": "x" * 10_001},
        {"a.gz": gzip.compress(b"x" * 20_000)},
        {"a.tgz": tar({"a.tex": "x" * 6_000, "b.tex": "x" * 6_000})},
        {"a.zip": zipped({"a.tex": "x" * 20_000})},
        {"a.tex": r"\input{b}" * 4, "b.tex": r"\input{c}" * 4, "c.tex": ""},
    ],
    ids=range(5),
)
def test_too_much_text_is_refused(write, monkeypatch, project):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(translator.TranslationError) as caught:
        translator.read(write(project))
    assert caught.value.diagnostic.code == "limit"


OURS = r"\documentclass{article} \begin{document} \[ y = 2 x \] \end{document}"
OTHER = OURS.replace("2 x", "3 u") + " " * 9000


@pytest.mark.parametrize(
    "project",
    [
        {"00README.XXX": "main.tex ignore\nb.tex toplevelfile\n", "main.tex": OTHER, "b.tex": OURS},
        {
            "00README.json": '{"sources": [{"filename": "b.tex", "usage": "toplevel"}]}',
            "a.tex": OTHER,
            "b.tex": OURS,
        },
        {"00README.json": "[broken", "b.tex": OURS},
        {"a.tex": OTHER, "b.tex": OURS, "b.bbl": ""},
        {"author_response.tex": OTHER, "frequency_response.tex": OURS},
        {
            "a.tex": r"\documentclass{article}",
            "b.tex": OURS.replace(r"\documentclass{article}", r"\input{a}"),
        },
        {"LICENSE": "Words.", "paper": OURS.replace("2 x", r"\input{k.mac} x"), "k.mac": "2"},
    ],
    ids=range(7),
)
def test_the_main_file_of_a_bundle(write, project):
    (equation,) = translator.read(write({"bundle": tar(project)})).equations
    assert equation.formula.compile()(x=1.0) == 2


@pytest.mark.parametrize("latex", ["y = a − b", "y = a × b", "y = α x ⊙ β"])
def test_valid_utf8_is_never_taken_for_another_encoding(write, latex):
    (equation,) = translator.read(write({"a.tex": f"$${latex}$$"})).equations
    assert equation.latex == latex


def test_a_guessed_encoding_is_a_warning(write):
    path = write({"a.tex": r"\input{b} \input{b}", "b.tex": "Schölkopf $$y = a × b$$".encode("cp1252")})
    with pytest.warns(UserWarning, match=r"b\.tex is not UTF-8") as caught:
        document = translator.read(path)
    assert (len(caught), document.equations[0].latex) == (1, "y = a × b")
