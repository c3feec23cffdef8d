"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from trustgraph.core.errors import InputError, TrustGraphError


@contextmanager
def replacing(path: str | os.PathLike[str], failure: type[TrustGraphError] = InputError) -> Iterator[BinaryIO]:
    """A draft beside the path. It takes the path's place, and its permissions, only if the block ends well."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise failure(f"{os.fspath(path)} can't be written: it is not a plain file.")
    draft = target.with_name(f".trustgraph-{secrets.token_hex(8)}.part")
    try:
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise failure(f"{os.fspath(path)} can't be written: {error.strerror or error}.") from None
