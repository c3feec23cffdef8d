"""A model's seed and settings: checked when they are given, and offered as scikit-learn asks for them."""

from dataclasses import fields
from typing import Any, Self, dataclass_transform

from trustgraph.core.checks import Seed, checked_fields


@dataclass_transform(kw_only_default=True, eq_default=False)
class _CheckedFields:
    def __init_subclass__(cls) -> None:
        checked_fields(kw_only=True, eq=False, repr=False)(cls)


class HasSettings(_CheckedFields):
    """A subclass declares its settings as typed fields with defaults."""

    seed: Seed = 0

    @property
    def settings(self) -> dict[str, Any]:
        """The settings, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "seed"}

    def fresh(self) -> Self:
        """Copy the seed and the settings.

        Returns:
            An unfitted model.
        """
        return type(self)(seed=self.seed, **self.settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the seed and the settings, as scikit-learn asks for them.

        Args:
            deep: It has no effect.

        Returns:
            A dict by name.
        """
        return {"seed": self.seed, **self.settings}

    def set_params(self, **changes: Any) -> Self:
        """Change the seed or settings. Any fit is forgotten.

        Args:
            **changes: The settings to change, by name.

        Returns:
            The model itself.

        Raises:
            InputError: If an argument can't be used.
        """
        if changes:
            self.__dict__ = vars(type(self)(**self.get_params() | changes))
        return self

    def __sklearn_clone__(self) -> Self:
        return self.fresh()

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self.settings.items() if value != getattr(type(self), name)]
        return f"{type(self).__name__}({', '.join([f'seed={self.seed}', *given])})"
