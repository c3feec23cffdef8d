"""What `forget` reports."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Mention:
    """An entry of the log that has a user's id as its author or in its reason. `on` are those whom it is about."""

    id: str
    at: datetime
    action: str
    on: list[str]
    by: str | None
    reason: str | None


@dataclass(frozen=True)
class ForgetReport:
    """The edges removed, by relationship type. The node stays if it holds another application's data.

    `model` is the model file that they were removed from, and `remains` names each place that may still hold them.
    With `statements_kept`, the graph is attached, so that its owner's data stays. If they are `banned`, that holds,
    up to any `banned_until`.
    `mentions` are other people's entries in the log that hold the id, and stay as they are unless you redact them.
    `warned` says that the community warned of them, which goes with the statements.
    """

    user: str
    node_deleted: bool
    removed: dict[str, int] = field(default_factory=dict)
    model: Path | None = None
    remains: list[str] = field(default_factory=list)
    statements_kept: bool = False
    banned: bool = False
    mentions: list[Mention] = field(default_factory=list)
    dry_run: bool = False
    warned: bool = False
    banned_until: datetime | None = None

    @property
    def could_start_afresh(self) -> bool:
        """Whether they could come back with a clean record, now or once their ban has ended."""
        return self.warned and not self.statements_kept and not (self.banned and self.banned_until is None)

    def lines(self) -> list[str]:
        edges = ", ".join(f"{count:,} {name}" for name, count in self.removed.items()) or "no edges"
        forgot, kept = (
            (f"Would forget {self.user}: remove", "keep") if self.dry_run else (f"Forgot {self.user}: removed", "kept")
        )
        node = "the node" if self.node_deleted else f"{kept} the node, which holds another application's data"
        lines = [f"{forgot} {edges}, and {node}."]
        if self.model:
            lines.append(f"Removed them from the model in {self.model}.")
        if self.banned:
            end = f" until {self.banned_until:%Y-%m-%d %H:%M} UTC" if self.banned_until else ""
            lines.append(f"Their ban holds{end}{' if they come back' if self.node_deleted else ''}.")
        if self.could_start_afresh:
            again = "give" if self.dry_run else "run this again with"
            lines.append(f"They are warned of, and could come back with a clean record: to keep a ban, {again} --ban.")
        if self.mentions:
            lines.append("These entries of the log hold the id. To take it out of one, give --redact with its key:")
        for one in self.mentions:
            lines.append(
                f"  {one.id}  {one.action} {', '.join(one.on[:3])}, by {one.by or 'somebody'}: {one.reason or ''}"
            )
        lines += [f"Left: {place}." for place in self.remains]
        if self.dry_run:
            lines.append("This was a dry run: nothing was written.")
        return lines
