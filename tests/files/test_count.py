import os

from dwch.hookspecs import Actor, Tokens


def test_each_text_file_and_the_total(project):
    tokens = project.harness().get(Tokens)
    cart, tax = tokens.count([project.read("src/cart.py"), project.read("src/deep/tax.js")])
    result = project.run("count", "src", "src/cart.py").expect(0, "(binary): src/logo.png")
    assert result.stdout == f"src/cart.py: {cart}\nsrc/deep/tax.js: {tax}\nTOTAL: {cart + tax}\n"
    assert project.run("count", "src/cart.py").stdout == f"src/cart.py: {cart}\n"
    assert "build/" not in project.run("count", ".").stdout


def test_it_needs_neither_workspace_nor_repository(dwch_project):
    project = dwch_project({"a.txt": "word"}, git=False)
    project.run("count").expect(0, "a.txt: ", "TOTAL: ")
    assert os.listdir(project.root) == ["a.txt"]


def test_untouched_files_are_not_read_again_and_touched_ones_are(project, monkeypatch):
    monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -60)
    before = project.run("count", "--json").json
    with monkeypatch.context() as patch:
        patch.setattr("dwch.builtin_plugins.files.sizes.load_text", None)
        assert project.run("count", "--json").json == before
    project.write({"README.md": "# A shop with a longer name\n"})
    assert project.run("count", "--json").json["total"] > before["total"]


def test_a_nested_repository_is_reported(project):
    project.write({"vendor/lib.py": "x = 1\n"})
    project.git("init", "--quiet", "vendor")
    project.run("count").expect(0, "submodule): vendor")


def test_a_model_gets_no_private_file_and_no_flood(project):
    project.write({f"many/{n}.txt": "x" for n in range(300)})
    outcome = project.harness().derive(actor=Actor.MODEL).invoke("count", ".")
    assert "not for a model to see): 1" in outcome.text
    assert ".env" not in str(outcome)
    assert len(outcome.text.splitlines()) < 110
    assert "estimates" in outcome.text
