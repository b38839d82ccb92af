"""The public API can never shrink. Run this file as a script to renew the snapshot after adding to it."""

import dataclasses
import enum
import inspect
import re
from pathlib import Path

from dwch import hookspecs, testing
from dwch.hookspecs import specs

SNAPSHOT = Path(__file__).with_name("public_api.txt")


def parameters(name, function):
    """A line for each, so that a new optional parameter removes no line."""
    signature = inspect.signature(function)
    returns = "" if signature.return_annotation is signature.empty else f" -> {signature.return_annotation}"
    required = [each.name for each in signature.parameters.values() if each.default is each.empty]
    yield f"{name}({', '.join(required)}){returns}"
    for position, each in enumerate(signature.parameters.values()):
        if each.name != "self":
            place = "keyword" if each.kind is each.KEYWORD_ONLY else position
            default = "" if each.default is each.empty else f" = {stable(each.default)}"
            yield f"{name}[{place}] {each.name}: {each.annotation}{default}"


def stable(value):
    return repr(sorted(map(str, value))) if isinstance(value, frozenset) else re.sub(r" at 0x\w+", "", repr(value))


def members(name, kind):
    bases = [base.__name__ for base in kind.__bases__ if base.__name__ not in ("object", "Frozen")]
    yield f"{name} is a class" + (f" of {', '.join(bases)}" if bases else "")
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
        return
    protocol = getattr(kind, "_is_protocol", False)
    if dataclasses.is_dataclass(kind) or ("__init__" in vars(kind) and not protocol):
        yield from (line.removesuffix(" -> None") for line in parameters(name, kind))
    if not dataclasses.is_dataclass(kind):
        for attribute, annotation in inspect.get_annotations(kind).items():
            yield f"{name}.{attribute}: {getattr(annotation, '__forward_arg__', annotation)}"
    for attribute, value in vars(kind).items():
        if isinstance(value, property) and not attribute.startswith("_"):
            yield f"{name}.{attribute}: {value.fget.__annotations__['return']}"
        elif inspect.isfunction(value) and not attribute.startswith("_"):
            yield from parameters(f"{name}.{attribute}", value)


def public_api():
    hooks = {name: value for name, value in vars(specs).items() if name.startswith("dwch_")}
    exported = {name: getattr(hookspecs, name) for name in hookspecs.__all__}
    kit = {f"testing.{name}": getattr(testing, name) for name in testing.__all__}
    for name, value in sorted((hooks | exported | kit).items()):
        if inspect.isclass(value):
            yield from members(name, value)
        elif inspect.isfunction(value):
            yield from parameters(name, value)
        else:
            yield f"{name} = {value!r}" if isinstance(value, str | int) else name


def test_nothing_public_has_gone_or_changed():
    gone = set(SNAPSHOT.read_text("utf-8").splitlines()).difference(public_api())
    assert not gone, "plugins may rely on:\n" + "\n".join(sorted(gone))


def test_the_fields_of_records_are_part_of_it():
    assert {"Check(name, run)", "Check[keyword] slow: bool = False"} <= set(public_api())


def test_all_that_is_public_is_in_the_snapshot():
    new = set(public_api()).difference(SNAPSHOT.read_text("utf-8").splitlines())
    assert not new, "if this is meant, run `python tests/platform/test_public_api.py`:\n" + "\n".join(sorted(new))


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in public_api()), "utf-8", newline="\n")
