"""All findings of one graph, and the cases that they make once decisions and bans are taken out."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components

from trustgraph.cases import accounts, items
from trustgraph.cases.findings import KINDS, Finding, Kind, Scene, latest
from trustgraph.compute.sparse import csr_from
from trustgraph.core.aliases import NO_RENAMES, Aliases
from trustgraph.core.ids import IdIndex
from trustgraph.schema.matrices import Matrices
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rings import Ring

# A decided finding comes back once its new evidence is this share of the old.
NEWS = 0.2


def _address(finding: Finding, aliases: Mapping[str, Aliases]) -> str:
    """A case is found under that of any of its findings."""
    subject = aliases[finding.subject_kind].of(finding.subject)
    return hashlib.blake2b(f"{finding.kind} {subject}".encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False)
class Case:
    """Related findings, the most harmful first. `came_back` says that some were decided before."""

    id: str
    findings: tuple[Finding, ...]
    harm: float
    came_back: bool
    users: IdIndex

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
        return -latest(-np.array([finding.since for finding in self.findings]))

    @cached_property
    def roles(self) -> dict[str, list[str]]:
        """What each account did, by id. The suspects come first."""
        roles: dict[str, dict[str, None]] = {user: {} for user in self.suspects}
        for finding in self.findings:
            for role, users in finding.roles.items():
                for user in self.users.ids[users]:
                    roles.setdefault(user, {})[role] = None
        return {user: list(own) for user, own in roles.items()}

    @property
    def suspects(self) -> list[str]:
        """Those of its findings of the leading kind. Another kind's may be their victims."""
        found = [finding.suspects for finding in self.findings if finding.kind == self.kind]
        return list(dict.fromkeys(self.users.ids[np.concatenate(found)]))

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(finding.subject for finding in self.findings if finding.kind == "pushed"))

    def findings_on(self, users: Sequence[str], items: Sequence[str] = ()) -> list[Finding]:
        at = self.users.match(list(users))
        return [
            finding
            for finding in self.findings
            if any(np.isin(some, at).any() for some in finding.roles.values())
            or (finding.kind == "pushed" and finding.subject in items)
        ]


class Findings:
    """Finding them costs the whole graph, and `queue` little. `data` has the judge's users, and any ratings."""

    def __init__(
        self, judge: Judge, rings: list[Ring], data: Matrices, aliases: Mapping[str, Aliases] = NO_RENAMES
    ) -> None:
        scene, self.users = Scene(judge, data.users, aliases), data.users
        searches = accounts.avoided(scene), accounts.in_rings(scene, rings), accounts.piled_on(scene)
        found = [
            finding for search in (*searches, accounts.changed(scene), items.pushed(scene, data)) for finding in search
        ]
        self.findings = sorted(found, key=lambda finding: -finding.harm)
        self.harms = np.array([finding.harm for finding in self.findings])
        self.kinds = np.array([KINDS.index(finding.kind) for finding in self.findings], np.int64)
        self.addresses = np.array([_address(finding, aliases) for finding in self.findings], "U16")
        self.evidence, self.links, self.suspects = (
            _flat(getattr(finding, name) for finding in self.findings) for name in ("evidence", "links", "suspects")
        )
        self.members = _flat(np.concatenate(list(finding.roles.values())) for finding in self.findings)


class Queue:
    """The open cases, the most harmful first. `decided` is the evidence of all decisions that stand."""

    def __init__(self, found: Findings, decided: np.ndarray, banned: Sequence[str] = ()) -> None:
        self._found, count = found, len(found.findings)

        def tally(pairs: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            inside = np.isin(pairs[1], among)
            return np.bincount(pairs[0][inside], minlength=count), np.bincount(pairs[0][~inside], minlength=count)

        (old, new), (gone, free) = tally(found.evidence, decided), tally(found.suspects, found.users.match(banned))
        self._came_back, self._open = old > 0, (new >= np.maximum(NEWS * old, 1)) & ((free > 0) | (gone == 0))
        findings, users = found.links[:, self._open[found.links[0]]]
        size = count + len(found.users)
        graph = csr_from(findings, count + users, np.ones(len(users)), (size, size))
        self._group = connected_components(graph, directed=False)[1][:count]
        # Many small findings shouldn't outrank one that is grave.
        self._harms = np.sqrt(np.bincount(self._group, found.harms**2 * self._open))
        groups, leads = np.unique(self._group[self._open], return_index=True)
        self._groups = groups[np.lexsort((leads, -self._harms[groups]))]

    def count(self, kind: Kind | None = None) -> int:
        return len(self._of_kind(kind))

    def cases(self, kind: Kind | None = None, page: slice = slice(None)) -> list[Case]:
        """With a `kind`, those that have such a finding."""
        return [self._case(group) for group in self._of_kind(kind)[page]]

    def case(self, id: str) -> Case | None:
        return next(iter(self._among(self._found.addresses == id)), None)

    def cases_of(self, user: str) -> list[Case]:
        findings, users = self._found.members
        return self._among(findings[users == self._found.users.match([user])[0]])

    def _among(self, findings: np.ndarray) -> list[Case]:
        groups = self._group[findings][self._open[findings]]
        return [self._case(group) for group in self._groups[np.isin(self._groups, groups)]]

    def _of_kind(self, kind: Kind | None) -> np.ndarray:
        if kind is None:
            return self._groups
        return self._groups[np.isin(self._groups, self._group[self._open & (self._found.kinds == KINDS.index(kind))])]

    def _case(self, group: int) -> Case:
        own = np.flatnonzero(self._open & (self._group == group))
        findings = tuple(self._found.findings[at] for at in own)
        id, came_back = str(self._found.addresses[own[0]]), bool(self._came_back[own].any())
        return Case(id, findings, float(self._harms[group]), came_back, self._found.users)


def _flat(lists: Iterable[np.ndarray]) -> np.ndarray:
    """Two rows: the place of a list, and one of its values."""
    parts = [np.empty(0, np.int64), *lists]
    places = np.repeat(np.arange(-1, len(parts) - 1), [len(part) for part in parts])
    return np.array([places, np.concatenate(parts)], np.int64)
