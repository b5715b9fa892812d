import pytest

from retrieval.readers import read_file


@pytest.fixture
def read_all(tmp_path):
    def read(name, content, /, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_file(path, **options))

    return read


@pytest.fixture
def read(read_all):
    def read_one(name, content, /, **options):
        (document,) = read_all(name, content, **options)
        return document

    return read_one
