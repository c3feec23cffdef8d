"""Inference inside the database, by the method's files in cypher/methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.reports.inference import Changes
from trustgraph.schema.mapping import Mapping
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes
from trustgraph.store.queries import query_text


def method_query(settings: InferenceSettings, mapping: Mapping, sources: str = "$sources") -> str:
    """A method's whole query. `sources` is the expression that lists their ids."""
    statements = "methods/statements_faded" if settings.half_life else "methods/statements"
    parts = METHODS[settings.method].cypher
    return "\n".join(query_text(f"methods/{part}", mapping, statements=statements, sources=sources) for part in parts)


class GraphChangedError(Exception):
    """The query read statements other than those that were fingerprinted, so its result must not be kept."""


@dataclass(frozen=True, eq=False)
class CypherEngine:
    """Runs a method's query, and checks that it read the graph that `trust` and `distrust` hold."""

    settings: InferenceSettings
    parameters: dict[str, Any]
    users: Nodes
    expected: dict[str, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def of(
        cls,
        settings: InferenceSettings,
        parameters: dict[str, Any],
        users: Nodes,
        trust: csr_array,
        distrust: csr_array,
        dropped: np.ndarray | float,
    ) -> "CypherEngine":
        salt = np.sin(users.numbers + 0.5)
        # For each kind of reading, its value by user and how far rounding can move that.
        expected = {
            "trust": (trust @ salt + dropped, 1e-12 * (trust.sum(axis=1) + dropped)),
            "distrust": (distrust @ salt, 1e-12 * distrust.sum(axis=1)),
            "in_degree": (np.bincount(trust.indices, minlength=len(users)), np.zeros(len(users))),
            "critics": (np.bincount(distrust.indices, minlength=len(users)), np.zeros(len(users))),
        }
        return cls(settings, parameters, users, expected)

    def rewrite(self, tx: Transaction, sources: np.ndarray) -> tuple[Changes, np.ndarray]:
        """Bring the sources' edges up to date, and return the changes and how many edges each has."""
        ids = tx.mapping.stored_ids(self.users.index.ids[sources])
        # Planning takes seconds. Neo4j would plan again when counts drift, and for each size of a list parameter.
        text = "CYPHER replan=skip\n" + method_query(self.settings, tx.mapping, "$batch.sources")
        columns, rows = tx.table(text, self.parameters | {"batch": {"sources": ids}})
        result = dict(zip(columns, rows[0], strict=True))
        found = self.users.find(result["sources"])
        if not np.array_equal(np.sort(found), sources) or not self._as_expected(result["seen"]):
            raise GraphChangedError
        counts = np.array(result["counts"])[np.argsort(found)]
        return Changes(result["added"], result["changed"], result["removed"]), counts

    def _as_expected(self, seen: list[list[Any]]) -> bool:
        kinds, nodes, digests = map(np.array, zip(*seen, strict=True))
        users = self.users.find(nodes)
        if (users < 0).any():
            return False
        for kind, (values, slack) in self.expected.items():
            read = kinds == kind
            if not (np.abs(digests[read] - values[users[read]]) <= slack[users[read]]).all():
                return False
        return True
