"""What the embedded server tells its callers."""

from dataclasses import dataclass, field
from pathlib import Path

from trustgraph.core.words import counted

OUT_OF_MEMORY = (
    "The server ran out of memory and ended, and kept every committed write. Split large writes with "
    "`CALL { … } IN TRANSACTIONS`, or allow more with `trustgraph server start --memory`."
)


@dataclass(frozen=True)
class ServerAddress:
    """All that a driver needs to log in."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str
    browser_url: str

    def environment(self) -> dict[str, str]:
        """The variables that point trustgraph, and other Neo4j tools, at this server."""
        return {
            "NEO4J_URI": self.uri,
            "NEO4J_USERNAME": self.username,
            "NEO4J_PASSWORD": self.password,
            "NEO4J_DATABASE": self.database,
        }


@dataclass(frozen=True)
class RestoreReport(ServerAddress):
    """The server's address, and how many tokens and users of the backup were `revoked` and `forgotten` again.

    `undone` has a line for each later decision that the restore undid, and `warnings` say what it couldn't know.
    """

    revoked: int
    forgotten: int
    undone: list[str]
    warnings: list[str]

    def lines(self) -> list[str]:
        """The warnings aren't among them, as they are logged."""
        lines = []
        if self.revoked or self.forgotten:
            tokens, users = counted(self.revoked, "revoked token"), counted(self.forgotten, "forgotten user")
            lines.append(f"Carried over from the data that was replaced: {tokens} and {users}.")
        if self.undone:
            lines += ["These later decisions are undone:", *(f"  {decision}" for decision in self.undone)]
        return lines


@dataclass(frozen=True)
class ServerStatus:
    """`running` says that the process is there, and `ready` that its database answers queries.

    `out_of_memory` says that it has stopped for that reason.
    """

    home: Path
    running: bool
    ready: bool = False
    pid: int | None = None
    uri: str | None = None
    browser_url: str | None = None
    resident_mb: int | None = None
    heap_mb: int | None = None
    page_cache_mb: int | None = None
    out_of_memory: bool = False

    def lines(self) -> list[str]:
        if not self.running:
            return [f"The server in {self.home} is stopped.", *([OUT_OF_MEMORY] if self.out_of_memory else [])]
        advice = "Unless it is still starting, run `trustgraph server stop` and `trustgraph server start`."
        return [
            f"The server in {self.home} is {'running' if self.ready else 'not answering'} (pid {self.pid}).",
            *([] if self.ready else [advice]),
            f"Bolt     {self.uri}",
            f"Browser  {self.browser_url} (`trustgraph server env` prints the password)",
            f"Memory   {self.resident_mb:,} MB in use; the heap may grow to {self.heap_mb:,} MB "
            f"and the page cache to {self.page_cache_mb:,} MB",
        ]
