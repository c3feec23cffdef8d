"""The bookkeeping node, and the database as that node describes it."""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

from trustgraph.core.errors import InputError, QueryError
from trustgraph.reports.calibration import Calibration
from trustgraph.schema.mapping import Carrier, Mapping
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.gateway import Gateway, Transaction
from trustgraph.store.log import FULL_ENTRIES, KEPT_ENTRIES, MOST_ENTRIES, TOKEN_RANGE
from trustgraph.store.migrations import SCHEMA_VERSION, as_of_today, calibration_from, mapping_from, migrate
from trustgraph.store.nodes import find_nodes
from trustgraph.store.patterns import SIGNS, quoted
from trustgraph.store.stamps import Stamps, stamps_in, trimmed_in, voiding

Result = TypeVar("Result")
# A transaction that found the log full may commit after its trim, but not this much later.
_LONGEST_COMMIT_SECONDS = 60
_OF_STATEMENTS = ("TRUSTGRAPH_PAST", "TRUSTGRAPH_STRUCK")


class FeedEnd(NamedTuple):
    """The feed's last `number`, a `checksum` of the verdicts that it has told by then, and how many were `avoids`."""

    number: int
    checksum: int
    avoids: int


@dataclass(frozen=True)
class Store:
    """A database, and its bookkeeping node as it was when read.

    `settings` is None before the first inference, and `formula` is the version of the method that TRUST_INF was made
    by. `holder` describes who holds the lease, if anyone does, and `token` names the lease's latest term: while it
    stays the same, nobody has touched the fingerprints. TRUST_INF has all from before the monotonic time
    `inferred_to`, and the stored verdicts all from before `verdicts_to`.
    `trimmed` is as in `log.Place`, `log_has_room` says that a trigger would log, and `secret` is the key of the
    digests of forgotten ids. `verdicts_at` is when verdicts were last stored on the users, and `wrote_lists` says
    that RECOMMENDED edges may be ours. `feed` is how far the feed has come. `stamps` are those of the stored values,
    and `trimmed_stamps` is as in `Stamps.of`. The stored factions were found at the `resolution`.
    """

    gateway: Gateway
    prepared: bool
    constrained: bool
    attached: bool
    mapping: Mapping
    settings: InferenceSettings | None
    formula: int
    max_edges: int | None
    refreshed_at: datetime | None
    inferred_to: float | None
    holder: str | None
    token: str | None
    calibration: Calibration | None
    verdicts_at: float | None
    verdicts_to: float | None
    wrote_lists: bool
    on_old_defaults: bool
    trimmed: int | None
    log_size: int
    log_has_room: bool
    feed: FeedEnd
    stamps: dict[str, Any]
    trimmed_stamps: dict[str, int]
    resolution: float
    secret: str = field(repr=False)

    @classmethod
    def open(cls, gateway: Gateway) -> "Store":
        return gateway.transact(lambda tx: cls.within(gateway, tx), Mapping(), write=False)

    @classmethod
    def within(cls, gateway: Gateway, tx: Transaction) -> "Store":
        row = tx.one("state/read")
        state = as_of_today(row.get("state", {}))
        settings = InferenceSettings(**json.loads(state["settings"])) if "settings" in state else None
        recently_full = row.get("since_full") is not None and row["since_full"] < _LONGEST_COMMIT_SECONDS
        return cls(
            gateway,
            prepared=state.get("schema_version") == SCHEMA_VERSION,
            constrained=state.get("constrained", False),
            attached="mapping" in state,
            mapping=mapping_from(json.loads(state["mapping"])) if "mapping" in state else Mapping(),
            settings=settings,
            formula=state["formula_version"],
            max_edges=state.get("max_edges"),
            refreshed_at=datetime.fromtimestamp(row["refreshed_at"], UTC) if row.get("refreshed_at") else None,
            inferred_to=None if row.get("scan_age") is None else time.monotonic() - row["scan_age"],
            holder=row.get("holder"),
            token=state.get("lease_token"),
            calibration=calibration_from(json.loads(state["calibration"])) if "calibration" in state else None,
            verdicts_at=state.get("verdicts_at"),
            verdicts_to=None if row.get("verdicts_age") is None else time.monotonic() - row["verdicts_age"],
            wrote_lists=state["wrote_lists"],
            on_old_defaults=state["old_defaults"],
            trimmed=state.get("log_sum"),
            log_size=row.get("log_size", 0),
            log_has_room=row.get("log_size", 0) < state.get("log_limit", 0) and not recently_full,
            feed=FeedEnd(*(state.get(f"feed_{name}", 0) for name in FeedEnd._fields)),
            stamps=stamps_in(state),
            trimmed_stamps=trimmed_in(state),
            resolution=state.get("resolution", 0.0),
            secret=state.get("secret", ""),
        )

    @property
    def next_settings(self) -> InferenceSettings:
        """What the next round goes by, unless it is given others."""
        return InferenceSettings() if self.settings is None or self.on_old_defaults else self.settings

    def inferred_by(self, settings: InferenceSettings | None) -> bool:
        """Whether the stored edges were made with these settings, by today's formula."""
        return (
            settings is not None
            and not self.on_old_defaults
            and (settings, METHODS[settings.method].version) == (self.settings, self.formula)
        )

    def has_stamped(self, value: str, stamps: Stamps) -> bool:
        return stamps.on(value).items() <= self.stamps.items()

    def again(self) -> "Store":
        return Store.open(self.gateway)

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        """Read from a cluster's leader. What is planned from a lagging member would be stored as if it were fresh."""
        return self.gateway.transact(work, self.mapping, write=False)

    def ask(self, work: Callable[[Transaction], Result]) -> Result:
        """A read that no write rests on, so that any member may answer."""
        return self.gateway.transact(work, self.mapping, write=False, leader=False)

    def write(
        self, work: Callable[[Transaction], Result], timeout: float | None = None, patient: bool = True
    ) -> Result:
        return self.gateway.transact(work, self.mapping, write=True, timeout=timeout, patient=patient)

    def write_making_nodes(self, work: Callable[[Transaction], Result]) -> Result:
        """Unless Neo4j keeps ids unique, writers take turns, or two could each make a node for one id."""
        unique = self.constrain_ids()

        def in_turn(tx: Transaction) -> Result:
            if not unique:
                tx.rows("state/lock")
            return work(tx)

        return self.write(in_turn)

    @property
    def is_writable(self) -> bool:
        return not self.attached or self.mapping.writable

    def refuse_unless_writable(self) -> None:
        if not self.is_writable:
            raise InputError(
                "This graph is attached, so its statements and ratings belong to its owner: change them with the "
                "owner's own Cypher and refresh, or attach it again as writable."
            )

    def prepare(self) -> "Store":
        """What every writer does first: make or migrate the bookkeeping node, and keep the log short."""
        if self.prepared:
            self.trim_log()
            return self
        changes = _logged_names(self.mapping) | {
            "old_defaults": self.on_old_defaults or None,
            "wrote_lists": self.wrote_lists,
            "secret": self.secret or secrets.token_hex(16),
            # At random, so that no reader of an earlier log takes this one for it.
            "log_sum": secrets.randbelow(TOKEN_RANGE),
            "log_limit": FULL_ENTRIES,
        }
        self._change_schema("state/constraint_state")
        with suppress(QueryError):  # It only makes the feed quicker.
            self._change_schema("state/index_feed")
        self.write(lambda tx: migrate(tx, changes))
        return self.again()

    def write_to(self, kind: str, ids: list[str], work: Callable[[Transaction, list[int]], Result]) -> Result:
        """Write to some users' or items' nodes. An unknown id changes nothing, not even the bookkeeping."""
        if not self.prepared:
            self.read(lambda tx: find_nodes(tx, kind, ids))
        return self.prepare().write(lambda tx: work(tx, find_nodes(tx, kind, ids)))

    def trim_log(self) -> None:
        if self.log_size > MOST_ENTRIES:
            self.write(lambda tx: tx.rows("log/trim", kept=KEPT_ENTRIES))

    def index_forgotten(self) -> None:
        with suppress(QueryError):  # Not every login may change the schema, and it only makes edits quicker.
            self._change_schema("state/constraint_forgotten")

    def constrain_ids(self) -> bool:
        """Make ids unique and quick to find, and say whether Neo4j enforces that. An attached graph is left alone."""
        if self.constrained or self.attached:
            return not self.attached
        enforced = self._constrain("user") & self._constrain("item")
        if enforced:
            self.write(lambda tx: set_state(tx, constrained=True))
        return enforced

    def index_ids(self, kind: str, label: str, name: str) -> None:
        """Give an attached graph's ids an index, unless they have one."""
        self.write(lambda tx: tx.rows("state/index_ids", kind, {"label": quoted(label)}, name=name))
        self.read(lambda tx: tx.rows("state/index_await"))

    def _constrain(self, kind: str) -> bool:
        """Writers who all try, and fail, beside another index can keep each other waiting for minutes."""
        names = {"label": getattr(self.mapping, f"{kind}_label"), "property": getattr(self.mapping, f"{kind}_id")}
        with suppress(QueryError):  # Not every role may list indexes.
            if self.read(lambda tx: tx.rows("state/index_plain", **names)):
                return False
        return self._change_schema(f"state/constraint_{kind}s")

    def _change_schema(self, query: str) -> bool:
        try:
            self.write(lambda tx: tx.rows(query))
        except QueryError as error:
            if error.code.endswith("ConstraintCreationFailed"):
                raise InputError(
                    "Some :User or :Item nodes in this database share an id, so trustgraph can't tell them apart: "
                    "make the ids unique, or use `attach` with a property that is."
                ) from error
            # Another application's index on the id isn't ours to replace.
            if not error.code.endswith("AlreadyExists"):
                raise
            return False
        return True


