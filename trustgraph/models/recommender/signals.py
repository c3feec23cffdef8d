"""What the signals of lists and of ratings share."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, dataclass_transform

from trustgraph.models.recommender.learned import Constants


@dataclass_transform(frozen_default=True)
class Signal:
    """A subclass is one signal: its `name`, the kind of `edges` that it reads, its `stock` weight, and its formula.

    Its fields are its constants. A fit saves them, so a saved model goes by its own, whatever the defaults become.
    """

    name: ClassVar[str]
    edges: ClassVar[str | None] = None
    stock: ClassVar[float] = 0.0

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


def usual_constants(signals: Iterable[type[Any]]) -> Constants:
    return {signal.name: constants for signal in signals if (constants := asdict(signal()))}
