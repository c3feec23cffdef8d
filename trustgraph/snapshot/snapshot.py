"""`Snapshot`: the graph in memory."""

import logging
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from trustgraph.changes.kinds import RoleChange
from trustgraph.core.checks import checked, whole
from trustgraph.core.dates import When
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, IdIndex, Ids, as_id, as_ids
from trustgraph.core.progress import task
from trustgraph.inference import SignedGraph
from trustgraph.inference.circles import trusted_by
from trustgraph.inference.graph import SIGNS
from trustgraph.inference.statuses import pair_statuses
from trustgraph.pages import render
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.calibration import PRECISION, Calibration, CalibrationReport
from trustgraph.reports.community import UserReport, WhatIf
from trustgraph.reports.comparison import Comparison
from trustgraph.reports.explanations import Explanation
from trustgraph.reports.loading import ExportReport
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings, SettingChanges
from trustgraph.snapshot import editing, rings
from trustgraph.snapshot.asked import Edits, Pairs, assessed, edits_of, pairs_of
from trustgraph.snapshot.calibrating import calibration_of, with_calibration
from trustgraph.snapshot.comparing import compare
from trustgraph.snapshot.explain.completing import explained
from trustgraph.snapshot.explain.pictures import circle_picture
from trustgraph.snapshot.factions import balance_of, factions_of, factions_table
from trustgraph.snapshot.gephi import export_gephi
from trustgraph.snapshot.reporting import user_report
from trustgraph.snapshot.state import GraphState
from trustgraph.tables.times import one_time
from trustgraph.verdicts.moves import moves

log = logging.getLogger(__name__)


