"""Related findings, and what is left to decide about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trustgraph.cases.findings import ITEM, NOBODY, Finding, Kind, earliest, latest
from trustgraph.core.ids import IdIndex


@dataclass(frozen=True, eq=False)
class Case:
    """`undecided` has the parties that are left of each of its findings, of which the first says most.
    It is found under any of their `addresses`.

    `came_back` says that it has news since a decision. One in the `backlog` has had no evidence for a month.
    """

    addresses: list[str]
    undecided: Mapping[Finding, np.ndarray]
    harm: float
    came_back: bool
    backlog: bool
    users: IdIndex

    @property
    def id(self) -> str:
        return self.addresses[0]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self.undecided)

    @property
    def closed(self) -> bool:
        return not any(map(len, self.undecided.values()))

    @property
    def kind(self) -> Kind:
        return self.findings[0].kind

    @property
    def why(self) -> str:
        return "".join(self.findings[0].why)

    @property
    def time(self) -> float:
        return latest(np.array([finding.time for finding in self.findings]))

    @property
    def since(self) -> float:
        """When the earliest of its bursts began, or NaN."""
        return earliest(np.array([finding.since for finding in self.findings]))

    @cached_property
    def roles(self) -> dict[str, list[str]]:
        """What each account did, by id. The suspects come first, and then the others who are to be decided."""
        roles: dict[str, dict[str, None]] = {user: {} for user in (*self.suspects, *self.open_users)}
        for finding in self.findings:
            for role, users in finding.roles.items():
                for user in self.users.ids[users]:
                    roles.setdefault(user, {})[role] = None
        return {user: list(own) for user, own in roles.items()}

    @cached_property
    def suspects(self) -> list[str]:
        """Those who are still to be decided, and against whom the evidence is one-sided.

        A finding of another kind counts only if it touches the first, as a long chain of them may join strangers.
        """
        spared, first = np.concatenate([finding.spared for finding in self.findings]), self.findings[0]
        near = (one for one in self.findings if one.kind == first.kind or np.isin(one.links, first.links).any())
        found = (finding.suspects[np.isin(finding.suspects, self.undecided[finding])] for finding in near)
        return self._ids(some[~np.isin(some, spared)] for some in found)

    @cached_property
    def open_users(self) -> list[str]:
        return self._ids(left[left != ITEM] for left in self.undecided.values())

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(finding.subject for finding in self.findings if finding.kind == "pushed"))

    @property
    def open_items(self) -> list[str]:
        return list(dict.fromkeys(finding.subject for finding, left in self.undecided.items() if ITEM in left))

    def findings_on(self, user: str) -> list[Finding]:
        at = self.users.match([user])[0]
        return [finding for finding in self.findings if any(at in some for some in finding.roles.values())]

    def _ids(self, users: Iterable[np.ndarray]) -> list[str]:
        return list(dict.fromkeys(self.users.ids[np.concatenate([NOBODY, *users])]))
