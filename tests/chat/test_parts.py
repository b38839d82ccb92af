import re

from hypothesis import given
from hypothesis import strategies as st

from dwch.builtin_plugins.chat.parts import split
from dwch.hookspecs import Clipboard


@given(st.lists(st.integers(0, 900), min_size=1, max_size=12), st.integers(500, 1500))
def test_parts_fit_and_lose_nothing(lengths, limit):
    text = "".join("é" * length + "\n" for length in lengths) + "end\n"
    parts = split(text, limit, "7f3a9c01")
    assert all(len(part) <= limit for part in parts)
    frames = r"<!-- part .*\n(This is the last part.*\n)?|\n<!-- end of part .*\n.*\n"
    assert "".join(re.sub(frames, "", part) for part in parts) == text


def test_plain_commands_hand_over_one_part_after_another(dwch_project):
    lines = [f"line {number}" for number in range(250)]
    project = dwch_project({"a.txt": "\n".join(lines), ".harness/config.toml": "[chat]\nmax_paste_chars = 1200\n"})
    project.run("read", "a.txt", "--clipboard").expect(0, "copied part 1 of 3", "dwch part")
    pastes = [project.clipboard]
    for step in ("dwch part", "dwch apply"):
        project.run("part").expect(0, step)
        pastes.append(project.clipboard)
    assert ["Wait for the last part" in paste for paste in pastes] == [True, True, False]
    assert all(re.search(r"<<<REPLY:[a-z0-9]+>>>\n$", paste) for paste in pastes)
    assert re.findall(r"^line \d+$", "".join(pastes), re.MULTILINE) == lines

    project.run("part").expect(2, "no part 4")
    project.run("part", "2").expect(0)
    assert project.clipboard == pastes[1]

    project.run("read", "a.txt", "--out", "whole.md").expect(0)
    assert "line 0\n" in project.read("whole.md")
    assert "line 249\n" in project.read("whole.md")


def test_a_waiting_loop_reads_the_part_again_only_when_another_is_selected(dwch_project, monkeypatch):
    monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1000)
    project = dwch_project({"a.txt": "a line\n" * 300, ".harness/config.toml": "[chat]\nmax_paste_chars = 1200\n"})
    project.run("read", "a.txt", "--clipboard").expect(0)
    clipboard = project.harness().get(Clipboard)
    first = clipboard.current()
    assert first.number == 1 and clipboard.current() is first

    project.run("part").expect(0)
    assert (clipboard.current().number, clipboard.current().text) == (2, project.clipboard)


def test_a_limit_with_no_room_for_text_is_refused(dwch_project):
    project = dwch_project({".harness/config.toml": "[chat]\nmax_paste_chars = 10\n"})
    project.run("part").expect(2, "chat.max_paste_chars")


def test_part_needs_a_prompt(dwch_project):
    dwch_project().run("part").expect(2, "no prompt")
