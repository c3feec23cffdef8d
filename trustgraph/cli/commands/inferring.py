"""Commands that make inferred trust and keep it fresh."""

import signal
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import Engine, Wait
from trustgraph.cli.output import Json, show
from trustgraph.cli.settings import with_settings
from trustgraph.cli.terminal import say
from trustgraph.core.checks import NonNegative, checked
from trustgraph.core.errors import InputError
from trustgraph.core.logs import logs_without_ids
from trustgraph.core.progress import listening, silent
from trustgraph.core.words import counted
from trustgraph.refresh.watch import INTERVAL_SECONDS
from trustgraph.reports.inference import InferenceReport
from trustgraph.store.lease import WAIT_SECONDS

Verdicts = Annotated[bool, typer.Option(help="Also bring the verdicts on the users up to date, for Cypher.")]


@with_settings
def infer(
    settings: dict[str, Any],
    engine: Engine = "auto",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the edges to write, and write none.")] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Compute on this Dask cluster.")] = None,
    max_edges: Annotated[int | None, typer.Option(help="Refuse a larger result, from now on.")] = None,
    verdicts: Verdicts = True,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Infer trust for every user. A setting that is left out keeps its stored value."""
    with open_graph() as graph:
        show(
            graph.infer(
                engine,
                dry_run=dry_run,
                scheduler=scheduler,
                max_edges=max_edges,
                verdicts=verdicts,
                wait=wait,
                **settings,
            ),
            as_json,
        )


def refresh(
    engine: Engine = "auto", verdicts: Verdicts = True, wait: Wait = WAIT_SECONDS, as_json: Json = False
) -> None:
    """Recompute the inferred trust that changes can have reached."""
    with open_graph() as graph:
        show(graph.refresh(engine=engine, verdicts=verdicts, wait=wait), as_json)


def watch(
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="How often to look.")] = INTERVAL_SECONDS,
    engine: Engine = "auto",
    show_ids: Annotated[
        bool, typer.Option("--show-ids", help="Name users in alerts and unreadable edges. `forget` can't reach a log.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Keep refreshing until interrupted, with a line for each refresh."""
    stop = threading.Event()
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the handler may have interrupted code that holds the event's lock.
        signal.signal(interrupt, lambda *_: threading.Thread(target=stop.set).start())
    with logs_without_ids(), open_graph() as graph, listening(silent):
        for report in graph.watch(stop, interval=interval, engine=engine):
            now = datetime.now(UTC)
            fields, lines = (vars(report), report.lines()) if show_ids else _naming_nobody(report)
            if as_json:
                show({"time": now} | fields, as_json)
            else:
                say(f"{now:%Y-%m-%d %H:%M:%S} UTC  {' '.join(lines)} ({report.seconds:.2f} s)")


def _naming_nobody(report: InferenceReport) -> tuple[dict[str, Any], list[str]]:
    """A round's fields and lines. An alert's reason goes too, as it names objectors."""
    unreadable = ["some edges; `trustgraph status` says which"] if report.unreadable else []
    bare = replace(report, unreadable=unreadable, alerts=[])
    alerts = [{"verdict": alert.verdict, "chance": alert.chance} for alert in report.alerts]
    lines = bare.lines()
    if alerts:
        lines.append(f"Alert: {counted(len(alerts), 'user')} turned to avoid; `trustgraph feed` says who.")
    return vars(bare) | {"alerts": alerts}, lines


def verify(
    sample: Annotated[int | None, typer.Option(metavar="N", help="Check only this many users' edges.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Recompute the edges and verdicts that differ.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Draw the same sample each time.")] = None,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Compare the stored edges and verdicts with a fresh computation. Exits 1 on a difference that stays."""
    with open_graph() as graph:
        report = graph.verify(sample, repair=repair, seed=seed, wait=wait)
    show(report, as_json)
    raise typer.Exit(0 if report.ok else 1)


def status(
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if TRUST_INF or a stored verdict is stale, or an edge unreadable.")
    ] = False,
    max_lag: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Let --check pass while they are so far behind.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say what the graph holds, and whether its inferred trust and stored verdicts are fresh."""
    if max_lag is not None and not check:
        raise InputError("--max-lag goes with --check.")
    max_lag = checked("--max-lag", max_lag or 0, NonNegative)
    with open_graph() as graph:
        report, deadline = graph.status(), time.monotonic() + max_lag
        # After a quiet spell the last scan is old, and a change may still be new. Only the next round can tell.
        while report.settings and not report.unreadable_examples and not report.keeps_up(max_lag):
            if (left := deadline - time.monotonic()) <= 0:
                break
            time.sleep(min(left, INTERVAL_SECONDS))
            report = graph.status()
    show(report, as_json)
    raise typer.Exit(1 if check and not report.keeps_up(max_lag) else 0)
