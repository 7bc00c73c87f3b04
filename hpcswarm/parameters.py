"""One definition of parameters, from which come arguments, flags, TOML keys and sweep axes."""

import contextlib
import inspect
import numbers
import os
import secrets
import typing
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self, TypeAlias

import pydantic

from hpcswarm.errors import InputError, unknown

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], None]
"""Called on rank 0 with the steps or cells done so far, and their total."""


class Parameters(pydantic.BaseModel):
    """Frozen and validated. A subclass declares each parameter as one described field."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    argument: ClassVar[str] = ""
    """The field, if any, that a command takes without a flag."""
    numbered: ClassVar[str] = ""
    """Describes any parameters such as `count_2`, which the class takes as pydantic's extras."""

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            if not problem["loc"]:
                raise InputError(str(problem["ctx"]["error"])) from None
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                raise unknown("parameter", name, type(self).model_fields) from None
            demand = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
            raise InputError(f"{name} = {values.get(name)}: {demand}") from None

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        """Only what differs from the defaults."""
        fields = type(self).model_fields
        return ((n, value) for n, value in self if n not in fields or value != fields[n].default)

    def replace(self, **changes: Any) -> Self:
        """A copy with some parameters changed."""
        return type(self)(**{**self.model_dump(exclude_unset=True), **changes})

    def input_files(self) -> tuple[str, ...]:
        """The user's files that are read anew for each first state."""
        return ()

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, field: pydantic.ValidationInfo) -> Any:
        annotation = cls.model_fields[field.field_name or ""].annotation
        kinds = typing.get_args(annotation) or (annotation,)
        if isinstance(value, bool) and bool not in kinds:
            raise ValueError("must not be true or false")
        if inspect.isfunction(value) and str in kinds:
            return _name_to_load(value)
        if isinstance(value, str) and value.lower() in kinds:
            return value.lower()
        if isinstance(value, str) and int in kinds and "e" in value.lower():
            with contextlib.suppress(ValueError):
                return float(value)
        return int(value) if isinstance(value, numbers.Integral) and bool not in kinds else value


def _name_to_load(function: Callable[..., Any]) -> str:
    """Ranks and later jobs load a function by its name, which must not run a script again."""
    if function.__module__ == "__main__" or not function.__qualname__.isidentifier():
        raise ValueError("must be imported from the top level of another file, or be FILE.py:NAME")
    return f"{function.__module__}:{function.__name__}"


class Seeded(Parameters):
    """The settings of a method that draws random numbers."""

    seed: int | None = pydantic.Field(
        None, ge=0, lt=2**63, description="Decides all random numbers; by default one is drawn."
    )

    def chosen_seed(self) -> int:
        """The seed, or else a fresh one."""
        return secrets.randbits(32) if self.seed is None else self.seed
