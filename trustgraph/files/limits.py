"""How much a file may hold. The first paper's 12 million ratings are about 200 MB of text."""

from trustgraph.core.errors import LimitError

MAX_LINE_LENGTH = 1_000_000
MAX_COLUMNS = 1000
MAX_ROWS = 100_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
# A sheet is read whole, as a rectangle, so its limits are lower.
MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000

LONG_LINE = f"it is longer than the limit of {MAX_LINE_LENGTH:,} characters"


def check(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise LimitError(f"{name} is past the limit of {limit:,} {unit}: split it into several files.")


def check_size(name: str, rows: int, size: int) -> None:
    check(name, rows, MAX_ROWS, "rows")
    check(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")
