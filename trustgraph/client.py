"""`connect` and `Graph`. The work is done in `trustgraph.operations`."""

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeAlias, Unpack

import numpy as np
import pandas as pd

from trustgraph.core.dates import When
from trustgraph.core.ids import Id, Ids, as_ids
from trustgraph.core.remarks import signed
from trustgraph.operations import (
    attach,
    detach,
    edits,
    export,
    forget,
    history,
    load,
    matrices,
    model_file,
    queries,
    recommendations,
    serving,
)
from trustgraph.operations.community import governing
from trustgraph.operations.community.alerts import with_alerts
from trustgraph.operations.community.asked import Edits, Pairs
from trustgraph.operations.community.memory import Memory
from trustgraph.operations.community.publishing import Publisher
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.connection import Connection, open_connection, refuse_bulk_write, set_trigger
from trustgraph.operations.moderation import actions, records, tokens
from trustgraph.operations.refresh import status, verify, watch
from trustgraph.operations.refresh.pipeline import WAIT_SECONDS, Pipeline, Request
from trustgraph.operations.serving import Model
from trustgraph.replica.follower import Follower
from trustgraph.reports.attachment import AttachReport, DetachReport
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.reports.community import BanReport, RevertReport, UserReport, VetReport, WhatIf, WithdrawalReport
from trustgraph.reports.explanations import Explanation
from trustgraph.reports.inference import InferenceReport, VerifyReport
from trustgraph.reports.loading import ExportReport, ForgetReport, LoadReport
from trustgraph.reports.status import Status
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings, SettingChanges
from trustgraph.tables.rows import Rows

Table: TypeAlias = str | Path | pd.DataFrame | None
File: TypeAlias = str | Path | None


def connect(
    uri: str | None = None, auth: Any = None, *, database: str | None = None, driver: Any = None, create: bool = True
) -> "Graph":
    """Connect to your own `driver`, to `uri`, to NEO4J_URI, or else to the embedded server, starting it if need be.

    With `create=False`, a missing folder for the embedded server is an error. Raises `ServerError`.
    """
    return Graph(open_connection(uri, auth, database, driver, create))


