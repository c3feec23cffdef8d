"""A moderator's actions, their log, and the service's tokens."""

import pandas as pd

from trustgraph.changes.kinds import end_of_ban
from trustgraph.client.base import Client
from trustgraph.core.dates import When
from trustgraph.core.ids import Id, Ids, as_id, as_ids
from trustgraph.core.remarks import signed
from trustgraph.moderation import actions, hearing, records, tokens
from trustgraph.reports.community import ActionReport, BanReport, RevertReport, VetReport, WithdrawalReport


class Moderating(Client):
    def cases(self, limit: int = 0) -> pd.DataFrame:
        """List what a moderator should look at.

        Args:
            limit: The most rows, or 0 for all.

        Returns:
            Case, kind, harm, users, items, why, suspects and backlog, for each open case. The most harmful comes
            first, and the backlog of those with no evidence for a month last.

        Raises:
            InputError: If an argument can't be used.

        Example:
            >>> graph.cases(1)["kind"].tolist()
            ['avoid']
        """
        return records.cases(self._runtime.current_queue(), limit)

    def ban(self, users: Ids, *, until: When = None, reason: str | None = None, by: str | None = None) -> BanReport:
        """Ban users. They pass no trust, have no say and get no inferred trust. Every statement stays.

        A second ban adds its reason, and never shortens the first. An id that isn't there gets a banned account.

        Args:
            users: One user's id, or many.
            until: When the ban ends by itself. A date alone is its first moment, in UTC.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            InputError: If `until` has passed.
            UnknownIdError: If an id isn't there, and the graph is attached and not writable.

        Example:
            >>> graph.ban("mal", reason="never delivers").users
            ['mal']
        """
        action = actions.Action("ban", as_ids(users), signed(by, reason), until=end_of_ban("ban", until))
        done = actions.act(self._store(), action)
        return BanReport(True, list(done.entry.users), done.removed, done.awaited)

    def unban(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> BanReport:
        """End users' bans.

        Args:
            users: One user's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return BanReport(False, self._act("unban", users, by, reason), 0)

    def vet(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> VetReport:
        """Mark accounts that you have verified. Each is established, and has a full say while it is credible.

        Args:
            users: One user's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return VetReport(True, self._act("vet", users, by, reason))

    def unvet(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> VetReport:
        """End users' vetting.

        Args:
            users: One user's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return VetReport(False, self._act("unvet", users, by, reason))

    def withdraw(self, items: Ids, *, reason: str | None = None, by: str | None = None) -> WithdrawalReport:
        """Keep items off every list. Their ratings and events stay.

        Args:
            items: One item's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return WithdrawalReport(True, self._act("withdraw", items, by, reason))

    def reinstate(self, items: Ids, *, reason: str | None = None, by: str | None = None) -> WithdrawalReport:
        """Let withdrawn items be listed again.

        Args:
            items: One item's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return WithdrawalReport(False, self._act("reinstate", items, by, reason))

    def _act(self, name: str, ids: Ids, by: str | None, reason: str | None) -> list[str]:
        entry = actions.act(self._store(), actions.Action(name, as_ids(ids), signed(by, reason))).entry
        return [*entry.users, *entry.items]

    def strike(
        self, author: Id, account: Id, *, reason: str | None = None, by: str | None = None, dry_run: bool = False
    ) -> ActionReport:
        """Take one author's objections to one account out of force, later ones too. Moderators still see them.

        Args:
            author: The id of the user who objects.
            account: The id of the user whom they object to.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.
            dry_run: Only report whose verdicts would change, and write nothing.

        Returns:
            What was struck, and the key by which `undo` ends that.

        Raises:
            InputError: If the author has never objected to the account.
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.strike("cy", "eve", reason="the parcel was signed for").objectors
            ['cy']
        """
        action = actions.Action("strike", [as_id(account)], signed(by, reason), author=as_id(author))
        return hearing.strike(self._store(), self._runtime.view, action, dry_run)

    def clear(
        self, users: Ids, *, reason: str | None = None, by: str | None = None, dry_run: bool = False
    ) -> ActionReport:
        """Strike all who object to an account now, as when its appeal is upheld. Others' later objections count.

        Args:
            users: One user's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.
            dry_run: Only report whose verdicts would change, and write nothing.

        Returns:
            What was struck, and the key by which `undo` ends that.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        action = actions.Action("clear", as_ids(users), signed(by, reason))
        return hearing.strike(self._store(), self._runtime.view, action, dry_run)

    def undo(
        self, entry: str, *, reason: str | None = None, by: str | None = None, dry_run: bool = False
    ) -> ActionReport:
        """Undo a moderator's action. A case that it closed is open again.

        Args:
            entry: Its key in the log, which `audit` gives as `id`.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.
            dry_run: Only report whose verdicts would change, and write nothing.

        Returns:
            Whom the action was about.

        Raises:
            ConflictError: If it has been undone, or a later decision must be undone first.
            InputError: If the log has no such entry, or that action can't be undone.
        """
        return hearing.undo(self._store(), self._runtime.view, entry, signed(by, reason), dry_run)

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
        """Undo a user's statements from a time on. What is undone stays refused if it is delivered again.

        Args:
            user: A user's id.
            since: Undo the edits whose own time is this or later.
            arrived_since: Or undo those that were written since, which a backdated edit can't dodge.
            dry_run: Only report what would happen, and write nothing.
            by: Who does this, for the record. By default it is your login.
            reason: Why, for the record.

        Returns:
            Each statement that goes back, before and after.

        Raises:
            InputError: If an argument can't be used, or the graph is attached and not writable.
            UnknownIdError: If an id isn't there.
        """
        return actions.revert_one(self._store(), user, since, arrived_since, dry_run, signed(by, reason))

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
        """Search the log of moderators' actions.

        Args:
            containing: Part of a reason, a name or an id, in any letter case.
            user: Only actions on this user.
            by: Only this moderator's, or this token's.
            action: Only these, such as "ban".
            since: Only from this time on.
            limit: The most rows, or 0 for all.

        Returns:
            At, action, by, token, users, items, detail, reason, id and undone_by. The newest comes first.

        Raises:
            InputError: If an argument can't be used.
        """
        return records.audit_log(self._store(), records.log_filters(containing, user, by, action, since), limit)

    def create_token(self, name: str, role: str, *, by: str | None = None) -> str:
        """Make a named token for the service and its console.

        Args:
            name: Whose it is. The log shows this name.
            role: "read", "write" or "moderate".
            by: Who does this, for the record. By default it is your login.

        Returns:
            The token. Only its digest is stored, so keep it now.

        Raises:
            InputError: If the name is taken or can't be used, or the role is unknown.
        """
        token = tokens.create_token(self._store(), name, role, signed(by, None))
        tokens.wait_for_services()
        return token

    def revoke_token(self, name: str, *, reason: str | None = None, by: str | None = None) -> None:
        """End a named token. It returns once every service refuses it.

        Args:
            name: The token's name.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Raises:
            UnknownIdError: If no token of that name is in force.
        """
        tokens.revoke_token(self._store(), name, signed(by, reason))

    def tokens(self) -> pd.DataFrame:
        """List the named tokens, revoked ones too.

        Returns:
            Name, role, made_by, made_at and revoked_at.
        """
        return tokens.list_tokens(self._store())
