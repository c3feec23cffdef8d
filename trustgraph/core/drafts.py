"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from trustgraph.core.errors import InputError, TrustGraphError


@contextmanager
def replacing(
    path: str | os.PathLike[str],
    failure: type[TrustGraphError] = InputError,
    private: bool = False,
    durable: bool = True,
) -> Iterator[BinaryIO]:
    """A draft beside the path, which takes the path's place only if the block ends well.

    It takes the path's permissions too, unless it is `private`: then only its owner can ever read it. One that
    isn't `durable` may be damaged by a power cut.
    """
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise failure(f"{os.fspath(path)} can't be written: it is not a plain file.")
    draft = target.with_name(f".trustgraph-{secrets.token_hex(8)}.part")
    try:
        file = open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666))  # noqa: SIM115
        try:
            with file:
                if target.exists() and not private:
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise failure(f"{os.fspath(path)} can't be written: {error.strerror or error}.") from None


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists: name another file, or ask to overwrite it.")
