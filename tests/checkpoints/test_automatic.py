"""The checkpoints that turns and failures leave."""

from dwch.hookspecs import CheckpointBackend
from support import develop, edit, file


def listed(project, label):
    points = project.run("checkpoint", "list", "--json").expect(0).json["checkpoints"]
    return [each for each in points if each["label"] == label]


def test_each_turn_and_each_failure_leaves_one(dwch_project):
    project = develop(dwch_project(), "a")
    project.run("next").expect(0)
    project.apply(file("a.py", "def broken(:\n"), "--force").expect(0)
    for _ in range(2):
        project.run("verify").expect(1)
    project.apply(edit("a.py", "absent\n", "x\n")).expect(1)
    project.run("fix").expect(0)
    project.apply(file("a.py", "x = 1\n")).expect(0)
    assert [each["turn"] for each in listed(project, "auto-turn")] == [1, 2, 1]
    assert [each["turn"] for each in listed(project, "auto-error")] == [1, 2]
    assert "compile" in listed(project, "auto-error")[0]["note"]


def test_an_auto_turn_holds_the_whole_workspace_after_its_turn(dwch_project):
    project = develop(dwch_project({"b": "0"}), "a")
    project.write({"b": "by hand"})
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.write({"a.py": "", "b": "", "c": ""})
    project.run("checkpoint", "restore", "auto-turn", "--yes").expect(0, "deleted c")
    assert (project.read("a.py"), project.read("b")) == ("x = 1\n", "by hand")


def test_a_side_chat_leaves_none(dwch_project):
    project = dwch_project()
    harness = project.harness()
    executor = harness.derive(chat=harness.journal.open("executor", "p/m"))
    executor.journal.add("turn", ok=False, error="refused", changed=[])
    project.run("checkpoint", "list").expect(0, "(no checkpoints)")


def test_old_automatic_ones_expire_and_named_ones_do_not(dwch_project):
    project = develop(dwch_project({"a.py": "x = 0\n"}), "a")
    (project.home / "config.toml").write_text("[checkpoints]\nkeep_automatic = 3\n")
    project.write({"a.py": "x = 'by hand'\n"})
    project.run("checkpoint", "create", "named").expect(0)
    for number in range(1, 5):
        project.apply(file("a.py", f"x = {number}\n"), "--force", "--yes").expect(0)
    assert [each["turn"] for each in listed(project, "auto-turn")] == [3, 4]
    assert listed(project, "named")
    project.run("diff").expect(0, "-x = 'by hand'")


class FullDisk:
    def dwch_checkpoint_backends(self):
        def refuse(folder):
            raise OSError("no space left")

        return [CheckpointBackend("full", refuse)]


def test_a_failure_to_write_one_warns_and_blocks_nothing(dwch_project):
    project = develop(dwch_project(plugins=[FullDisk()]), "a")
    (project.home / "config.toml").write_text('[checkpoints]\nbackend = "full"\n')
    project.apply("<<<CALL>>>\nlog\n<<<END>>>\n").expect(0, "warning:", "no space left")
