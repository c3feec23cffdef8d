"""The names under which the audit log and decided cases know users and items, whatever they are renamed to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from trustgraph.core.ids import IdIndex

# No id holds this, so an alias that ends in it is nobody's id.
_MARK = "\0"


@dataclass(frozen=True)
class Aliases:
    """An alias is the id that its holder had when a decision first named them, marked if somebody had it already.

    `renamed` has today's id for each alias that differs from it, and None where the holder has no id any more.
    """

    renamed: Mapping[str, str | None] = field(default_factory=dict)

    def of(self, id: str) -> str:
        if id in self._by_id:
            return self._by_id[id]
        while id in self.renamed:
            id += _MARK
        return id

    def of_all(self, index: IdIndex) -> np.ndarray:
        aliases, differing = index.ids.copy(), index.find([*self.renamed, *self._by_id])
        for position in differing[differing >= 0]:
            aliases[position] = self.of(index.ids[position])
        return aliases

    def shown(self, alias: str) -> str:
        """Its holder's id today or, if they have gone, the one that they had."""
        return self.renamed.get(alias) or alias.rstrip(_MARK)

    def holder(self, alias: str) -> str | None:
        """None if that id is somebody else's now."""
        id = self.shown(alias)
        return id if self.of(id) == alias else None

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return {id: alias for alias, id in self.renamed.items() if id is not None}


NO_RENAMES = {"user": Aliases(), "item": Aliases()}
