"""`dwch config get`, `set`, `unset` and `list`."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated, Any

import typer
from msgspec import to_builtins

from dwch._support.editor import open_editor
from dwch.builtin_plugins.config import files, values
from dwch.builtin_plugins.config.files import Place
from dwch.builtin_plugins.config.values import Key
from dwch.hookspecs import ChatProfile, Chats, DwchError, Git, Harness, Outcome, Setting, Workflow

Name = Annotated[str, typer.Argument(metavar="KEY", help="Such as commit.mode.")]
User = Annotated[bool, typer.Option("--user", help="In your own file, for all your projects.")]
Local = Annotated[bool, typer.Option("--local", help="In your own file, for this project alone.")]

# The chat's profile gives these their defaults.
_FROM_THE_PROFILE = {
    "chat.max_tokens": "max_tokens",
    "chat.max_paste_chars": "max_paste_chars",
    "bootstrap.max_tokens": "prompt_tokens",
}


def get(harness: Harness, name: Name) -> Outcome:
    """Show the value that is in force."""
    key = values.key_named(harness, name)
    value = _in_force(harness, key)
    data = {"key": str(key), "value": value, "set_in": _sources(harness, key), "summary": key.setting.summary}
    return Outcome(value if isinstance(value, str) else values.shown(value), data=data)


def set_value(
    harness: Harness,
    name: Name,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="VALUE...", help="Text, TOML, or a list's items.")
    ] = None,
    user: User = False,
    local: Local = False,
) -> Outcome:
    """Change a setting in the project's file or, if that file may not grant it, in your own. Comments are kept."""
    if not words:
        name, *words = name.split("=", 1)
    key = values.key_named(harness, name)
    if not words:
        raise DwchError(f"the new value of {key} is missing", hint=f"dwch config set {key} VALUE")
    if str(key) == "chat.profile":  # plugins offer the profiles, so the setting cannot judge its own value
        profiles = [profile.name for profile in harness.records(ChatProfile)]
        if words[0].strip("'\"") not in profiles:
            hint = f"choose one of: {', '.join(profiles)}; or give any size: dwch config set chat.max_tokens 64k"
            raise DwchError(f"there is no profile '{words[0]}'", hint=hint)
    place = _chosen(harness, user=user, local=local) or _usual_place(harness, key, words)
    if place.committed and not place.path.exists():
        _reading(place, key, words)  # a faulty value must leave no workspace behind
        harness.get(Workflow).ensure_workspace()
    with harness.lock() if harness.in_repository else nullcontext():
        value, content = _reading(place, key, words)
        place.save(content)
    _warn_if_overridden(harness, key, place)
    data = {"key": str(key), "value": value, "file": str(place.path)}
    return Outcome(f"{key} = {values.shown(value)} in {place.description}", data=data)


def edit(harness: Harness, user: Annotated[bool, typer.Option("--user", help="Your own file.")] = False) -> Outcome:
    """Open the project's settings in your editor, which is the one that git uses."""
    place = files.of_user(harness) if user else files.of_project(harness)
    if place.committed and not place.path.exists():
        harness.get(Workflow).ensure_workspace()
    harness.make_folder(place.real_path.parent)
    open_editor(harness.get(Git).program, place.real_path, harness.env, harness.cwd)
    return Outcome(data={"file": str(place.path)}, next="dwch health checks the settings")


def unset(harness: Harness, name: Name, user: User = False, local: Local = False) -> Outcome:
    """Take a setting out of the last place that sets it."""
    key, chosen = values.key_named(harness, name), _chosen(harness, user=user, local=local)
    with harness.lock() if harness.in_repository else nullcontext():
        holders = [place for place in ([chosen] if chosen else _places(harness)) if place.value(key.parts) is not None]
        if not holders:
            return Outcome(f"{key} is not set" + (f" in {chosen.description}" if chosen else ""), data={"file": ""})
        place = holders[-1]
        content = place.with_value(key.parts, None)
        if (rest := place.value_in(content, Key(key.setting).parts)) is not None:
            values.checked(key.setting, rest)
        place.save(content)
    lines = [f"took {key} out of {place.description}", *(f"it is still set in {at}" for at in _sources(harness, key))]
    return Outcome("\n".join(lines), data={"key": str(key), "file": str(place.path)})


