"""Loading, editing and attaching."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from trustgraph.attaching import attach, detach
from trustgraph.attaching.proposing import propose
from trustgraph.changes import kinds
from trustgraph.client.base import Client
from trustgraph.core.dates import When
from trustgraph.core.ids import Id
from trustgraph.core.remarks import signed
from trustgraph.editing import edits, forget, load
from trustgraph.moderation import history, own_data
from trustgraph.refresh.pipeline import WAIT_SECONDS
from trustgraph.reports.attachment import AttachReport, DetachReport, Proposal
from trustgraph.reports.forgetting import ForgetReport
from trustgraph.reports.loading import LoadReport
from trustgraph.reports.own_data import MemberData
from trustgraph.runtime.connection import refuse_bulk_write, set_trigger
from trustgraph.tables.rows import Rows

Table: TypeAlias = str | Path | pd.DataFrame | None


class Editing(Client):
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
        """Load statements, ratings or events, each from a file or a DataFrame. All is checked before anything is
        written.

        Args:
            edges: Statements, with source, target, weight and time, and any of ref, reason and verified. A negative
                weight is distrust.
            ratings: Ratings, with user, item, rating and time.
            trust: Statements that are all trust.
            distrust: Statements that are all distrust.
            events: Clicks or purchases, with user and item.
            sync: Also remove what the input lacks, for each kind that is given.
            force: Let a sync remove more than a tenth of a kind.
            dry_run: Only report what would happen, and write nothing.
            by: Who does this, for the record. By default it is your login.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.

        Example:
            >>> graph.load(edges=pd.DataFrame({"source": ["ann"], "target": ["zoe"]})).new_users
            1
        """
        inputs = {"edges": edges, "ratings": ratings, "trust": trust, "distrust": distrust, "events": events}
        return self.load_rows(*load.read_inputs(inputs | options, sync, force), force=force, dry_run=dry_run, by=by)

    def load_rows(
        self,
        rows: Rows,
        synced: str | Iterable[str] = (),
        *,
        force: bool = False,
        dry_run: bool = False,
        by: str | None = None,
    ) -> LoadReport:
        """Load what `read_rows` has checked already.

        Args:
            rows: What `read_rows` gave.
            synced: The inputs to sync, such as "edges".
            force: Let a sync remove more than a tenth of a kind.
            dry_run: Only report what would happen, and write nothing.
            by: Who does this, for the record. By default it is your login.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used.
        """
        refuse_bulk_write(self._connection.above)
        return load.load_rows(self._store(), self._connection.server, rows, synced, force, dry_run, by)

    def rows_lacking(self, rows: Rows) -> str:
        """Count the stored statements, ratings and events that some rows lack.

        Args:
            rows: What `read_rows` gave.

        Returns:
            The counts in words, or empty text if they lack none.
        """
        return load.rows_lacking(self._store(), rows)

    def trust(
        self,
        source: Id,
        target: Id,
        weight: float = 1,
        *,
        time: When = None,
        by: str | None = None,
        ref: Id | None = None,
        reason: str | None = None,
        verified: bool = False,
    ) -> LoadReport:
        """Say that one user trusts another. New users are made.

        Args:
            source: The id of the user who speaks.
            target: The id of the user who is spoken of.
            weight: How strongly, as a positive number in your own unit.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.
            by: Who does this, for the record. By default it is your login.
            ref: The dealing that it is about, such as an order's number. Dealings add up, and the same ref again
                corrects one. A statement with no ref replaces the last that had none.
            reason: The speaker's own words, for moderators.
            verified: You vouch for the dealing, as for a paid order. Then even a newcomer is heard.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.

        Example:
            >>> graph.trust("ann", "fay", 2).statements.added
            1
        """
        return self._edit(kinds.statement(source, target, weight, 1, time, by, ref, reason, verified))

    def distrust(
        self,
        source: Id,
        target: Id,
        weight: float = 1,
        *,
        time: When = None,
        by: str | None = None,
        ref: Id | None = None,
        reason: str | None = None,
        verified: bool = False,
    ) -> LoadReport:
        """Say that one user distrusts another. Any inferred trust between them goes at once.

        Args:
            source: The id of the user who speaks.
            target: The id of the user who is spoken of.
            weight: How strongly, as a positive number in your own unit.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.
            by: Who does this, for the record. By default it is your login.
            ref: The dealing that it is about, such as an order's number. Dealings add up, and the same ref again
                corrects one. A statement with no ref replaces the last that had none.
            reason: The speaker's own words, for moderators.
            verified: You vouch for the dealing, as for a paid order. Then even a newcomer is heard.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
        """
        return self._edit(kinds.statement(source, target, weight, -1, time, by, ref, reason, verified))

    def retract(
        self,
        source: Id,
        target: Id,
        *,
        time: When = None,
        by: str | None = None,
        ref: Id | None = None,
        reason: str | None = None,
    ) -> LoadReport:
        """Take back what one user said of another.

        Args:
            source: The id of the user who speaks.
            target: The id of the user who is spoken of.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.
            by: Who does this, for the record. By default it is your login. With this or a reason, the retraction is
                a moderator's, and goes into the log.
            ref: The dealing to take back. Without one, the pair's dealings stay.
            reason: Why, for the record.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
        """
        moderator = signed(by, reason) if by or reason else None
        return self._edit(kinds.statement(source, target, 0, 1, time, by, ref, moderator=moderator))

    def rate(self, user: Id, item: Id, rating: float, *, time: When = None) -> LoadReport:
        """Store a rating, in place of any earlier one. New users and items are made.

        Args:
            user: A user's id.
            item: An item's id.
            rating: Any finite number.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
        """
        return self._edit(kinds.rating(user, item, rating, time))

    def unrate(self, user: Id, item: Id, *, time: When = None) -> LoadReport:
        """Take back a rating. An event of the same pair stays.

        Args:
            user: A user's id.
            item: An item's id.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
        """
        return self._edit(kinds.no_rating(user, item, time))

    def interact(self, user: Id, item: Id, *, time: When = None) -> LoadReport:
        """Store an event, such as a click or a purchase. A pair that has one already stays as it is.

        Args:
            user: A user's id.
            item: An item's id.
            time: When it happened: a date, ISO 8601 text or Unix seconds. By default it is now. An edit with a time
                is skipped if what is stored is newer.

        Returns:
            What was added, replaced, removed or skipped.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
        """
        return self._edit(kinds.event(user, item, time))

    def _edit(self, edit: kinds.Link) -> LoadReport:
        return edits.write_edit(self._store(), edit)

    def history(self, user: Id) -> pd.DataFrame:
        """List the statements by and about a user, past ones too, and their bans, reverts and strikes.

        Args:
            user: A user's id.

        Returns:
            Time, arrived, what, source, target, weight, state, by, reason, ref, verified and until, the oldest first.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return history.history(self._store(), user)

    def data_of(self, user: Id) -> MemberData:
        """Give what a member may be given about themselves. It holds their own distrust, so it is for them alone.

        Args:
            user: A user's id.

        Returns:
            What they said and rated, their verdict and any ban. Nothing in it tells who objects to them.

        Raises:
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.data_of("mal").verdict
            'avoid'
        """
        view = self._runtime.view()
        return own_data.data_of(self._store(), user, lambda id: view.answers([None], [id], for_members=True)[0])

    def forget(
        self,
        user: Id,
        *,
        reason: str | None = None,
        by: str | None = None,
        wait: float = WAIT_SECONDS,
        dry_run: bool = False,
        redact: str | Sequence[str] = (),
        ban: bool = False,
    ) -> ForgetReport:
        """Erase all that trustgraph holds on a user. This can't be undone. Another application's data on the node
        stays.

        Args:
            user: A user's id.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.
            wait: How many seconds to wait for another writer of inferred trust.
            dry_run: Only report what would happen, and write nothing.
            redact: The ids of some of the report's `mentions`. The user's id is taken out of those entries.
            ban: Keep a ban, which holds if they come back. The report says whether they were `warned` of.

        Returns:
            What was removed, other people's entries in the log that mention the user, and each place that may still
            hold them.

        Raises:
            InputError: If an entry to redact doesn't mention the user.
            UnknownIdError: If an id isn't there.
            LeaseError: If another writer holds on for longer than `wait`.
        """
        if dry_run:
            return forget.preview(self._store(), self._runtime.view, user, redact, ban)
        return forget.forget(self._store(), self._runtime.view, user, signed(by, reason), wait, redact, ban)

    def attach(self, *, dry_run: bool = False, wait: float = WAIT_SECONDS, **names: Any) -> AttachReport:
        """Run on a graph that is in Neo4j already, under its own names and with no copy.

        What was worked out under another mapping is removed, and the report lists it. Moderators' decisions stay.

        Args:
            dry_run: Only report what would happen, and write nothing.
            wait: How many seconds to wait for another writer of inferred trust.
            **names: The fields of `Mapping`, such as `user_label="Member"`, `signed="RATED"`, `trust={"ENDORSES":
                3, "FOLLOWS": 1}`, `via=("WROTE", "Review", "ABOUT")` or `where={"topic": "loans"}`.

        Returns:
            The mapping, how many relationships count as trust and as distrust, and what is left out.

        Raises:
            InputError: If a name matches nothing, or a negative weight would be lost.
            LeaseError: If another writer holds on for longer than `wait`.
        """
        return attach.attach(self._store(), names, dry_run, wait)

    def propose_mapping(self) -> Proposal:
        """Look at the graph's schema, and propose names for `attach`. It writes nothing.

        Returns:
            The names, the same as a command, and notes on what to check.

        Raises:
            InputError: If nothing looks like trust between users.
        """
        return propose(self._store())

    def detach(self, *, purge: bool = False, dry_run: bool = False, wait: float = WAIT_SECONDS) -> DetachReport:
        """Go back to trustgraph's own names, and remove what was worked out under the attached ones.

        Args:
            purge: Also remove all that trustgraph has added to the database, bans and history too.
            dry_run: Only report what would happen, and write nothing.
            wait: How many seconds to wait for another writer of inferred trust.

        Returns:
            What was removed.

        Raises:
            InputError: If the graph isn't attached, and this is no purge.
            LeaseError: If another writer holds on for longer than `wait`.
        """
        return detach.detach(self._store(), purge, dry_run, wait)

    def install_trigger(self) -> None:
        """Have your own server log changes that are made in Cypher, so that clients needn't read the whole graph
        again.

        Raises:
            ServerError: If the trigger couldn't run on this server, or this login may not manage triggers.
        """
        set_trigger(self._store(), True)

    def remove_trigger(self) -> None:
        """Remove the trigger. The embedded server installs it again at its next start.

        Raises:
            ServerError: If the server lacks APOC's triggers, or this login may not manage them.
        """
        set_trigger(self._store(), False)
