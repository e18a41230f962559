import pytest

import translator


@pytest.fixture
def write(tmp_path):
    """Write files under a fresh folder, and return the path of the first."""

    def write_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / next(iter(files))

    return write_files


@pytest.fixture
def tex(write):
    return lambda text, **options: translator.read(write({"main.tex": text}), **options)


@pytest.fixture
def markdown(write):
    return lambda text: translator.read(write({"notes.md": text}))
