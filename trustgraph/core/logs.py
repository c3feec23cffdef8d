"""Keeping users' ids out of the logs of processes that run for long. `forget` couldn't reach them there."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from trustgraph.core.errors import QueryError, TrustGraphError, UnknownIdError, UnreadableGraphError

log = logging.getLogger(__name__)


def without_ids(error: BaseException) -> str:
    """One line on an error. A message that could quote data gives way to the error's type and where it was raised."""
    if isinstance(error, QueryError):
        return f"Neo4j refused a query ({error.code})."
    if isinstance(error, TrustGraphError) and not isinstance(error, UnknownIdError | UnreadableGraphError):
        return str(error)
    calls = [
        f"{Path(*Path(frame.f_code.co_filename).parts[-2:])}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return f"Traceback of {type(error).__name__}: {' > '.join(calls)}."


@contextmanager
def logs_without_ids() -> Iterator[None]:
    """Whatever any library logs of an exception, and whatever ends a thread or this block, passes `without_ids`."""
    make_record, on_thread_error = logging.getLogRecordFactory(), threading.excepthook

    def record_without_ids(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if record.exc_info and (error := record.exc_info[1]):
            headline = record.getMessage().partition("\n")[0]  # asyncio quotes the exception on later lines.
            record.msg, record.args, record.exc_info = f"{headline} {without_ids(error)}", (), None
        return record

    logging.setLogRecordFactory(record_without_ids)
    threading.excepthook = lambda ended: log.error("A thread failed.", exc_info=ended.exc_value)
    try:
        yield
    except Exception as error:
        raise TrustGraphError(without_ids(error)) from None
    finally:
        logging.setLogRecordFactory(make_record)
        threading.excepthook = on_thread_error
