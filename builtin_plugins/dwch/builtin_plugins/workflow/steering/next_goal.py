"""Files that the person adds while no task is open. They wait for the next goal, as a saved set."""

from collections.abc import Sequence

from dwch.builtin_plugins.workflow.steering import choices
from dwch.hookspecs import DwchError, Harness, Outcome, Place, Places, name_some

_SET = "next-goal"


def add(harness: Harness, places: Sequence[Place]) -> Outcome:
    return _keep(harness, [*_waiting(harness), *places])


def drop(harness: Harness, places: Sequence[Place]) -> Outcome:
    paths = {place.path for place in places}
    if paths.isdisjoint(place.path for place in _waiting(harness)):
        fault = f"no task is open, and you have not added {name_some(sorted(paths))} for the next goal"
        raise DwchError(fault, hint="give the goal first, and then drop the file")
    return _keep(harness, [place for place in _waiting(harness) if place.path not in paths])


def describe(harness: Harness) -> str:
    paths = list(dict.fromkeys(place.path for place in _waiting(harness)))
    return f"the next goal gets {name_some(paths, 10)}" if paths else ""


def along_with(harness: Harness, arguments: Sequence[str]) -> list[Place]:
    """The places of a goal: those that it names, and those that have waited for it."""
    return choices.find(harness, [*arguments, *([f"set:{_SET}"] if _waiting(harness) else [])])


def forget(harness: Harness) -> None:
    if _waiting(harness):
        _keep(harness, [])


def _waiting(harness: Harness) -> Sequence[Place]:
    places = harness.find(Places) if harness.in_repository else None
    return places.sets().get(_SET, ()) if places else ()


def _keep(harness: Harness, places: Sequence[Place]) -> Outcome:
    harness.get(Places).save_set(_SET, list(dict.fromkeys(places)))
    text = describe(harness) or "no file waits for the next goal"
    return Outcome(text, data={"rebuilt": False}, next='dwch ask "GOAL"')
