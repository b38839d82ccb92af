"""The base of the API's frozen dataclasses.

`@dataclass(frozen=True)` compiles six methods for each class, and for this API that was a fifth of dwch's start-up.
These classes are dataclasses all the same (`replace`, `asdict` and `fields` work), but share one set of methods.
"""

from __future__ import annotations

from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from functools import cache
from inspect import Parameter, Signature
from typing import Any, dataclass_transform


@cache
def _shape(cls: Any) -> tuple[list[str], dict[str, Any], dict[str, Any], set[str]]:
    """A class's positional fields, defaults, default factories and all its arguments' names."""
    arguments = [each for each in fields(cls) if each.init]
    return (
        [each.name for each in arguments if not each.kw_only],
        {each.name: each.default for each in arguments if each.default is not MISSING},
        {each.name: each.default_factory for each in arguments if each.default_factory is not MISSING},
        {each.name for each in arguments},
    )


def _signature(cls: Any) -> Signature:
    parameters = (_parameter(each) for each in fields(cls) if each.init)
    return Signature(sorted(parameters, key=lambda parameter: parameter.kind))


def _parameter(of: Field[Any]) -> Parameter:
    kind = Parameter.KEYWORD_ONLY if of.kw_only else Parameter.POSITIONAL_OR_KEYWORD
    default = of.default if of.default_factory is MISSING else of.default_factory()
    return Parameter(of.name, kind, default=Parameter.empty if default is MISSING else default, annotation=of.type)


class _SignatureOfFields:
    def __get__(self, instance: object, owner: type) -> Signature:
        return _signature(owner)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    __signature__ = _SignatureOfFields()

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out
        dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        cls: Any = type(self)
        positional, defaults, factories, names = _shape(cls)
        values = dict(zip(positional, args, strict=False), **kwargs)
        repeated = len(values) != len(args) + len(kwargs)
        values = defaults | {name: factory() for name, factory in factories.items()} | values
        if repeated or values.keys() != names:
            try:
                _signature(cls).bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{cls.__name__}(): {error}") from None
        vars(self).update(values)
        self.__post_init__()

    def __post_init__(self) -> None: ...

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete field {name!r}")

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(vars(self).items()))

    def __repr__(self) -> str:
        cls: Any = type(self)
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(cls))
        return f"{type(self).__name__}({', '.join(shown)})"
