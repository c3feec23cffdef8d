"""The bookkeeping node, and the database as that node describes it."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from trustgraph.core.calibration import Calibration
from trustgraph.core.errors import InputError, QueryError, ServerError
from trustgraph.core.mapping import Mapping
from trustgraph.core.methods import METHODS
from trustgraph.core.settings import InferenceSettings
from trustgraph.store.gateway import Gateway, Transaction

Result = TypeVar("Result")
SCHEMA_VERSION = 2
# Version 1 didn't record whether settings were chosen. Those that equal its defaults are taken to have been left alone.
OLD_DEFAULTS = InferenceSettings(method="walk")


@dataclass(frozen=True)
class Store:
    """A database, and its bookkeeping node as it was when read.

    `settings` is None before the first inference, and `formula` is the version of the method that TRUST_INF was made
    by. `holder` describes who holds the lease, if anyone does, and `token` names the lease's latest term: while it
    stays the same, nobody has touched the fingerprints. TRUST_INF has all that is older than `scan_age` seconds.
    """

    gateway: Gateway
    version: int
    prepared: bool
    constrained: bool
    attached: bool
    mapping: Mapping
    settings: InferenceSettings | None
    formula: int
    max_edges: int | None
    refreshed_at: datetime | None
    scan_age: float | None
    holder: str | None
    token: str | None
    calibration: Calibration | None
    standing_written: bool

    @classmethod
    def open(cls, gateway: Gateway) -> "Store":
        row = gateway.transact(lambda tx: tx.one("state_read"), Mapping(), write=False)
        state = row.get("state", {})
        if state.get("schema_version", SCHEMA_VERSION) > SCHEMA_VERSION:
            raise ServerError(
                f"This graph has schema version {state['schema_version']}, and this trustgraph knows only up to "
                f"{SCHEMA_VERSION}: upgrade trustgraph."
            )
        return cls(
            gateway,
            version=state.get("schema_version", SCHEMA_VERSION),
            prepared=bool(state),
            constrained=state.get("constrained", False),
            attached="mapping" in state,
            mapping=Mapping(**json.loads(state.get("mapping", "{}"))),
            settings=InferenceSettings(**json.loads(state["settings"])) if "settings" in state else None,
            formula=state.get("formula_version", 1),
            max_edges=state.get("max_edges"),
            refreshed_at=datetime.fromtimestamp(row["refreshed_at"], UTC) if row.get("refreshed_at") else None,
            scan_age=row.get("scan_age"),
            holder=row.get("holder"),
            token=state.get("lease_token"),
            calibration=Calibration.from_stored(json.loads(state["calibration"])) if "calibration" in state else None,
            standing_written="standing_at" in state,
        )

    @property
    def on_old_defaults(self) -> bool:
        return self.version == 1 and self.settings == OLD_DEFAULTS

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

    def refuse_if_attached(self) -> None:
        if self.attached:
            raise InputError(
                "This graph is attached, so its statements and ratings belong to its owner: "
                "change them with the owner's own Cypher, then refresh."
            )

    def prepare(self) -> None:
        """Make the bookkeeping node, if it is missing."""
        if not self.prepared:
            self._change_schema("constraint_state")
            self.write(lambda tx: tx.rows("state_create", version=SCHEMA_VERSION))

    def constrain_ids(self) -> bool:
        """Make ids unique and quick to find, and say whether Neo4j enforces that. An attached graph is left alone."""
        self.prepare()
        if self.constrained or self.attached:
            return not self.attached
        enforced = self._change_schema("constraint_users") & self._change_schema("constraint_items")
        if enforced:
            self.write(lambda tx: set_state(tx, constrained=True))
        return enforced

    def index_ids(self, kind: str, name: str) -> None:
        """Give an attached graph's ids an index, unless they have one."""
        self.write(lambda tx: tx.rows("index_ids", kind, name=name))
        self.read(lambda tx: tx.rows("index_await"))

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
    set_state(tx, settings=settings, formula_version=formula, max_edges=max_edges, schema_version=SCHEMA_VERSION)


def set_state(tx: Transaction, **values: Any) -> None:
    """Change the bookkeeping node. Our own types are kept as JSON, and None removes a value."""
    changes = {
        name: json.dumps(asdict(value)) if isinstance(value, InferenceSettings | Mapping | Calibration) else value
        for name, value in values.items()
    }
    tx.rows("state_set", changes=changes)