def list_settings(
    harness: Harness,
    prefix: Annotated[str, typer.Argument(metavar="[TABLE]", help="List all settings that start with this.")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Also list those that have their default.")] = False,
) -> Outcome:
    places, lines, listed = _places(harness), [], []
    for key in (Key(setting) for setting in harness.records(Setting) if setting.name.startswith(prefix)):
        sources = [place.description for place in places if place.value(key.parts) is not None]
        if sources or everything or prefix:
            value, summary = _in_force(harness, key), key.setting.summary
            note = f"set in {'; '.join(sources)}" if sources else summary
            lines.append(f"{key} = {values.shown(value)}  # {note}")
            listed.append({"key": str(key), "value": value, "set_in": sources, "summary": summary})
    nothing = f"no setting starts with '{prefix}'" if prefix else "every setting has its default"
    step = "dwch config set KEY VALUE" + ("" if everything else ", or dwch config list --all")
    return Outcome("\n".join(lines) or nothing, data={"settings": listed}, next=step)


def _places(harness: Harness) -> list[Place]:
    """A later one overrides an earlier one."""
    return [files.of_user(harness), files.of_project(harness), files.of_user_here(harness)]


def _sources(harness: Harness, key: Key) -> list[str]:
    return [place.description for place in _places(harness) if place.value(key.parts) is not None]


def _in_force(harness: Harness, key: Key) -> Any:
    if key.setting.name in _FROM_THE_PROFILE and not _sources(harness, key) and (chats := harness.find(Chats)):
        return getattr(chats.size, _FROM_THE_PROFILE[key.setting.name])
    return values.found_at(to_builtins(harness.setting(key.setting)), key.inner)


def _chosen(harness: Harness, *, user: bool, local: bool) -> Place | None:
    if user and local:
        raise DwchError("give either --user or --local")
    return files.of_user(harness) if user else files.of_user_here(harness) if local else None


def _usual_place(harness: Harness, key: Key, words: Sequence[str]) -> Place:
    """Where the value takes effect for this project, and for no other."""
    user, project, here = _places(harness)
    setting, whole = key.setting, Key(key.setting).parts
    if not harness.in_repository and not project.path.exists():
        raise DwchError(f"{harness.project} is no project", hint="add --user to set it for all your projects")
    if key.inner and here.value(whole) is None and project.value(whole) is None and user.value(whole) is not None:
        return user  # a table anywhere else would hide all of this one's entries
    if setting.user_only or here.value(whole) is not None:
        return here
    if setting.tighten:
        wanted = values.checked(setting, project.value_in(_reading(project, key, words)[1], whole))
        own = setting.default if (raw := user.value(whole)) is None else values.checked(setting, raw)
        if not isinstance(wanted, list | dict) and setting.tighten(own, wanted) != wanted:
            return here
    return project


def _reading(place: Place, key: Key, words: Sequence[str]) -> tuple[Any, bytes]:
    """The first meaning of the words that suits the setting, and the file's content with it."""
    faults = []
    for value in values.readings(words):
        content = place.with_value(key.parts, value)
        try:
            values.checked(key.setting, place.value_in(content, Key(key.setting).parts))
        except DwchError as error:
            faults.append(str(error))
        else:
            return value, content
    raise DwchError(f"{faults[0]}\n{key.setting.summary}", hint=f"dwch config list {key.setting.name}")


def _warn_if_overridden(harness: Harness, key: Key, place: Place) -> None:
    try:
        in_force = harness.refreshed().setting(key.setting)
    except DwchError as error:  # another setting is faulty
        harness.ui.warn(str(error))
        return
    wanted = values.checked(key.setting, place.value(Key(key.setting).parts))
    merged = key.setting.tighten and isinstance(wanted, list | dict)
    if in_force != wanted and not merged:
        harness.ui.warn(f"here {key.setting.name} stays {values.shown(in_force)}, as another file decides it")
