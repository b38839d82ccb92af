from support import plan

FILES = {
    ".harness/config.toml": '[harness]\nversion = "0.4.0"\n[project]\nname = "Проект"\n',
    ".harness/plan.toml": plan("a") + 'goal = """\n第一行\ncafé\n"""\n',
    ".harness/notes.md": "# Заметки\nBe brief.\n",
}


def test_config_plan_and_notes_read_the_same_however_they_were_saved(dwch_project):
    def sections(save):
        project = dwch_project()
        project.run("init").expect(0)
        project.write({name: save(text) for name, text in FILES.items()})
        project.run("start", "Build it", "--kind", "development").expect(0)
        project.run("next").expect(0)
        sent = project.harness().journal.entries("sent")[-1].data["sections"]
        assert "Проект" in project.clipboard
        return {section["key"]: section["text"] for section in sent if section["key"] in ("task", "notes")}

    clean = sections(lambda text: text)
    assert "第一行\ncafé" in clean["task"]
    assert "# Заметки\nBe brief." in clean["notes"]
    assert sections(lambda text: "\ufeff" + text.replace("\n", "\r\n")) == clean
