"""Dataclasses for the nodes of trees, which mypy holds to be frozen.

`frozen=True` would enforce that at run time too, but makes a node three times as slow to build.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

_T = TypeVar("_T")

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda decorator: decorator


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def by_value(cls: type[_T]) -> type[_T]:
    """Equal if the fields are."""
    return dataclass(slots=True, unsafe_hash=True)(cls)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def by_identity(cls: type[_T]) -> type[_T]:
    """Equal only to itself."""
    return dataclass(slots=True, eq=False)(cls)
