"""Values that exist once, so that equality is `is` and each is a cheap key."""

import threading
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from functools import lru_cache, partial
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform
from weakref import ref

Key = tuple[type, tuple[Any, ...]]
_EXISTING: dict[Key, Any] = {}  # weak references
_LOCK = threading.RLock()


class Interned:
    __slots__ = ("__weakref__",)
    __match_args__: ClassVar[tuple[str, ...]]
    _defaults: ClassVar[tuple[Any, ...]]

    def __new__(cls, *given: Any, **named: Any) -> Self:
        rest = cls._defaults[len(given) :]
        if named:
            rest = tuple(map(named.get, cls.__match_args__[len(given) :], rest))
        given += rest
        known = _EXISTING.get(key := (cls, given))
        return (known and known()) or cls._made(key, given)

    @classmethod
    def _of_rational(cls, value: Any) -> Self:
        """A rational is slow to hash, and its two parts are not."""
        known = _EXISTING.get(key := (cls, (value.numerator, value.denominator)))
        return (known and known()) or cls._made(key, (value,))

    @classmethod
    def _made(cls, key: Key, given: tuple[Any, ...]) -> Self:
        made = object.__new__(cls)
        for name, value in zip(cls.__match_args__, given):  # noqa: B905
            setattr(made, name, value)
        made._complete()
        with _LOCK:
            known = _EXISTING.get(key)
            if not (other := known and known()):
                _EXISTING[key] = ref(made, partial(_forget, key))
        return other or made

    def _complete(self) -> None:
        """Work out what follows from the fields."""

    def __reduce__(self) -> Key:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


def _forget(key: Key, dead: object) -> None:
    with _LOCK:
        if _EXISTING.get(key) is dead:
            del _EXISTING[key]


T = TypeVar("T", bound=Interned)
F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """For what is asked again and again of one name or node."""
    return cast(F, lru_cache(maxsize=4096)(function))


@dataclass_transform(frozen_default=True)
def interned(cls: type[T]) -> type[T]:
    """A dataclass whose fields are never changed."""
    made: Any = dataclass(slots=True, eq=False, init=False)(cls)
    made._defaults = tuple(None if f.default is MISSING else f.default for f in fields(made))
    return made  # type: ignore[no-any-return]
