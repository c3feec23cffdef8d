import pytest

from trustgraph.files import read_rows


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """The rows that some text gives as one input, as sorted tuples."""

    def read(content, kind="edges", **options):
        rows = read_rows(**{kind: save(content)}, **options)
        frame = {"ratings": rows.ratings, "events": rows.events}.get(kind, rows.statements)
        return sorted(frame.iloc[:, :3].itertuples(index=False, name=None))

    return read