class Snapshot:
    """The graph in memory. It never changes, needs no database, and any number of threads may ask it.

    Args:
        data: The matrices of a whole graph.
        settings: The settings of inference. By default they are the data's own.
        anchors: Accounts that you know to be real. By default they are the data's, or else some are chosen.
        calibration: The fit behind the chances.

    Raises:
        InputError: If an argument can't be used.

    Example:
        >>> view = tg.Snapshot(graph.matrices(), anchors=["ann", "nia"])
        >>> view.edited(ban="mal").banned
        ('mal',)
    """

    def __init__(
        self,
        data: Matrices,
        *,
        settings: InferenceSettings | None = None,
        anchors: Ids = (),
        calibration: Calibration | None = None,
    ) -> None:
        if not isinstance(data, Matrices) or data.focus is not None:
            raise InputError("A snapshot needs the Matrices of a whole graph, such as `Matrices.from_frames(edges=…)`.")
        settings = settings or data.settings or InferenceSettings()
        chosen = np.unique(data.users.positions(as_ids(anchors) or data.anchors))
        self.state = GraphState(data.users, SignedGraph.of(data), settings, chosen, calibration)

    @classmethod
    def of(cls, state: GraphState) -> "Snapshot":
        """The public face of a state.

        :meta private:
        """
        snapshot = cls.__new__(cls)
        snapshot.state = state
        return snapshot

    @property
    def users(self) -> IdIndex:
        """Every user's id."""
        return self.state.users

    @property
    def settings(self) -> InferenceSettings:
        """The settings of inference."""
        return self.state.settings

    @property
    def calibration(self) -> Calibration | None:
        """The fit behind the chances, or None."""
        return self.state.calibration

    @property
    def anchors(self) -> tuple[str, ...]:
        """The ids of the accounts from which standing spreads."""
        return tuple(self.users.ids[self.state.anchors])

    @property
    def banned(self) -> tuple[str, ...]:
        """The ids of the banned."""
        return tuple(self.users.ids[self.state.graph.banned])

    @property
    def vetted(self) -> tuple[str, ...]:
        """The ids of the vetted."""
        return tuple(self.users.ids[self.state.graph.vetted])

    def assess(self, pairs: Pairs, **options: Any) -> pd.DataFrame:
        """Say whether each source can trust each target, and why. An unknown user is no error.

        Args:
            pairs: Pairs of ids, a DataFrame or a file. A source of None is the community.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            Source, target, verdict, chance, view and reason, in the order of the pairs.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
        """
        return assessed(self.state.answers, pairs, options)

    def score(self, pairs: Pairs, **options: Any) -> pd.DataFrame:
        """Give the inferred weight of any pairs, also those beyond the stored top k.

        Args:
            pairs: Pairs of ids, a DataFrame or a file.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            Source, target, status, weight and opposition.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an id isn't there.
        """
        sources, targets = pairs_of(pairs, options)
        starts, ends = self.users.positions([*sources, *targets]).reshape(2, -1)
        with task("Scoring pairs"):
            found = pair_statuses(
                self.state.graph, self.state.settings, self.state.method, starts, ends, self.state.reaches
            )
        return pd.concat([pd.DataFrame({"source": sources, "target": targets}), found.drop(columns="hops")], axis=1)

    def explain(self, source: Id, target: Id) -> Explanation:
        """Explain why one user does or doesn't trust another.

        Args:
            source: The id of the user who asks.
            target: The id of the user who is spoken of.

        Returns:
            The verdict, and the vouchers, objectors and paths behind it. In a notebook it shows as a picture.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return explained(self.state, as_id(source), as_id(target))

    def trusted(self, user: Id, limit: int = 0) -> pd.DataFrame:
        """List whom a user trusts, directly and by inference.

        Args:
            user: A user's id.
            limit: The most rows, or 0 for all.

        Returns:
            User, weight, kind, hops and opposition. Within a kind, the largest weight comes first.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        source, limit = self.users.position(user), checked("limit", limit, whole(ge=0))
        table = trusted_by(self.state.graph, self.state.method, source)[: limit or None]
        return table.assign(user=self.users.ids[table["user"].to_numpy(np.int64)].tolist())

    def trusted_html(self, user: Id) -> str:
        """Draw whom a user trusts.

        Args:
            user: A user's id.

        Returns:
            One HTML page that needs no network.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return render(circle_picture(self.state.viewpoint(as_id(user))), names=self.state.names)

    def standing(self) -> pd.DataFrame:
        """Give the community's view of every user.

        Returns:
            User, standing, verdict and chance. The highest standing comes first.
        """
        table = pd.concat([pd.DataFrame({"user": self.users.ids}), self.state.judge.everyone], axis=1)
        return table.sort_values("standing", ascending=False, kind="stable", ignore_index=True)

    def report(self, user: Id) -> UserReport:
        """Give the community's view of one user.

        Args:
            user: A user's id.

        Returns:
            Their verdict and standing, who vouches and objects, and how that moved over time.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        position = self.users.position(user)
        state = self.state
        return user_report(
            state.judge, self.users.ids, position, state.as_of, lambda time: state.at(time).judge, state.names
        )

    def rings(self, limit: int = 0) -> pd.DataFrame:
        """Find groups that praise each other, and get little trust from outside.

        Args:
            limit: The most rings, or 0 for all.

        Returns:
            A row for each member, with the evidence. The most suspect ring comes first.

        Raises:
            InputError: If an argument can't be used.
        """
        limit = checked("limit", limit, whole(ge=0))
        return rings.rings_table(self.state.judge, self.users.ids, self.state.rings[: limit or None])

    def rings_html(self, limit: int = 10) -> str:
        """Draw the most suspect rings.

        Args:
            limit: The most rings, from 1 to 50.

        Returns:
            One HTML page that needs no network.

        Raises:
            InputError: If an argument can't be used.
        """
        table = self.rings(checked("limit", limit, whole(ge=1, le=50)))
        return rings.rings_html(self.state.graph.trust, self.users, table, self.state.names)

    def factions(self, resolution: float = 0, *, earlier: pd.DataFrame | None = None) -> pd.DataFrame:
        """Find camps that trust within and distrust across. If chance could give them, it warns, and gives none.

        Args:
            resolution: Above 0, also split friendly camps into communities. Try 1, and more for smaller ones.
            earlier: What this gave before. Camps keep those numbers, and their members as far as they still fit.

        Returns:
            User, faction, bridging, inside and across. At first the largest faction is 1. Its best bridges come first.

        Raises:
            InputError: If an argument can't be used.
        """
        found = factions_of(self.state, resolution, earlier)
        if not found.sizes:
            hint = "" if resolution else " A resolution of 1 looks for communities instead."
            log.warning("%s%s", self.balance(resolution).summary(), hint)
        return factions_table(self.state, found)

    def balance(self, resolution: float = 0, *, earlier: pd.DataFrame | None = None) -> BalanceReport:
        """Count balanced and unbalanced triangles, and test whether the factions are real.

        Args:
            resolution: As for `factions`.
            earlier: As for `factions`.

        Returns:
            The counts beside those of shuffled signs, and the share of ties that the factions don't explain.

        Raises:
            InputError: If an argument can't be used.
        """
        return balance_of(self.state, resolution, earlier)

    def export_gephi(
        self,
        path: str | Path,
        users: Ids | None = None,
        hops: int = 1,
        *,
        faction: int | None = None,
        resolution: float = 0,
        overwrite: bool = False,
    ) -> ExportReport:
        """Write the graph, a neighbourhood or a faction for Gephi, with signs, verdicts, rings and factions.

        Args:
            path: A .graphml file.
            users: The users whose neighbourhood to write.
            hops: How many statements away to go.
            faction: The number of a faction to write instead.
            resolution: As for `factions`.
            overwrite: Replace a file that exists.

        Returns:
            How many edges the file got.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
        """
        state = self.state
        return export_gephi(
            state, path, users, hops, faction, overwrite, lambda: factions_of(state, resolution, None).numbers
        )

    def changes(self, since: When) -> pd.DataFrame:
        """List whose standing or verdict has moved.

        Args:
            since: The time to compare with.

        Returns:
            A row for each, with the statements `through` which it happened. New cases of `avoid` come first.

        Raises:
            InputError: If an argument can't be used.
        """
        if since is None:
            raise InputError("Give the date since which to look for changes.")
        return moves(self.as_of(since).state.judge, self.state.judge, self.users.ids)

    def what_if(self, *, ban: Ids = (), unban: Ids = (), statements: Edits = None) -> WhatIf:
        """Try bans or statements, and write nothing.

        Args:
            ban: Users to ban.
            unban: Users to unban.
            statements: Rows of (source, target, weight), a DataFrame or a file. A negative weight is distrust, and
                0 retracts.

        Returns:
            How much inferred trust would change, and whose standing or verdict would move.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an id isn't there.
        """
        later = self.edited(ban=ban, unban=unban, statements=statements).state
        earlier = self.state if later.users is self.users else self.state.with_users(later.users.ids)
        sources, changes = editing.inferred_changes(earlier.graph, later.graph, later.users, self.settings)
        return WhatIf(sources, **vars(changes), moves=moves(earlier.judge, later.judge, later.users.ids))

    def edited(
        self, *, ban: Ids = (), unban: Ids = (), vet: Ids = (), unvet: Ids = (), statements: Edits = None
    ) -> "Snapshot":
        """Apply edits in memory.

        Args:
            ban: Users to ban.
            unban: Users to unban.
            vet: Users to vet.
            unvet: Users whose vetting ends.
            statements: Rows of (source, target, weight), a DataFrame or a file. A negative weight is distrust, and
                0 retracts.

        Returns:
            A new snapshot.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an id isn't there.
        """
        rows, named = edits_of(statements), {"ban": ban, "unban": unban, "vet": vet, "unvet": unvet}
        changes = [RoleChange(action, user) for action, users in named.items() for user in as_ids(users)]
        table = editing.statements_in(rows, self.state) if rows else None
        return Snapshot.of(editing.applied(self.state, changes, table))

    def with_settings(self, **changes: Unpack[SettingChanges]) -> "Snapshot":
        """Try other settings of inference. They move inferred trust, and no verdict.

        Args:
            **changes: Fields of `InferenceSettings`, or `paper`. Those left out keep their values.

        Returns:
            A new snapshot.

        Raises:
            InputError: If an argument can't be used.
        """
        return Snapshot.of(self.state.with_settings(self.settings.updated(**changes))) if changes else self

    def compare(self, other: "Snapshot", user: Id | None = None) -> Comparison:
        """Show how another snapshot differs from this one, such as that of another topic or of other settings.

        Args:
            other: The second snapshot.
            user: Compare what they say of this user, and whom this user trusts. By default it is for everyone.

        Returns:
            The figures of both, and a row for each user who differs.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.snapshot().compare(graph.snapshot(top_k=1), "ann").users["user"].tolist()
            ['eve']
        """
        if not isinstance(other, Snapshot):
            raise InputError(f"A snapshot can be compared with another snapshot, not with {other!r:.80}.")
        return compare(self.state, other.state, None if user is None else as_id(user))

    def as_of(self, time: When) -> "Snapshot":
        """Go back in time, under today's anchors and calibration. It can't know what was changed in Cypher.

        Args:
            time: The time, or None for today.

        Returns:
            A snapshot of the statements and bans that stood then.

        Raises:
            InputError: If no statement has a time.
        """
        if time is None:
            return self
        seconds = one_time(time)
        has_past = np.isfinite(self.state.spans.until).any()
        if not has_past and all(np.isnan(self.state.graph.times_of(sign)).all() for sign in SIGNS):
            raise InputError("No statement has a time, so the past can't be told from the present.")
        return Snapshot.of(self.state.at(seconds))

    def calibrate(self, anchors: Ids | None = None, precision: float = PRECISION) -> CalibrationReport:
        """Fit the chances of verdicts on the graph's own past. `calibrated` gives the snapshot that goes by them.

        Args:
            anchors: Accounts that you know to be real. By default the present ones stay, or else some are chosen.
            precision: The share of `avoid` verdicts that must be right, from 0.5 to below 1. At first it is 0.6.

        Returns:
            The anchors, the fit, and how well it did on statements that it hadn't seen.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
        """
        return calibration_of(self.state, anchors, precision)

    def calibrated(self, report: CalibrationReport | None = None) -> "Snapshot":
        """Apply a calibration.

        Args:
            report: What `calibrate` gave. By default that is called now.

        Returns:
            A new snapshot with its anchors and chances.

        Raises:
            InputError: If an argument can't be used.
        """
        return Snapshot.of(with_calibration(self.state, report or self.calibrate()))

    def without_distrust(self) -> "Snapshot":
        """What can be shown to members, as it can't give an objector away.

        :meta private:
        """
        return Snapshot.of(self.state.without_distrust)

    def __repr__(self) -> str:
        graph = self.state.graph
        return f"Snapshot({len(self.users):,} users, {graph.statements:,} statements)"
