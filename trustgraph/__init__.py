"""Infer trust from a signed graph in Neo4j, keep it fresh, explain it, and recommend with it."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

# pandas and the driver take a second to import, and `trustgraph --help` needs neither.
if TYPE_CHECKING:
    from trustgraph.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        public = import_module(f"{__name__}.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return __getattr__("__all__")
