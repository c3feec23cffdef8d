import gzip
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from trustgraph.core.errors import LimitError
from trustgraph.files import limits

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000, 1_000_000_000))
from trustgraph.core.errors import LimitError
from trustgraph.files import read_rows
for path in sys.argv[1:]:
    try:
        read_rows(trust=path)
    except LimitError as error:
        print(error)
"""


def test_the_limit_on_ids(read):
    assert read(f"{'é' * 1000},b,1\n") == [("é" * 1000, "b", 1)]
    with pytest.raises(LimitError, match=r"line 2: the target .* 1,000 characters"):
        read(f"a,b,1\na,{'é' * 1001},1\n")


@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_lines(read, quote):
    text = "source,target,weight,note\na,b,1,{}\n"
    assert len(read(text.format(quote + "x" * (limits.MAX_LINE_LENGTH - 10) + quote))) == 1
    with pytest.raises(LimitError, match=r"line 2: .* 1,000,000 characters"):
        read(text.format(quote + "x" * limits.MAX_LINE_LENGTH + quote))


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_small_files_that_unpack_hugely_are_refused_under_a_cap(save, tmp_path):
    def packed(name, piece, times, start=b""):
        return save(gzip.compress(start) + gzip.compress(piece) * times, name)

    book = zipfile.ZipFile(tmp_path / "book", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with book, book.open("xl/workbook.xml", "w") as part:
        part.writelines([b" " * 1_000_000] * 501)
    ids = pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["x" * 1_000_000])
    pq.write_table(pa.table({"source": ids, "target": ids}), tmp_path / "ids", store_schema=False)
    expected = {
        packed("line", b"x" * 1_000_000, 5000): "1,000,000 characters",
        packed("quote", b"a,b\n" * 250_000, 50, b'a,"b\n'): "1,000,000 characters",
        packed("rows", b"a,b\n" * 250_000, 5000): "100,000,000 rows",
        packed("bytes", (b"a," + b"b" * 997 + b"\n") * 1000, 5000): "2,000,000,000 bytes",
        packed("columns", b"a," * 400_000 + b"\n", 100): "1,000 columns",
        tmp_path / "book": "500,000,000 bytes",
        tmp_path / "ids": "1,000 characters",
    }
    run = subprocess.run([sys.executable, "-c", CAPPED, *expected], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    for message, limit in zip(run.stdout.splitlines(), expected.values(), strict=True):
        assert f"limit of {limit}" in message