class Graph:
    """A trust graph in Neo4j. `wait` is how many seconds a writer of inferred trust waits for another one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._follower = Follower(connection.gateway)
        self._pipeline, self._memory = Pipeline(self._follower), Memory(self._follower)
        self._store, self._serving = self._pipeline.store, serving.Serving(self._follower)
        self._publisher = Publisher(self._pipeline, self._memory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The caller's own driver stays open, and the embedded server stays up."""
        self._connection.gateway.close()

    def load(
        self,
        edges: Table = None,
        ratings: Table = None,
        *,
        trust: Table = None,
        distrust: Table = None,
        events: Table = None,
        sync: bool = False,
        force: bool = False,
        dry_run: bool = False,
        by: str | None = None,
        **options: Any,
    ) -> LoadReport:
        """Load files or DataFrames. `sync` also removes what they lack, for each kind of input that is given.

        A sync that would remove over a tenth of a kind needs `force`. A `dry_run` gives the report, and writes nothing.
        """
        inputs = {"edges": edges, "ratings": ratings, "trust": trust, "distrust": distrust, "events": events}
        return self.load_rows(*load.read_inputs(inputs | options, sync), force=force, dry_run=dry_run, by=by)

    def load_rows(
        self,
        rows: Rows,
        synced: str | Iterable[str] = (),
        *,
        force: bool = False,
        dry_run: bool = False,
        by: str | None = None,
    ) -> LoadReport:
        """`load`, for what `trustgraph.files.read_rows` has checked already. `synced` names the inputs to sync."""
        refuse_bulk_write(self._connection.above)
        return load.load_rows(self._store(), self._connection.server, rows, synced, force, dry_run, by)

    def rows_lacking(self, rows: Rows) -> str:
        """How many stored statements, ratings and events `rows` lacks, in words; empty if it has them all."""
        return load.rows_lacking(self._store(), rows)

    def trust(
        self, source: Id, target: Id, weight: float = 1, *, time: When = None, by: str | None = None
    ) -> LoadReport:
        """Say that `source` trusts `target`, in place of whatever they said before.

        An edit is stamped with now. One that gives its own `time` is skipped if what is stored is newer.
        `by` names who makes the edit, for the `history`; by default, the account that runs this program.
        """
        return self._edit(edits.statement(source, target, weight, 1, time, by))

    def distrust(
        self, source: Id, target: Id, weight: float = 1, *, time: When = None, by: str | None = None
    ) -> LoadReport:
        """Say that `source` distrusts `target`. Their inferred trust in `target` goes at once."""
        return self._edit(edits.statement(source, target, weight, -1, time, by))

    def retract(self, source: Id, target: Id, *, time: When = None, by: str | None = None) -> LoadReport:
        """Take back whatever `source` said of `target`."""
        return self._edit(edits.statement(source, target, 0, 1, time, by))

    def rate(self, user: Id, item: Id, rating: float, *, time: When = None) -> LoadReport:
        return self._edit(edits.rating(user, item, rating, time))

    def unrate(self, user: Id, item: Id, *, time: When = None) -> LoadReport:
        """Take back a rating. An event of the same pair stays."""
        return self._edit(edits.no_rating(user, item, time))

    def interact(self, user: Id, item: Id, *, time: When = None) -> LoadReport:
        """Note an event, such as a click or a purchase. A pair that has one already stays as it is."""
        return self._edit(edits.event(user, item, time))

    def _edit(self, edit: edits.Edit) -> LoadReport:
        return edits.write_edit(self._store(), edit)

    def history(self, user: Id) -> pd.DataFrame:
        """The statements by and about a user, past ones included, and their bans and reverts. The oldest comes first.

        It has time, arrived, what, source, target, weight, state, by and reason.
        """
        return history.history(self._store(), user)

    def revert(
        self,
        user: Id,
        *,
        since: When = None,
        arrived_since: When = None,
        dry_run: bool = False,
        by: str | None = None,
        reason: str | None = None,
    ) -> RevertReport:
        """Undo a user's statements from a time on: `since` by their own times, or `arrived_since` by when they came.

        A backdated edit can dodge only the first. What is undone stays refused if it is delivered again.
        """
        return actions.revert_one(self._store(), user, since, arrived_since, dry_run, signed(by, reason))

    def withdraw(self, items: Ids, *, reason: str | None = None, by: str | None = None) -> WithdrawalReport:
        """Keep these items off every list. Their ratings and events stay."""
        return WithdrawalReport(True, self._act("withdraw", items, by, reason)[0])

    def reinstate(self, items: Ids, *, reason: str | None = None, by: str | None = None) -> WithdrawalReport:
        return WithdrawalReport(False, self._act("reinstate", items, by, reason)[0])

    def forget(
        self, user: Id, *, reason: str | None = None, by: str | None = None, wait: float = WAIT_SECONDS
    ) -> ForgetReport:
        """Remove all that trustgraph holds on a user. Another application's data on the node stays."""
        return forget.forget(self._store(), user, signed(by, reason), wait)

    def attach(self, *, dry_run: bool = False, wait: float = WAIT_SECONDS, **names: Any) -> AttachReport:
        """Run on an existing graph. `names` are the fields of `Mapping`, such as `user_label`, `signed` and `where`.

        `trust`, `distrust` and `signed` each take a type, a list of types, or a dict of types and weights.
        """
        return attach.attach(self._store(), names, dry_run, wait)

    def detach(self, *, purge: bool = False, dry_run: bool = False, wait: float = WAIT_SECONDS) -> DetachReport:
        """Go back to trustgraph's own names. A `purge` also removes all that trustgraph has added to the database."""
        return detach.detach(self._store(), purge, dry_run, wait)

    def install_trigger(self) -> None:
        """Have a server of your own log hand-written changes, which spares scans. It needs APOC."""
        set_trigger(self._store(), True)

    def remove_trigger(self) -> None:
        """The embedded server installs it again at its next start."""
        set_trigger(self._store(), False)

    def infer(
        self,
        engine: str = "auto",
        *,
        dry_run: bool = False,
        scheduler: str | None = None,
        max_edges: int | None = None,
        verdicts: bool = True,
        wait: float = WAIT_SECONDS,
        **settings: Unpack[SettingChanges],
    ) -> InferenceReport:
        """Redo every source. `settings` are those of `InferenceSettings`, or `paper`; the rest keep their values."""
        request = Request(True, settings, engine=engine, scheduler=scheduler, wait=wait, max_edges=max_edges)
        return verify.dry_run(self._pipeline, request) if dry_run else self._run(request, verdicts)

    def refresh(
        self, scan: bool = True, *, engine: str = "auto", verdicts: bool = True, wait: float = WAIT_SECONDS
    ) -> InferenceReport:
        """Redo the sources that a change can reach. With no trigger, `scan=False` misses hand edits.

        The verdicts that are stored on the users cost a pass over the graph, which `verdicts=False` leaves for later.
        """
        return self._run(Request(scan=scan, engine=engine, wait=wait), verdicts)

    def _run(self, request: Request, verdicts: bool) -> InferenceReport:
        report = self._pipeline.run(request)
        return self._publisher.after(report, request.wait) if verdicts else report

    def watch(
        self, stop: threading.Event | None = None, *, interval: float = watch.INTERVAL_SECONDS, engine: str = "auto"
    ) -> Iterator[InferenceReport]:
        """Keep refreshing for as long as you iterate, or until `stop` is set. Yields each round that had work."""
        rounds = watch.watch(self._pipeline, stop or threading.Event(), interval, engine, self._publisher.keep_up)
        return with_alerts(rounds, self._memory)

    def verify(
        self, sample: int | None = None, *, repair: bool = False, seed: int | None = None, wait: float = WAIT_SECONDS
    ) -> VerifyReport:
        """Compare the stored edges of all sources, or of a random `sample`, with a fresh computation."""
        return verify.verify(self._pipeline, sample, repair, seed, wait)

    def settings(self, **changes: Unpack[SettingChanges]) -> InferenceSettings:
        """The settings that `infer` would go by with these changes. It stores nothing."""
        return self._store().next_settings.updated(**changes)

    def status(self) -> Status:
        return status.status(self._follower, self._connection.name)

    def snapshot(self, as_of: When = None) -> Snapshot:
        """The graph in memory, as it is now or was at a time. The client keeps it until the graph changes."""
        return self._memory.snapshot().as_of(as_of)

    def assess(self, pairs: Pairs, *, as_of: When = None, **options: Any) -> pd.DataFrame:
        """Source, target, verdict, chance, view and reason, in the pairs' order. A source of None is the community."""
        return self.snapshot(as_of).assess(pairs, **options)

    def calibrate(self, anchors: Ids | None = None, *, precision: float | None = None) -> CalibrationReport:
        """Fit chances on the graph's own past, and store them. What is left out keeps its stored value."""
        return governing.calibrate(self._store(), self.snapshot(), anchors, precision)

    def standing(self, *, as_of: When = None) -> pd.DataFrame:
        """User, standing, verdict and chance, as the community sees each. The highest standing comes first."""
        return self.snapshot(as_of).standing()

    def write_standing(self) -> pd.DataFrame:
        """`standing`, which is also stored on the users, exactly and without a refresh."""
        self._publisher.write_exactly(WAIT_SECONDS)
        return self.standing()

    def report(self, user: Id, *, as_of: When = None) -> UserReport:
        """One user's standing and verdict, who vouches and objects, and how that moved."""
        return self.snapshot(as_of).report(user)

    def rings(self, limit: int = 0, *, write: bool = False, as_of: When = None) -> pd.DataFrame:
        """The members of groups that praise each other, with the evidence. The most suspect ring comes first.

        `write` stores each member's `trustgraph_ring`, in place of any earlier ones.
        """
        table = self.snapshot(as_of).rings(limit)
        if write:
            self._publisher.write_groups("ring", table, WAIT_SECONDS)
        return table

    def factions(self, *, write: bool = False, as_of: When = None) -> pd.DataFrame:
        """User, faction, bridging, inside and across, for camps that trust within and distrust across.

        `write` stores each member's `trustgraph_faction`, in place of any earlier ones.
        """
        table = self.snapshot(as_of).factions()
        if write:
            self._publisher.write_groups("faction", table, WAIT_SECONDS)
        return table

    def balance(self, *, as_of: When = None) -> BalanceReport:
        """Balanced and unbalanced triangles beside shuffled signs, and whether the factions are real."""
        return self.snapshot(as_of).balance()

    def export_gephi(
        self,
        path: str | Path,
        users: Ids | None = None,
        hops: int = 1,
        *,
        faction: int | None = None,
        overwrite: bool = False,
    ) -> ExportReport:
        """Write some users' neighbourhood, or a faction, as GraphML with signs, standing, verdicts and factions."""
        return self.snapshot().export_gephi(path, users, hops, faction=faction, overwrite=overwrite)

    def rings_html(self, limit: int = 10, *, as_of: When = None) -> str:
        """Pictures of the most suspect rings, as one page that needs no network."""
        return self.snapshot(as_of).rings_html(limit)

    def changes(self, since: When, *, as_of: When = None) -> pd.DataFrame:
        """Whose standing or verdict has moved since a time, and `through` which statements."""
        return self.snapshot(as_of).changes(since)

    def what_if(self, *, ban: Ids = (), unban: Ids = (), statements: Edits = None, as_of: When = None) -> WhatIf:
        """What bans, their ends, and statements of (source, target, weight) would change. It writes nothing."""
        return self.snapshot(as_of).what_if(ban=ban, unban=unban, statements=statements)

    def ban(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> BanReport:
        """A banned user passes no trust, has no say and gets no inferred trust. Every statement stays."""
        return BanReport(True, *self._act("ban", users, by, reason))

    def unban(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> BanReport:
        return BanReport(False, *self._act("unban", users, by, reason))

    def vet(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> VetReport:
        """Mark accounts that you have verified. Each is established, and has a full say while it is credible."""
        return VetReport(True, self._act("vet", users, by, reason)[0])

    def unvet(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> VetReport:
        return VetReport(False, self._act("unvet", users, by, reason)[0])

    def _act(self, name: str, ids: Ids, by: str | None, reason: str | None) -> tuple[list[str], int]:
        entry, removed = actions.act(self._store(), actions.Action(name, as_ids(ids), signed(by, reason)))
        return [*entry.users, *entry.items], removed

    def cases(self, limit: int = 0) -> pd.DataFrame:
        """The open cases for a moderator, the most harmful first: case, kind, harm, users, items and why."""
        return records.cases(self._follower, self._memory, limit)

    def audit(
        self,
        containing: str | None = None,
        *,
        user: Id | None = None,
        by: str | None = None,
        action: str | None = None,
        since: When = None,
        limit: int = 0,
    ) -> pd.DataFrame:
        """The log of moderators' actions, the newest first."""
        return records.audit_log(self._store(), records.log_filters(containing, user, by, action, since), limit)

    def create_token(self, name: str, role: str, *, by: str | None = None) -> str:
        """A new token for the service, whose `role` is read, write or moderate. It can't be had again."""
        token = tokens.create_token(self._store(), name, role, signed(by, None))
        tokens.wait_for_services()
        return token

    def revoke_token(self, name: str, *, reason: str | None = None, by: str | None = None) -> None:
        """It returns once every service refuses the token."""
        tokens.revoke_token(self._store(), name, signed(by, reason))

    def tokens(self) -> pd.DataFrame:
        """Name, role, made_by, made_at and revoked_at of each named token."""
        return tokens.list_tokens(self._store())

    def trusted(self, user: Id, limit: int = 0, *, as_of: When = None, check: bool = True) -> pd.DataFrame:
        """Whom a user trusts: user, weight, kind, hops and opposition. Without `as_of`, it reads TRUST_INF.

        It logs a warning if that is stale for this user. `check=False` spares the time that this takes.
        """
        if as_of is not None:
            return self.snapshot(as_of).trusted(user, limit)
        return queries.trusted(self._follower, user, limit, check)

    def trusted_html(self, user: Id, *, as_of: When = None) -> str:
        """A picture of whom a user trusts, as one page that needs no network."""
        return (self._memory if as_of is None else self.snapshot(as_of)).trusted_html(user)

    def explain(self, source: Id, target: Id, *, as_of: When = None) -> Explanation:
        """Should `source` trust `target`, and why, by today's statements?"""
        return (self._memory if as_of is None else self.snapshot(as_of)).explain(source, target)

    def score(self, pairs: Pairs, *, as_of: When = None, **options: Any) -> pd.DataFrame:
        """Source, target, status, weight and opposition for each pair, beyond the top k too."""
        return self.snapshot(as_of).score(pairs, **options)

    def cypher(self, text: str, parameters: dict[str, Any] | None = None) -> pd.DataFrame:
        """The rows of your own query, which can only read. It runs as written, under the database's own names."""
        return queries.own_query(self._store(), text, parameters)

    @staticmethod
    def queries() -> pd.DataFrame:
        """The name, parameters and question of each library query."""
        return queries.list_queries()

    def query(self, name: str, parameters: dict[str, Any] | None = None) -> pd.DataFrame:
        """Run a library query."""
        return queries.run_query(self._store(), name, parameters or {})

    def query_text(self, name: str, parameters: dict[str, Any] | None = None) -> str:
        """A library query under this graph's names, ready to paste into the Browser."""
        return queries.query_text(self._store(), name, parameters or {})

    def inference_query(self, users: Ids, **settings: Unpack[SettingChanges]) -> str:
        """The Cypher that infers and writes these users' trust, ready to paste into the Browser."""
        return queries.inference_query(self._follower, users, settings)

    def matrices(self, users: Ids | None = None, hops: int = 1) -> Matrices:
        """The whole graph; or the edges within so many hops of some users, with the ratings of all whom those reach."""
        return matrices.matrices(self._store(), users, hops)

    def model_path(self) -> Path:
        """Where this database's own model is kept: the one that `train` writes, and `forget` removes users from."""
        return model_file.model_path(self._store())

    def save_model(self, model: Model) -> Path:
        """Make a fitted model this database's own."""
        return model_file.save_model(self._store(), model)

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        candidates: Ids | None = None,
        exclude: Ids | None = None,
        *,
        on_unknown: str = "error",
        model: Model | None = None,
        write: bool = False,
        reasons: bool = False,
    ) -> pd.DataFrame:
        """Lists from `model`, or else the database's own, for the graph as it is now. `write` stores them too."""
        now = self._serving.current(model)
        return serving.recommend(self._store(), now, users, n, candidates, exclude, on_unknown, write, reasons)

    def similar_items(self, item: Id, n: int = 10, *, model: Model | None = None) -> pd.DataFrame:
        """Item and similarity, by `model` or else the database's own, for the graph as it is now."""
        return serving.similar_items(self._serving.current(model), item, n)

    def predict(self, users: Ids, items: Ids, on_unknown: str = "error", *, model: Model | None = None) -> np.ndarray:
        """Ratings from `model`, or else the database's own, for the graph as it is now."""
        return serving.predict(self._serving.current(model), users, items, on_unknown)

    def write_recommendations(self, table: pd.DataFrame, users: Ids | None = None) -> int:
        """Store a model's lists as RECOMMENDED edges, in place of the old ones of the table's users and of `users`."""
        return recommendations.write_recommendations(self._store(), table, users)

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
        """Write tables as .csv, .csv.gz or .parquet, and the whole graph as GraphML. It warns if TRUST_INF is stale."""
        files = {"edges": edges, "inferred": inferred, "ratings": ratings, "events": events, "graphml": graphml}
        return export.export(self._follower, files, overwrite)
