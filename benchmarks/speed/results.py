"""Timing, and the table of results."""

import sys
import time
from collections.abc import Callable
from typing import Any


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def duration(taken: float) -> str:
    return f"{taken:,.1f} s" if taken >= 1 else f"{taken * 1000:.3g} ms"


class Results:
    """Markdown tables. Each row is also printed as it comes, as a run is long."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.lines: list[str] = []

    def section(self, title: str) -> None:
        self.lines += [
            "",
            f"### {title}",
            "",
            "| measure | trustgraph | beside | ratio | target | met |",
            "|" + "---|" * 6,
        ]

    def row(
        self, measure: str, ours: str, beside: str = "", ratio: str = "", target: str = "", met: bool | None = None
    ) -> None:
        verdict = {True: "yes", False: "**no**", None: ""}[None if met is None else bool(met)]
        self.lines.append(f"| {' | '.join((measure, ours, beside, ratio, target, verdict))} |")
        if not self.quiet:
            print(self.lines[-1], file=sys.stderr, flush=True)

    def faster(self, measure: str, ours: float, peer: str, theirs: float, least: float | None = None) -> None:
        times = theirs / ours
        target, met = (f"at least {least:g}", times >= least) if least else ("", None)
        self.row(measure, duration(ours), f"{peer}: {duration(theirs)}", f"{times:,.1f} times as fast", target, met)

    def share(self, measure: str, ours: float, base: str, whole: float, most: float | None = None) -> None:
        def spelled(share: float) -> str:
            return f"1/{1 / share:.0f}" if share <= 0.34 and (share < 0.1 or share == most) else f"{share:.3g}"

        target, met = (f"at most {spelled(most)}", ours / whole <= most) if most else ("", None)
        self.row(measure, duration(ours), f"{base}: {duration(whole)}", spelled(ours / whole), target, met)
