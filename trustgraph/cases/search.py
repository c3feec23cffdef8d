"""All findings of one graph, with their parts as columns."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np

from trustgraph.cases import accounts, campaigns, items, pile_ons, takeovers
from trustgraph.cases.findings import KINDS, NOBODY, Evidence, Finding, digests, reminders
from trustgraph.cases.scene import Scene
from trustgraph.compute.sparse import pair_keys
from trustgraph.core.aliases import NO_RENAMES, Aliases
from trustgraph.schema.matrices import Matrices
from trustgraph.verdicts.judge import Judge


class Findings:
    """Finding them costs the whole graph. `data` has the judge's users, and any ratings.

    A *charge* is one party of one finding. `charges` has the finding and the party of each, and `charge` that of each
    piece of `evidence`.
    """

    def __init__(self, judge: Judge, data: Matrices, aliases: Mapping[str, Aliases] = NO_RENAMES) -> None:
        today, self.users, banned = Scene(judge, data.users, aliases), data.users, judge.is_banned[:-1]
        scene, self.present = today.before_decisions(), today.present
        searches = (
            accounts.avoided(today, ~banned),
            accounts.avoided(scene, banned),
            accounts.in_rings(scene),
            pile_ons.piled_on(scene),
            takeovers.changed(scene),
            campaigns.campaigns(scene),
            items.pushed(scene, data),
        )
        tied = campaigns.with_their_victims([finding for search in searches for finding in search])
        self.findings = found = sorted(tied, key=lambda one: (one.is_side_effect, -one.harm))
        self.harms, self.times = np.array([one.harm for one in found]), np.array([one.time for one in found])
        self.kinds = np.array([KINDS.index(one.kind) for one in found], np.int64)
        self.subjects = np.array([one.subject for one in found], object)
        self.addresses = np.array([_address(one, aliases) for one in found], "U16")
        self.links = _flat(one.links for one in found)
        self.members = _flat(np.concatenate(list(one.roles.values())) for one in found)
        self.evidence = Evidence.joined(one.evidence for one in found)
        owner = np.repeat(np.arange(len(found)), [len(one.evidence.digests) for one in found])
        _, first, self.charge = np.unique(pair_keys(owner, self.evidence.parties + 1), True, True)
        self.charges = owners, parties = owner[first], self.evidence.parties[first]
        self.reminders = reminders(digests(self.addresses)[owners], np.append(today.digests, np.uint64(0))[parties])


def _address(finding: Finding, aliases: Mapping[str, Aliases]) -> str:
    """A case is found under that of any of its findings."""
    subject = aliases[finding.subject_kind].of(finding.subject)
    return hashlib.blake2b(f"{finding.kind} {subject}".encode(), digest_size=8).hexdigest()


def _flat(lists: Iterable[np.ndarray]) -> np.ndarray:
    """Two rows: the place of a list, and one of its values."""
    parts = [NOBODY, *lists]
    places = np.repeat(np.arange(-1, len(parts) - 1), [len(part) for part in parts])
    return np.array([places, np.concatenate(parts)], np.int64)
