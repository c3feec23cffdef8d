"""The one scheme for settings and arguments: a type hint says what is allowed, and pydantic holds values to it.

NumPy's numbers pass as Python's. True is no number, and text is none either.
"""

import dataclasses
from collections.abc import Callable
from functools import cache, wraps
from typing import Annotated, Any, TypeVar, dataclass_transform

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, Strict, TypeAdapter, ValidationError

from trustgraph.core.errors import InputError

Class = TypeVar("Class", bound=type)

_PLAIN = BeforeValidator(lambda value: value.item() if isinstance(value, np.generic) else value)
Switch = Annotated[bool, Strict(), _PLAIN]
Whole = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63), _PLAIN]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False), _PLAIN]
Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(strict=True, ge=0), _PLAIN]


@cache
def whole(**bounds: Any) -> Any:
    """The hint for a whole number within pydantic's bounds, such as `ge=1`."""
    return Annotated[Whole, Field(**bounds)]


@cache
def number(**bounds: Any) -> Any:
    return Annotated[Number, Field(**bounds)]


def checked(name: str, value: Any, hint: Any) -> Any:
    """The value as the hint's plain type. Raises `InputError`."""
    try:
        return _adapter(hint).validate_python(value)
    except ValidationError as error:
        wanted = error.errors()[0]["msg"].removeprefix("Input should be ").removeprefix("Value error, ")
        wanted = wanted.replace("a valid integer", "a whole number").replace("a valid boolean", "true or false")
        raise InputError(f"{name} must be {wanted}, not {value!r}.") from None


@cache
def _adapter(hint: Any) -> TypeAdapter:
    return TypeAdapter(Annotated[hint, Field()], config=ConfigDict(arbitrary_types_allowed=True))


@dataclass_transform()
def checked_fields(**options: bool) -> Callable[[Class], Class]:
    """`dataclass`, where each argument is checked against its field's hint, and None stands for the default."""

    def decorate(cls: Any) -> Any:
        assign = dataclasses.dataclass(**options)(cls).__init__
        hints = {field.name: field.type for field in dataclasses.fields(cls)}

        @wraps(assign)
        def init(self: Any, /, *values: Any, **given: Any) -> None:
            for name in given.keys() - hints.keys():
                owner = f"The model {cls.name} has" if hasattr(cls, "name") else "There is"
                raise InputError(f"{owner} no setting {name!r}; the settings are {', '.join(hints)}.")
            values = tuple(checked(name, value, hints[name]) for name, value in zip(hints, values, strict=False))
            assign(self, *values, **{k: checked(k, value, hints[k]) for k, value in given.items() if value is not None})

        cls.__init__ = init
        return cls

    return decorate
