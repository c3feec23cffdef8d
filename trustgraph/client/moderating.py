"""A moderator's actions, their log, and the service's tokens."""

import pandas as pd

from trustgraph.client.base import Client
from trustgraph.core.dates import When
from trustgraph.core.ids import Id, Ids, as_ids
from trustgraph.core.remarks import signed
from trustgraph.moderation import actions, records, tokens
from trustgraph.reports.community import BanReport, RevertReport, VetReport, WithdrawalReport


class Moderating(Client):
    def cases(self, limit: int = 0) -> pd.DataFrame:
        """List what a moderator should look at.

        Args:
            limit: The most rows, or 0 for all.

        Returns:
            Case, kind, harm, users, items and why, for each open case. The most harmful comes first.

        Raises:
            InputError: If an argument can't be used.

        Example:
            >>> graph.cases(1)["kind"].tolist()
            ['avoid']
        """
        return records.cases(self._runtime.current_queue(), limit)

    def ban(self, users: Ids, *, reason: str | None = None, by: str | None = None) -> BanReport:
        """Ban users. They pass no trust, have no say and get no inferred trust. Every statement stays.

        Args:
            users: One user's id, or many.
            reason: Why, for the record.
            by: Who does this, for the record. By default it is your login.

        Returns:
            Those for whom this was news.

        Raises:
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.ban("mal", reason="never delivers").users
            ['mal']
        """
        return BanReport(True, *self._act("ban", users, by, reason))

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
        return BanReport(False, *self._act("unban", users, by, reason))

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
        return VetReport(True, self._act("vet", users, by, reason)[0])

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
        return VetReport(False, self._act("unvet", users, by, reason)[0])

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
        return WithdrawalReport(True, self._act("withdraw", items, by, reason)[0])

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
        return WithdrawalReport(False, self._act("reinstate", items, by, reason)[0])

    def _act(self, name: str, ids: Ids, by: str | None, reason: str | None) -> tuple[list[str], int]:
        entry, removed = actions.act(self._store(), actions.Action(name, as_ids(ids), signed(by, reason)))
        return [*entry.users, *entry.items], removed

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
