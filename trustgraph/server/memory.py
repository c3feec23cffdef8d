"""How much memory the server may take. These are ceilings: a small graph uses a small part of them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

from trustgraph.core.errors import InputError

MB = 2**20
SMALLEST_MB = 1024
# Classes, compiled code, thread stacks and network buffers.
JVM_OVERHEAD_MB = 512
# Above this, Java doubles the size of every pointer.
LARGEST_HEAP_MB = 31 * 1024
# The heap gets this much first: a short heap fails a transaction, while a short page cache only slows it.
FIRST_HEAP_MB = 1024
SMALLEST_PAGE_CACHE_MB = 128


@dataclass(frozen=True)
class MemoryPlan:
    total_mb: int

    @property
    def heap_mb(self) -> int:
        shared_mb = self.total_mb - JVM_OVERHEAD_MB
        wanted_mb = max(shared_mb * 2 // 3, FIRST_HEAP_MB)
        return min(wanted_mb, shared_mb - SMALLEST_PAGE_CACHE_MB, LARGEST_HEAP_MB)

    @property
    def transaction_mb(self) -> int:
        """What Neo4j may count for one transaction. APOC's copies for the trigger come on top, and aren't counted."""
        return self.heap_mb // 2

    @property
    def page_cache_mb(self) -> int:
        return self.total_mb - JVM_OVERHEAD_MB - self.heap_mb

    def java_options(self) -> list[str]:
        return [
            f"-Xms{min(self.heap_mb, 384)}m",
            f"-Xmx{self.heap_mb}m",
            # Garbage alone fills the young generation, and a large transaction must fit in the rest.
            f"-XX:MaxNewSize={self.heap_mb // 8}m",
            # With a full heap, Java would collect for minutes, and then fail in any thread, which can hang Neo4j.
            "-XX:GCTimeLimit=80",
            "-XX:GCHeapFreeLimit=5",
            "-XX:+ExitOnOutOfMemoryError",
        ]


def plan_memory(asked_mb: int | None = None, kept_mb: int | None = None) -> MemoryPlan:
    """What is asked for, else TRUSTGRAPH_SERVER_MEMORY, else an earlier choice, else a quarter of the machine."""
    machine_mb = machine_memory() // MB
    chosen_mb = asked_mb or parse_memory(os.environ.get("TRUSTGRAPH_SERVER_MEMORY") or "auto") or kept_mb
    if chosen_mb and chosen_mb > machine_mb:
        raise InputError(
            f"The server can't have {chosen_mb:,} MB where there are {machine_mb:,} MB: "
            "choose less with `trustgraph server start --memory` or TRUSTGRAPH_SERVER_MEMORY."
        )
    return MemoryPlan(chosen_mb or max(SMALLEST_MB, machine_mb // 4))


def parse_memory(text: str) -> int | None:
    """Megabytes from a size such as `4g` or `1500MB`, and None from `auto`."""
    if text.lower() == "auto":
        return None
    size = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([mg])(?:i?b)?", text.lower().strip())
    megabytes = int(float(size[1]) * {"m": 1, "g": 1024}[size[2]]) if size else 0
    if megabytes < SMALLEST_MB:
        raise InputError(f"The server's memory must be auto or a size of 1g or more, such as 4g, not {text!r}.")
    return megabytes


def machine_memory(root: Path = Path("/")) -> int:
    """Bytes of RAM, or the tightest limit of a control group that this process is in."""
    files = (file for file in _limit_files(root) if os.access(file, os.R_OK))
    limits = (file.read_text().strip() for file in files)
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdecimal())])


def _limit_files(root: Path) -> list[Path]:
    membership = root / "proc/self/cgroup"
    files = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            if not controllers:
                files.append(root / "sys/fs/cgroup" / level / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(root / "sys/fs/cgroup/memory" / level / "memory.limit_in_bytes")
    return files
