"""The fitted parts of a system, each declared with the name under which it is saved."""

from typing import Generic, Protocol, TypeVar, cast

from parmex_metrics import ParmexError

from ..estimators import Estimator

Kind = TypeVar("Kind", bound=Estimator | None)


class HasParts(Protocol):
    parts: dict[str, Estimator]


class Part(Generic[Kind]):
    """An attribute that is saved. Stored systems hold `name`, so it never changes, though the attribute's may."""

    def __init__(self, name: str, *, optional: bool = False) -> None:
        self.name = name
        self.optional = optional

    def __get__(self, system: HasParts, _owner: type) -> Kind:
        if self.name not in system.parts and not self.optional:
            raise ParmexError(f"This system lacks its part {self.name!r}. Train or copy it again.")
        return cast(Kind, system.parts.get(self.name))

    def __set__(self, system: HasParts, estimator: Kind) -> None:
        if estimator is None:
            system.parts.pop(self.name, None)
        else:
            system.parts[self.name] = estimator


def declared_names(system_class: type) -> set[str]:
    names = set()
    for base in system_class.__mro__:
        names |= {member.name for member in vars(base).values() if isinstance(member, Part)}
    return names
