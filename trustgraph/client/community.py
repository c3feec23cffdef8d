"""The community's view: standing, rings, factions and changes."""

from dataclasses import replace

import pandas as pd

from trustgraph.client.base import Client
from trustgraph.core.dates import When
from trustgraph.core.ids import Id, Ids
from trustgraph.moderation.history import complaints
from trustgraph.refresh.pipeline import WAIT_SECONDS
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.reports.community import UserReport, WhatIf
from trustgraph.runtime import governing
from trustgraph.runtime.alerts import follow_feed
from trustgraph.runtime.camps import Camps
from trustgraph.runtime.changes import changes
from trustgraph.runtime.publishing import refuse_storing_the_past
from trustgraph.snapshot.asked import Edits


class Community(Client):
    def calibrate(self, anchors: Ids | None = None, *, precision: float | None = None) -> CalibrationReport:
        """Store the anchors, and fit the chances of verdicts on the graph's own past.

        Verdicts that are stored on the users are brought up to date.

        Args:
            anchors: Accounts that you know to be real. By default the present ones stay, or else some are chosen.
            precision: The share of `avoid` verdicts that must be right, from 0.5 to below 1. At first it is 0.6.

        Returns:
            The anchors, the fit, and how well it did on statements that it hadn't seen.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
            LeaseError: If another writer holds on for ten minutes. The calibration is stored even so.

        Example:
            >>> graph.calibrate(["ann", "nia"]).anchors
            ('ann', 'nia')
        """
        report = governing.calibrate(self._store(), self.snapshot(), anchors, precision)
        self._runtime.publisher.update_if_stored(WAIT_SECONDS)
        return report

    def standing(self, *, as_of: When = None) -> pd.DataFrame:
        """Give the community's view of every user.

        Args:
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            User, standing, verdict and chance. The highest standing comes first.
        """
        return self.snapshot(as_of).standing()

    def write_standing(self) -> pd.DataFrame:
        """Store the community's view on every user now, exactly and with no refresh.

        Returns:
            User, standing, verdict and chance. The highest standing comes first.

        Raises:
            LeaseError: If another writer holds on for ten minutes.
        """
        self._runtime.publisher.write_exactly(WAIT_SECONDS)
        return self.standing()

    def report(self, user: Id, *, as_of: When = None) -> UserReport:
        """Give the community's view of one user.

        Args:
            user: A user's id.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            Their verdict and standing, who vouches and objects, each complaint, and how that moved over time.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        snapshot = self.snapshot(as_of)
        report = snapshot.report(user)
        return replace(report, complaints=complaints(self._store(), report.user, snapshot.state.as_of))

    def rings(self, limit: int = 0, *, write: bool = False, as_of: When = None) -> pd.DataFrame:
        """Find groups that praise each other, and get little trust from outside.

        Args:
            limit: The most rings to give, or 0 for all.
            write: Store each member's `trustgraph_ring`, for all rings, in place of any earlier ones.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            A row for each member, with the evidence. The most suspect ring comes first.

        Raises:
            InputError: If an argument can't be used.
        """
        refuse_storing_the_past(write, as_of)
        now, snapshot = self._runtime.current(for_storing=write)
        table = snapshot.as_of(as_of).rings(limit)
        if write:
            self._runtime.publisher.write_groups("ring", now, snapshot.rings(), WAIT_SECONDS)
        return table

    def rings_html(self, limit: int = 10, *, as_of: When = None) -> str:
        """Draw the most suspect rings.

        Args:
            limit: The most rings, from 1 to 50.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            One HTML page that needs no network.

        Raises:
            InputError: If an argument can't be used.
        """
        return self.snapshot(as_of).rings_html(limit)

    def factions(self, resolution: float | None = None, *, write: bool = False, as_of: When = None) -> pd.DataFrame:
        """Find camps that trust within and distrust across. If chance could give them, it warns, and gives none.

        Camps that are stored keep their numbers, and their members as far as they still fit.

        Args:
            resolution: Above 0, also split friendly camps into communities. Try 1, and more for smaller ones. By
                default it is that of the stored factions, or else 0.
            write: Store each member's `trustgraph_faction`, in place of any earlier ones.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            User, faction, bridging, inside and across. At first the largest faction is 1. Its best bridges come first.

        Raises:
            InputError: If an argument can't be used.
        """
        refuse_storing_the_past(write, as_of)
        table = (camps := Camps.of(self._runtime, resolution, as_of, for_storing=write)).table()
        if write:
            noted = {"resolution": float(camps.resolution)}
            self._runtime.publisher.write_groups("faction", camps.now, table, WAIT_SECONDS, **noted)
        return table

    def balance(self, resolution: float | None = None, *, as_of: When = None) -> BalanceReport:
        """Count balanced and unbalanced triangles, and test whether the factions are real.

        Args:
            resolution: As for `factions`.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            The counts beside those of shuffled signs, and the share of ties that the factions don't explain.

        Raises:
            InputError: If an argument can't be used.
        """
        return Camps.of(self._runtime, resolution, as_of).balance()

    def changes(self, since: When, *, as_of: When = None) -> pd.DataFrame:
        """List whose standing or verdict has moved. Of edits in Cypher, it knows what a refresh has told the feed.

        Args:
            since: The time to compare with.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            A row for each, with the statements `through` which it happened. New cases of `avoid` come first.

        Raises:
            InputError: If an argument can't be used.
        """
        return changes(self.snapshot(as_of), self._store(), since)

    def feed(self, after: int = 0, *, everyone: bool = False, wait: float = 0) -> pd.DataFrame:
        """List the community's verdicts that have turned. They are the stored ones, so each refresh adds its own.

        Args:
            after: The last number that you have seen. With 0, you get everyone if the first rows have gone.
            everyone: Give a row for each verdict that isn't `unknown`. All have the number to go on from.
            wait: If there is no news, wait for some for so many seconds.

        Returns:
            Number, at, user, before and after, in the order of the numbers.

        Raises:
            FeedGapError: If the feed can't go on from that number. Start again with everyone.

        Example:
            >>> _ = graph.refresh()
            >>> graph.feed().groupby("user")["after"].last()["mal"]
            'avoid'
        """
        return follow_feed(self._store(), after, everyone, wait)

    def what_if(self, *, ban: Ids = (), unban: Ids = (), statements: Edits = None, as_of: When = None) -> WhatIf:
        """Try bans or statements, and write nothing.

        Args:
            ban: Users to ban.
            unban: Users to unban.
            statements: Rows of (source, target, weight), a DataFrame or a file. A negative weight is distrust, and
                0 retracts.
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            How much inferred trust would change, and whose standing or verdict would move.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an id isn't there.
        """
        return self.snapshot(as_of).what_if(ban=ban, unban=unban, statements=statements)
