import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file of this name."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("polywire.sources.chunks.BATCH_ROWS", 2)
