"""`trustgraph server …`: the embedded Neo4j."""

import os
import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

from trustgraph.cli.output import Json, show, show_lines
from trustgraph.cli.terminal import note, say
from trustgraph.runtime.connection import folder_above, refuse_bulk_write
from trustgraph.server import EmbeddedServer

app = typer.Typer(no_args_is_help=True)

Memory = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="All that the server may use, such as 4g, or auto. Kept for later starts."),
]


def _server(create: bool = False) -> EmbeddedServer:
    if os.environ.get("NEO4J_URI"):
        note("This command is about the embedded server; the others use NEO4J_URI while it is set.")
    return EmbeddedServer.find(create)


@app.command()
def start(
    foreground: Annotated[bool, typer.Option("--foreground", help="Run until interrupted, as a service.")] = False,
    memory: Memory = None,
    as_json: Json = False,
) -> None:
    """Start the server, making its folder if there is none."""
    server = _server(create=True)
    if foreground:
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interrupt, signal.default_int_handler)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup asks to outlive the terminal.
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        server.serve(memory)
    else:
        server.start(memory)
    show(server.status(), as_json)


@app.command()
def stop(as_json: Json = False) -> None:
    """Stop the server. Its data stays."""
    server = _server()
    server.stop()
    show(server.status(), as_json)


@app.command()
def status(as_json: Json = False) -> None:
    """Say whether the server runs, where it listens and how much memory it uses. Exits 1 unless it answers."""
    found = _server().status()
    show(found, as_json)
    if not found.ready:
        raise typer.Exit(1)


@app.command()
def env(as_json: Json = False) -> None:
    """Print the server's address and password as shell variables, starting it if need be."""
    variables = _server().start().environment()
    if as_json:
        show(variables, as_json)
        return
    for name, value in variables.items():
        say(f"export {name}={shlex.quote(value)}")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file to write.")], as_json: Json = False) -> None:
    """Write the whole database to a file. A running server stops for it and starts again."""
    written = _server().backup(file)
    size = written.stat().st_size
    if as_json:
        show({"file": written, "bytes": size}, as_json)
    else:
        say(f"Wrote {file} ({size:,} bytes).")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `trustgraph server backup`.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the data that is there.")] = False,
    as_json: Json = False,
) -> None:
    """Make a backup the database, and start the server on it."""
    refuse_bulk_write(folder_above())
    server = _server(create=file.is_file())
    report = server.restore(file, overwrite)
    note(f"Restored {file}. The server stays up until `trustgraph server stop`.")
    if as_json:
        decisions = {name: getattr(report, name) for name in ("revoked", "forgotten", "undone", "warnings")}
        show(vars(server.status()) | decisions, as_json)
    else:
        show_lines([*report.lines(), *server.status().lines()])
