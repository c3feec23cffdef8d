"""`Snapshot`: the graph in memory."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.changes import pairs as stored
from trustgraph.compute.sparse import empty_csr, row_cells
from trustgraph.core.checks import checked, number, whole
from trustgraph.core.dates import When, now
from trustgraph.core.drafts import refuse_to_replace
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, IdIndex, Ids, as_id
from trustgraph.core.progress import task
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.graph import SIGNS, Method
from trustgraph.inference.holdout import before
from trustgraph.inference.statuses import Reaches, is_opposed, pair_statuses, reaches_in
from trustgraph.pages import render
from trustgraph.pages.findings import calibration_page
from trustgraph.reports.answers import Answer
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.calibration import PRECISION, Calibration, CalibrationReport
from trustgraph.reports.community import UserReport, WhatIf
from trustgraph.reports.explanations import Explanation
from trustgraph.reports.loading import ExportReport
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot import editing, rings
from trustgraph.snapshot.asked import Edits, Pairs, edits_of, pairs_of
from trustgraph.snapshot.explain.pairs import explain
from trustgraph.snapshot.explain.pictures import circle_picture, pair_picture
from trustgraph.snapshot.explain.viewpoint import Viewpoint
from trustgraph.snapshot.factions import export_part, factions_table
from trustgraph.snapshot.reporting import user_report
from trustgraph.structure.balance import Structure
from trustgraph.tables.times import one_time
from trustgraph.verdicts.anchors import chosen_anchors
from trustgraph.verdicts.backtest import backtest
from trustgraph.verdicts.fitting import calibrate, with_standing
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.moves import moves
from trustgraph.verdicts.reasons import answers
from trustgraph.verdicts.rings import Ring, find_rings

log = logging.getLogger(__name__)

_NO_ITEMS = IdIndex([], "item")
_NO_PAST = pd.DataFrame(columns=["source", "target", "value", "time", "since", "until"])


class Snapshot:
    """The graph in memory. It never changes, needs no database, and any number of threads may ask it.

    Args:
        data: The matrices of a whole graph.
        settings: The settings of inference. By default they are the data's own.
        anchors: Accounts that you know to be real. By default some are chosen.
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
        _banned_at: Mapping[str, float] | None = None,
        _as_of: float | None = None,
        _early: stored.EarlyNotes | None = None,
        _past: pd.DataFrame | None = None,
    ) -> None:
        if not isinstance(data, Matrices) or data.focus is not None:
            raise InputError("A snapshot needs the Matrices of a whole graph, such as `Matrices.from_frames(edges=…)`.")
        self._users, self._graph = data.users, SignedGraph.of(data)
        self._settings, self._calibration = settings or data.settings or InferenceSettings(), calibration
        self._anchors, self._banned_at, self._as_of = (
            np.unique(self._users.positions(anchors)),
            _banned_at or {},
            _as_of,
        )
        # What has been replaced, retracted or unbanned, as in `history.Spans`, by ids.
        self._early, self._past = _early or {}, _NO_PAST if _past is None else _past
        self._users.find(self._users.ids[:1])  # pandas builds its table on first use, which threads can't share.

    @property
    def users(self) -> IdIndex:
        """Every user's id."""
        return self._users

    @property
    def settings(self) -> InferenceSettings:
        """The settings of inference."""
        return self._settings

    @property
    def calibration(self) -> Calibration | None:
        """The fit behind the chances, or None."""
        return self._calibration

    @property
    def anchors(self) -> tuple[str, ...]:
        """The ids of the accounts from which standing spreads."""
        return tuple(self._users.ids[self._anchors])

    @property
    def banned(self) -> tuple[str, ...]:
        """The ids of the banned."""
        return tuple(self._users.ids[self._graph.banned])

    @property
    def vetted(self) -> tuple[str, ...]:
        """The ids of the vetted."""
        return tuple(self._users.ids[self._graph.vetted])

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
        sources, targets = pairs_of(pairs, options, community=True)
        found, kinds = (
            self._answers(sources, targets),
            {"verdict": object, "chance": float, "view": object, "reason": object},
        )
        columns = {name: np.array([getattr(answer, name) for answer in found], kind) for name, kind in kinds.items()}
        return pd.DataFrame({"source": pd.Series(sources, dtype=object), "target": targets} | columns, copy=False)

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
        starts, ends = self._users.positions([*sources, *targets]).reshape(2, -1)
        with task("Scoring pairs"):
            found = pair_statuses(self._graph, self._settings, self._method, starts, ends, self._reaches)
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
        return self._explain(as_id(source), as_id(target), None)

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
        source, limit = self._users.position(user), checked("limit", limit, whole(ge=0))
        (friends, weights), edges = row_cells(self._graph.trust, source), self._method.edges(np.array([source]))
        direct = ~np.isin(friends, row_cells(self._graph.distrust, source)[0])
        rows = [
            (friend, weight, "banned" if friend in self._graph.banned else "direct", 1, np.nan)
            for friend, weight in zip(friends[direct], weights[direct], strict=True)
        ]
        kinds = np.where(is_opposed(edges), "opposed", "inferred").tolist()
        rows += zip(edges.target, edges.weight, kinds, edges.hops.tolist(), edges.opposition, strict=True)
        rows.sort(key=lambda row: (row[2], -round(np.log(row[1]), 9), row[0]))
        listed = [(self._users.ids[user], *rest) for user, *rest in rows[: limit or None]]
        return pd.DataFrame(listed, columns=["user", "weight", "kind", "hops", "opposition"])

    def trusted_html(self, user: Id) -> str:
        """Draw whom a user trusts.

        Args:
            user: A user's id.

        Returns:
            One HTML page that needs no network.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return render(circle_picture(self._viewpoint(as_id(user))))

    def standing(self) -> pd.DataFrame:
        """Give the community's view of every user.

        Returns:
            User, standing, verdict and chance. The highest standing comes first.
        """
        table = pd.concat([pd.DataFrame({"user": self._users.ids}), self._judge.everyone], axis=1)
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
        position = self._users.position(user)
        return user_report(self._judge, self._users.ids, position, self._as_of, lambda time: self._at(time)._judge)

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
        return rings.rings_table(self._judge, self._users.ids, self._rings[: limit or None])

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
        return rings.rings_html(self._graph.trust, self._users, table)

    def factions(self) -> pd.DataFrame:
        """Find camps that trust within and distrust across. It logs a warning if chance could give them.

        Returns:
            User, faction, bridging, inside and across. The largest faction is 1, and its best bridges come first.
        """
        if not (report := self.balance()).real_camps:
            log.warning("%s", report.summary())
        return factions_table(self._structure, self._users.ids)

    def balance(self) -> BalanceReport:
        """Count balanced and unbalanced triangles, and test whether the factions are real.

        Returns:
            The counts beside those of shuffled signs, and the share of ties that the factions don't explain.
        """
        with task("Looking for factions"):
            return self._structure.balance

    def export_gephi(
        self,
        path: str | Path,
        users: Ids | None = None,
        hops: int = 1,
        *,
        faction: int | None = None,
        overwrite: bool = False,
    ) -> ExportReport:
        """Write a neighbourhood or a faction for Gephi, with signs, standing, verdicts and factions.

        Args:
            path: A .graphml file.
            users: The users whose neighbourhood to write.
            hops: How many statements away to go.
            faction: The number of a faction to write instead.
            overwrite: Replace a file that exists.

        Returns:
            How many edges the file got.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
        """
        if not str(path).lower().endswith(".graphml"):
            raise InputError(f"The name {path} must end in .graphml, or Gephi won't open it.")
        refuse_to_replace(Path(path), overwrite)
        return export_part(self._judge, self._structure, self._users, Path(path), users, hops, faction)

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
        return moves(self.as_of(since)._judge, self._judge, self._users.ids)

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
        later = self.edited(ban=ban, unban=unban, statements=statements)
        earlier = self
        if later._users is not self._users:
            earlier = self._with(SignedGraph.of(self._data().on(later._users, _NO_ITEMS)), later._users)
        sources, changes = editing.inferred_changes(earlier._graph, later._graph, later._users, self._settings)
        return WhatIf(sources, **vars(changes), moves=moves(earlier._judge, later._judge, later._users.ids))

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
        edited, stamp, early = self, self._as_of or now(), self._early
        if rows := edits_of(statements):
            standing, early = editing.standing_statements(self._data(), rows, stamp, early)
            edited = self._with_statements(standing)
        users, graph = edited._users, edited._graph
        banned = np.setdiff1d(np.union1d(graph.banned, users.positions(ban)), users.positions(unban))
        stamps = dict.fromkeys(users.ids[np.setdiff1d(banned, graph.banned)], stamp)
        vetted = np.setdiff1d(np.union1d(graph.vetted, users.positions(vet)), users.positions(unvet))
        graph = replace(graph, banned=banned, vetted=vetted)
        return edited._with(graph, _banned_at={**self._banned_at, **stamps}, _early=early)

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
        if not len(self._past) and all(np.isnan(self._graph.times_of(sign)).all() for sign in SIGNS):
            raise InputError("No statement has a time, so the past can't be told from the present.")
        return self._at(seconds)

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
        precision = checked("precision", precision, number(ge=0.5, lt=1))
        given = np.unique(self._anchors if anchors is None else self._users.positions(anchors))
        usable, choose = np.setdiff1d(given, self._graph.banned), anchors is None and not len(given)
        if anchors is not None and len(usable) < max(len(given), 1):
            raise InputError("Name one anchor or more, and none who is banned.")
        # Choosing again would let accounts that came later take over.
        if not len(usable) and (len(given) or (self._calibration and self._calibration.had_fit)):
            raise InputError("The anchors are all banned or gone: name others, with --anchor or anchors=.")
        named = anchors is not None or (not choose and (not self._calibration or self._calibration.named_anchors))
        usable, quality = chosen_anchors(self._graph) if choose else usable, None
        fit = replace(calibrate(self._graph, usable, precision), named_anchors=named)
        if fit.fitted:
            heard = with_standing(self._graph, usable)
            quality = backtest(heard, usable if named else None, precision, fit.split).quality
        return CalibrationReport(fit, tuple(self._users.ids[usable]), choose, quality, calibration_page)

    def calibrated(self, report: CalibrationReport | None = None) -> "Snapshot":
        """Apply a calibration.

        Args:
            report: What `calibrate` gave. By default that is called now.

        Returns:
            A new snapshot with its anchors and chances.

        Raises:
            InputError: If an argument can't be used.
        """
        report = report or self.calibrate()
        return self._with(self._graph, anchors=report.anchors, calibration=report.calibration)

    def __repr__(self) -> str:
        return f"Snapshot({len(self._users):,} users, {self._graph.trust.nnz + self._graph.distrust.nnz:,} statements)"

    def _with(self, graph: SignedGraph, users: IdIndex | None = None, **changes: Any) -> "Snapshot":
        kept = {
            "anchors": self.anchors,
            "calibration": self._calibration,
            "_banned_at": self._banned_at,
            "_as_of": self._as_of,
            "_early": self._early,
            "_past": self._past,
        }
        return Snapshot(statements_only(users or self._users, graph), settings=self._settings, **kept | changes)

    def _data(self) -> Matrices:
        return statements_only(self._users, self._graph)

    def _with_statements(self, statements: stored.Pairs) -> "Snapshot":
        data = editing.with_pairs(self._data(), statements)
        return self._with(SignedGraph.of(data), data.users)

    def _at(self, time: float) -> "Snapshot":
        by_then = [not self._banned_at.get(user, np.nan) > time for user in self.banned]
        graph = before(self._graph, np.nextafter(time, np.inf))
        # Spans overlap where a time is missing or false. Then the one that ended first is the truest.
        stood = self._past[(self._past["since"] <= time) & (time < self._past["until"])].sort_values("until")[::-1]
        is_ban = stood["source"] == stood["target"]
        banned = np.union1d(graph.banned[np.array(by_then, bool)], self._users.positions(stood["source"][is_ban]))
        then, stood = self._with(replace(graph, banned=banned), _as_of=time), stood[~is_ban]
        sources, targets, weights, times = (stood[name].to_numpy() for name in ("source", "target", "value", "time"))
        statements = stored.Pairs("statements", sources, targets, np.where(weights, weights, np.nan), times)
        return then._with_statements(statements) if len(stood) else then

    def _answers(self, sources: Any, targets: Any, for_members: bool = False) -> list[Answer]:
        return answers_for(self._judge, self._users, sources, targets, for_members)

    def _viewpoint(self, source: str) -> Viewpoint:
        return Viewpoint(self._users, self._graph, self._settings, self._method, source)

    def _explain(self, source: str, target: str, stored_edges: Callable[[], InferredEdges] | None) -> Explanation:
        return completed(explain(self._viewpoint(source), target, stored_edges), lambda: self)

    @cached_property
    def _method(self) -> Method:
        if "_judge" in vars(self) and (flow := self._judge.witnesses.flow).settings == self._settings:
            return flow
        return method_for(self._graph, self._settings)

    @cached_property
    def _reaches(self) -> Reaches:
        return reaches_in(self._graph, self._method.max_hops)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._graph, self._anchors, self._calibration)

    @cached_property
    def _without_distrust(self) -> "Snapshot":
        return self._with(replace(self._graph, distrust=empty_csr(self._graph.distrust.shape)))

    @cached_property
    def _structure(self) -> Structure:
        return Structure(self._graph)

    @cached_property
    def _rings(self) -> list[Ring]:
        with task("Looking for rings"):
            return find_rings(self._judge.community, self._judge.everyone["verdict"].to_numpy())


def answers_for(judge: Judge, users: IdIndex, sources: Any, targets: Any, for_members: bool) -> list[Answer]:
    viewers, found = users.match([*(source or "" for source in sources), *targets]).reshape(2, -1)
    return answers(judge, users.ids, viewers, found, targets, for_members)


def statements_only(users: IdIndex, graph: SignedGraph) -> Matrices:
    none, inferred = empty_csr((len(users), 0)), empty_csr(graph.trust.shape)
    sides = graph.trust, inferred, graph.distrust
    banned, vetted = tuple(users.ids[graph.banned]), tuple(users.ids[graph.vetted])
    return Matrices(users, _NO_ITEMS, none, none, *sides, times=graph.times, banned=banned, vetted=vetted)


def completed(why: Explanation, snapshot: Callable[[], Snapshot]) -> Explanation:
    """With a verdict and a picture, which are worked out when they are first used."""
    snapshot = cache(snapshot)
    return replace(
        why,
        _judge=cache(lambda: snapshot()._answers([why.source], [why.target])[0]),
        _draw=lambda whole, notebook: render(pair_picture(snapshot()._viewpoint(why.source), whole), notebook),
    )