def set_settings(tx: Transaction, settings: InferenceSettings, max_edges: int | None) -> None:
    formula = METHODS[settings.method].version
    set_state(
        tx, settings=settings, formula_version=formula, max_edges=max_edges, old_defaults=None, **voiding("inferred")
    )


def set_mapping(tx: Transaction, mapping: Mapping | None) -> None:
    set_state(tx, mapping=mapping, **_logged_names(mapping or Mapping()))
    tx.note(everything=True)


def _logged_names(mapping: Mapping) -> dict[str, Any]:
    """What the trigger looks out for."""
    said, rated = (
        [one for kind in kinds for one in mapping.carriers(kind)] for kinds in (SIGNS, ("ratings", "events"))
    )
    reviews = [carrier for carrier in (*said, *rated) if carrier.review]
    keys = [mapping.ref, mapping.verified, *mapping.where, *(key for one in reviews for key in (one.value, one.time))]

    def types(carriers: list[Carrier]) -> list[str]:
        return sorted({type for carrier in carriers for type in (carrier.first_type, carrier.type)})

    return {
        "log_labels": [*mapping.labels("user"), mapping.item_label],
        "log_ids": [mapping.user_id, mapping.item_id],
        "log_statements": [*types(said), *_OF_STATEMENTS],
        "log_ratings": types(rated),
        "log_reviews": sorted({carrier.review for carrier in reviews}),
        "log_review_keys": sorted(set(keys)) if reviews else [],
    }


def set_state(tx: Transaction, **values: Any) -> None:
    """Change the bookkeeping node. Our own types are kept as JSON, and None removes a value."""
    changes = {
        name: json.dumps(asdict(value)) if isinstance(value, InferenceSettings | Mapping | Calibration) else value
        for name, value in values.items()
    }
    tx.rows("state/set", changes=changes)
