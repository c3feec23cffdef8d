"""Infer trust from a signed graph in Neo4j, keep it fresh, explain it, and recommend with it."""

import ast
from functools import cache
from importlib import import_module, resources
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

# Importing everything takes seconds, so each public name brings only its own module, when it is first used.
if TYPE_CHECKING:
    from trustgraph.public import *  # noqa: F403
else:

    @cache
    def _modules_by_name() -> dict[str, str]:
        lines = ast.parse(resources.files(__name__).joinpath("public.py").read_bytes()).body
        ours = (line for line in lines if isinstance(line, ast.ImportFrom) and line.module.startswith(__name__))
        modules = {imported.name: line.module for line in ours for imported in line.names}
        return modules | dict.fromkeys(("__all__", "__version__"), f"{__name__}.public")

    def __getattr__(name: str) -> Any:
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        if name not in _modules_by_name():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(__import__(_modules_by_name()[name], fromlist=[name]), name))

    def __dir__() -> list[str]:
        return __getattr__("__all__")
