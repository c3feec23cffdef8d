"""The shape of an answer, derived from the dataclass or the table's row that it is made from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

import pandas as pd
from pydantic import BaseModel, GetPydanticSchema, create_model

Source = TypeVar("Source")


@cache
def _json_type(hint: Any) -> Any:
    """The type of what `plain` makes of such a value. A table is annotated with the type of its rows."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated and arguments[0] is pd.DataFrame:
        return _json_type(list[arguments[1]])  # type: ignore[valid-type]
    if origin in (list, Sequence):
        return list[_json_type(arguments[0])]  # type: ignore[misc]
    if origin in (Union, UnionType):
        return reduce(or_, map(_json_type, arguments))
    if isinstance(hint, type) and (is_dataclass(hint) or is_typeddict(hint)):
        return create_model(hint.__name__, __doc__=hint.__doc__, **_fields(hint))
    return str if hint is datetime else hint


def _fields(source: type, without: Collection[str] = ()) -> dict[str, Any]:
    hints = get_type_hints(source, include_extras=True)
    return {name: (_json_type(hint), ...) for name, hint in hints.items() if name not in without and name[0] != "_"}


def fields_of(source: type, without: Collection[str] = ()) -> Callable[[type[BaseModel]], Any]:
    """Gives a shape the fields of a dataclass. Those that the shape declares itself take the place of their twins."""

    def extended(shape: type[BaseModel]) -> type[BaseModel]:
        own: dict[str, Any] = {name: (field.annotation, field) for name, field in shape.model_fields.items()}
        return create_model(shape.__name__, __doc__=shape.__doc__, **_fields(source, without) | own)

    return extended


Served = Annotated[Source, GetPydanticSchema(lambda hint, handler: handler.generate_schema(_json_type(hint)))]


class Results(BaseModel, Generic[Source]):
    results: list[Served[Source]]


class Paged(BaseModel, Generic[Source]):
    total: int
    results: list[Served[Source]]
