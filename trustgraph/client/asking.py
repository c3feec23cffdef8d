"""Questions about one user or pair, Cypher, and exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from trustgraph.client.base import Client
from trustgraph.core.dates import When
from trustgraph.core.ids import Id, Ids
from trustgraph.reports.explanations import Explanation
from trustgraph.reports.loading import ExportReport
from trustgraph.runtime import explaining, export, queries
from trustgraph.runtime.camps import Camps
from trustgraph.snapshot.asked import Pairs, assessed

File: TypeAlias = str | Path | None


class Asking(Client):
    def assess(self, pairs: Pairs, *, as_of: When = None, **options: Any) -> pd.DataFrame:
        """Say whether each source can trust each target, and why. An unknown user is no error.

        Args:
            pairs: Pairs of ids, a DataFrame or a file. A source of None is the community.
            as_of: Go by the statements and bans that stood at this time.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            Source, target, verdict, chance, view and reason, in the order of the pairs.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.

        Example:
            >>> graph.assess([("ann", "di"), ("ann", "sock")])["verdict"].tolist()
            ['trust', 'avoid']
        """
        return assessed((self._runtime.view() if as_of is None else self.snapshot(as_of).state).answers, pairs, options)

    def trusted(self, user: Id, limit: int = 0, *, as_of: When = None, check: bool = True) -> pd.DataFrame:
        """List whom a user trusts, directly and by inference.

        Args:
            user: A user's id.
            limit: The most rows, or 0 for all.
            as_of: Go by the statements and bans that stood at this time.
            check: Log a warning if the stored edges are stale for this user. False saves that time.

        Returns:
            User, weight, kind, hops and opposition. Within a kind, the largest weight comes first.

        Raises:
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.trusted("ann")["user"].tolist()
            ['bo', 'cy', 'di', 'eve']
        """
        if as_of is not None:
            return self.snapshot(as_of).trusted(user, limit)
        return queries.trusted(self._runtime.follower, user, limit, check)

    def trusted_html(self, user: Id, *, as_of: When = None) -> str:
        """Draw whom a user trusts.

        Args:
            user: A user's id.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            One HTML page that needs no network.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        if as_of is not None:
            return self.snapshot(as_of).trusted_html(user)
        return explaining.trusted_html(self._runtime, user)

    def explain(self, source: Id, target: Id, *, as_of: When = None) -> Explanation:
        """Explain why one user does or doesn't trust another.

        Args:
            source: The id of the user who asks.
            target: The id of the user who is spoken of.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            The verdict, and the vouchers, objectors and paths behind it. In a notebook it shows as a picture.

        Raises:
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.explain("ann", "eve").paths["path"][0]
            ['ann', 'bo', 'di', 'eve']
        """
        if as_of is not None:
            return self.snapshot(as_of).explain(source, target)
        return explaining.explain_pair(self._runtime, source, target)

    def score(self, pairs: Pairs, *, as_of: When = None, **options: Any) -> pd.DataFrame:
        """Give the inferred weight of any pairs, also those beyond the stored top k.

        Args:
            pairs: Pairs of ids, a DataFrame or a file.
            as_of: Go by the statements and bans that stood at this time.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            Source, target, status, weight and opposition.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an id isn't there.
        """
        return self.snapshot(as_of).score(pairs, **options)

    def cypher(self, text: str, parameters: dict[str, Any] | None = None) -> pd.DataFrame:
        """Run your own query, which can only read.

        Args:
            text: Cypher, under the database's own names.
            parameters: The query's parameters, by name.

        Returns:
            Its rows.

        Raises:
            QueryError: If Neo4j refuses it.
            LimitError: If it gives over a million rows.
        """
        return queries.own_query(self._store(), text, parameters)

    @staticmethod
    def queries() -> pd.DataFrame:
        """List the library's queries.

        Returns:
            Name, parameters and question.
        """
        return queries.list_queries()

    def query(self, name: str, parameters: dict[str, Any] | None = None) -> pd.DataFrame:
        """Run a library query.

        Args:
            name: The name of a library query.
            parameters: The query's parameters, by name.

        Returns:
            Its rows.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.query("most_distrusted", {"limit": 1})["user"].tolist()
            ['mal']
        """
        return queries.run_query(self._store(), name, parameters or {})

    def query_text(self, name: str, parameters: dict[str, Any] | None = None) -> str:
        """Give a library query under this graph's names.

        Args:
            name: The name of a library query.
            parameters: The query's parameters, by name.

        Returns:
            One statement with its values written in, to paste into the Browser.

        Raises:
            InputError: If an argument can't be used.
        """
        return queries.query_text(self._store(), name, parameters or {})

    def export(
        self,
        *,
        edges: File = None,
        inferred: File = None,
        ratings: File = None,
        events: File = None,
        graphml: File = None,
        overwrite: bool = False,
    ) -> ExportReport:
        """Write tables, or the whole graph. It logs a warning if TRUST_INF is stale.

        Args:
            edges: The file for statements: .csv, .csv.gz or .parquet.
            inferred: The file for inferred trust: .csv, .csv.gz or .parquet.
            ratings: The file for ratings: .csv, .csv.gz or .parquet.
            events: The file for events: .csv, .csv.gz or .parquet.
            graphml: The file for the whole graph, as GraphML.
            overwrite: Replace a file that exists.

        Returns:
            How many rows each file got.

        Raises:
            InputError: If an argument can't be used.
        """
        files = {"edges": edges, "inferred": inferred, "ratings": ratings, "events": events, "graphml": graphml}
        return export.export(self._runtime.follower, files, overwrite)

    def export_gephi(
        self,
        path: str | Path,
        users: Ids | None = None,
        hops: int = 1,
        *,
        faction: int | None = None,
        resolution: float | None = None,
        properties: str | Sequence[str] | bool = (),
        overwrite: bool = False,
    ) -> ExportReport:
        """Write the graph, a neighbourhood or a faction for Gephi, with signs, verdicts, rings and factions.

        Args:
            path: A .graphml file.
            users: The users whose neighbourhood to write.
            hops: How many statements away to go.
            faction: The number of a faction to write instead.
            resolution: As for `factions`.
            properties: Your own properties of users to add, by name, or True for all.
            overwrite: Replace a file that exists.

        Returns:
            How many edges the file got.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
        """
        return Camps.of(self._runtime, resolution).export(path, users, hops, faction, overwrite, properties)
