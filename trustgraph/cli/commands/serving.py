"""`trustgraph serve`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from trustgraph.cli.commands.recommending import ModelFile
from trustgraph.core.errors import InputError
from trustgraph.core.logs import logs_without_ids
from trustgraph.core.progress import listening, silent


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Past loopback, put TLS in front.")] = "127.0.0.1",
    watch: Annotated[bool, typer.Option(help="Keep TRUST_INF fresh meanwhile.")] = True,
    model_file: ModelFile = None,
) -> None:
    """Answer and take edits over HTTP, with a console at /, until interrupted."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "prometheus_client"))):
        raise InputError("The service needs the `serve` extra: in the clone, run `pip install '.[serve]'`.")
    from trustgraph.service import app

    with logs_without_ids(), listening(silent):
        app.serve(host, port, model_file, watch)
