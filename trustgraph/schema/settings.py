"""The settings of trust inference."""

from dataclasses import replace
from typing import Annotated, Any, TypedDict

from pydantic import Field

from trustgraph.core.checks import NonNegative, Share, Switch, Whole, checked, checked_fields, number
from trustgraph.core.errors import InputError
from trustgraph.schema.methods import METHODS

PAPER = {"through_distrusted": True, "capped": False}
_WITHOUT_GUARD = {
    "through_distrusted": "foes can vouch for others",
    "capped": "one friend's huge weights can fill a list",
}
_BY_METHOD: Any = None


@checked_fields(frozen=True)
class InferenceSettings:
    """How trust is inferred. docs/inference.md gives the formulas and the reason for each default.

    Args:
        method: "flow", "walk" or "influence".
        stop_probability: The share that each user on the way keeps. By default it is 0.15, and 0.85 for walks.
        max_hops: The longest path, from 2 to 6.
        top_k: How many edges each user gets, or 0 for all.
        min_weight: Only weights above this are kept.
        precision: Trust isn't passed on once its share falls below this. By default it is 0.001, and 0.0001 for
            walks.
        through_distrusted: Let walks pass through the user's foes. Flow refuses that.
        capped: Count no weight on a walk as more than the user's own largest. Flow needs that.
        tolerance: The share by which a stored value may lag after an edit.
        hub_gain: Under influence, how much a well-trusted user on the way adds, from 0 to 1.
        half_life: The days in which a statement loses half its weight, or 0 for never.

    Raises:
        InputError: If an argument can't be used.
    """

    method: str = "flow"
    stop_probability: Annotated[Share, Field(gt=0, lt=1)] = _BY_METHOD
    max_hops: Annotated[Whole, Field(ge=2, le=6)] = 6
    top_k: Annotated[Whole, Field(ge=0, lt=2**31)] = 20
    min_weight: NonNegative = 0.0
    precision: Annotated[Share, Field(lt=1)] = _BY_METHOD
    through_distrusted: Switch = False
    capped: Switch = True
    tolerance: Annotated[Share, Field(lt=1)] = 1e-3
    hub_gain: Share = 1.0
    half_life: NonNegative = 0.0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be {' or '.join(METHODS)}, not {self.method!r}.")
        for name, default in METHODS[self.method].defaults.items():
            if getattr(self, name) is _BY_METHOD:
                object.__setattr__(self, name, default)
        checked("stop_probability", self.stop_probability, number(ge=METHODS[self.method].least_stop_probability))
        for name in METHODS[self.method].refuses:
            if getattr(self, name) == PAPER[name]:
                raise InputError(
                    f"{name} is no setting of {self.method}, whose guards are built in: use --method walk."
                )

    def updated(self, paper: bool | None = None, **changes: Any) -> "InferenceSettings":
        """Change some settings. None keeps a value, but a new method starts from its own defaults.

        Args:
            paper: True chooses walks without the two guards, and False goes back to the default method and guards.
            **changes: The settings to change, by name.

        Returns:
            New settings.

        Raises:
            InputError: If an argument can't be used.
        """
        given = {name: value for name, value in changes.items() if value is not None}
        if (paper := checked("paper", paper, Switch | None)) is not None:
            method = "walk" if paper else InferenceSettings.method
            given = {"method": method, "through_distrusted": paper, "capped": not paper} | given
        if given.get("method", self.method) != self.method:
            entry = METHODS[InferenceSettings(given["method"]).method]
            given = dict.fromkeys((*entry.defaults, *entry.refuses)) | given
        return replace(self, **given)

    def warnings(self) -> list[str]:
        """Check the guards against fake accounts.

        Returns:
            One line if any is off, and else none.
        """
        off = [_WITHOUT_GUARD[name] for name in METHODS[self.method].guards if getattr(self, name) == PAPER[name]]
        return [f"A guard is off, so {' and '.join(off)}: `infer --no-paper` restores the guards."] if off else []


class SettingChanges(TypedDict, total=False):
    """The keywords of `InferenceSettings.updated`, so that an editor can show them."""

    method: str | None
    stop_probability: float | None
    max_hops: int | None
    top_k: int | None
    min_weight: float | None
    precision: float | None
    through_distrusted: bool | None
    capped: bool | None
    tolerance: float | None
    hub_gain: float | None
    half_life: float | None
    paper: bool | None
