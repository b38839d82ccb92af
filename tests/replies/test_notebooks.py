"""A model sees and edits a notebook as cells, and never meets its outputs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwch._support.notebooks import shown, with_cells

OUTPUT = {"name": "stdout", "output_type": "stream", "text": ["the patient's name\n"]}


def code(source, number):
    fields = {"execution_count": number, "id": f"c{number}", "metadata": {"n": number}, "outputs": [OUTPUT]}
    return {"cell_type": "code", **fields, "source": source.splitlines(keepends=True)}


def notebook(*cells, **style):
    whole = {"cells": list(cells), "metadata": {"title": "研究"}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, **({"indent": 1, "ensure_ascii": False} | style)) + "\n"


CELLS = [code("import math\nrate = 12", 1), code("print(rate * 2)", 2)]


@pytest.fixture
def project(dwch_project):
    project = dwch_project({"study.ipynb": notebook(*CELLS)})
    project.run("ask", "Raise the rate").expect(0)
    return project


def edit(find, replacement):
    return f"<<<EDIT:study.ipynb>>>\n<<<FIND>>>\n{find}\n<<<REPLACE>>>\n{replacement}\n<<<END>>>\n"


def cells(project, path="study.ipynb"):
    return json.loads(project.read(path))["cells"]


def test_the_prompt_and_grep_hold_the_cells_and_no_output(project):
    assert "# %% [code]\nimport math\nrate = 12\n# %% [code]\n" in project.clipboard
    assert "patient" not in project.clipboard
    project.run("grep", "rate = ").expect(0, "rate = 12")
    assert "stream" not in project.run("grep", "stream|math").stdout.replace("stream|math", "")


def test_an_edit_changes_one_line_of_the_json(project):
    project.apply(edit("rate = 12", "rate = 13")).expect(0)
    assert project.read("study.ipynb") == notebook(*CELLS).replace("rate = 12", "rate = 13")
    project.run("verify").expect(0)


def test_a_new_cell_before_an_edited_one_does_not_take_its_output(project):
    new = "total = 0\n\n# %% [markdown]\n# Result\n```sh\nls\n```\n# %% [code]\nprint(rate * 3)"
    project.apply(edit("print(rate * 2)", new)).expect(0)
    _, added, prose, edited = cells(project)
    assert (added["source"], added["outputs"], len(added["id"])) == (["total = 0"], [], 8)
    assert prose == {"cell_type": "markdown", "id": prose["id"], "metadata": {}, "source": prose["source"]}
    assert edited == code("print(rate * 3)", 2)


@pytest.mark.parametrize(
    "body",
    [
        "# %% [code]\nprint(rate * 2)\n\n# %%\nimport math\nrate = 12\n",
        notebook(*({**cell, "outputs": []} for cell in reversed(CELLS))),
    ],
)
def test_a_whole_file_moves_cells_with_their_outputs(project, body):
    applied = project.apply(f"<<<FILE:study.ipynb>>>\n{body}<<<END>>>\n").expect(0)
    assert cells(project) == CELLS[::-1]
    assert ("took only the cells" in applied.stderr) == body.startswith("{")


def test_a_new_notebook_is_made_of_cells_and_text_without_a_marker_is_refused(project):
    project.apply("<<<FILE:new.ipynb>>>\nx = 1\n<<<END>>>\n").expect(1, "each begins with")
    project.apply("<<<FILE:new.ipynb>>>\n# %% [code]\nx = 1\n<<<END>>>\n").expect(0)
    assert [cell["source"] for cell in cells(project, "new.ipynb")] == [["x = 1"]]
    project.run("verify").expect(0)


def test_a_placeholder_in_a_cell_is_refused(dwch_project):
    body = "".join(f"    step_{number}()\n" for number in range(8))
    project = dwch_project({"study.ipynb": notebook(code(f"def f():\n{body}", 1))})
    project.run("ask", "Tidy f", "study.ipynb").expect(0)
    reply = "<<<FILE:study.ipynb>>>\n# %% [code]\ndef f():\n    # ... rest unchanged ...\n    end()\n<<<END>>>\n"
    project.apply(reply).expect(1, "placeholder")


SOURCES = st.lists(st.sampled_from(["a", "é", "\n", "# %%", "## %% [code]", " ", "\r\n"]), max_size=6).map("".join)
STYLES = st.sampled_from([{}, {"indent": 2, "ensure_ascii": True}, {"indent": None, "separators": (",", ":")}])


@given(st.lists(SOURCES, max_size=4), STYLES)
def test_adding_a_cell_leaves_every_other_byte(sources, style):
    old = [code(source, number) for number, source in enumerate(sources)]
    content = notebook(*old, **style).encode()
    new = with_cells(content, shown("a.ipynb", content).decode() + "# %% [raw]\nlast\n")
    assert new.decode() == notebook(*old, json.loads(new)["cells"][-1], **style)


@pytest.mark.parametrize(
    ("sources", "origins"),
    [
        (["load()", "clean()", "df.head()"], [1, 3, 4]),
        (["load()", "df.head(9)", "clean()", "df.head()"], [1, 2, 3, 4]),
        (["df.head()", "load()", "df.head()", "clean()", "df.head()"], [None, 1, 2, 3, 4]),
    ],
)
def test_cells_with_one_text_keep_their_own_outputs(sources, origins):
    old = notebook(*map(code, ["load()", "df.head()", "clean()", "df.head()"], [1, 2, 3, 4]))
    new = with_cells(old.encode(), "".join(f"# %% [code]\n{source}\n" for source in sources))
    assert [cell["execution_count"] for cell in json.loads(new)["cells"]] == origins


def test_an_image_follows_its_link_into_a_new_cell():
    images, link = {"a plot.png": {"image/png": "AAAA"}}, "![](attachment:a%20plot.png)"
    prose = "The rate rises with each year of the study. " * 3
    old = notebook({"cell_type": "markdown", "metadata": {}, "attachments": images, "source": f"{prose}\n{link}"})
    new = with_cells(old.encode(), f"# %% [markdown]\n{prose}\n# %% [markdown]\n{link}\n")
    assert json.loads(new)["cells"][1]["attachments"] == images


def test_a_broken_notebook_and_jupyters_copies_are_not_chosen(dwch_project):
    broken = notebook(*CELLS).replace(' "nbformat": 4', '<<<<<<< HEAD\n "nbformat": 4')
    files = {"study.ipynb": broken, "lab/.ipynb_checkpoints/a-checkpoint.ipynb": notebook(code("old_rate = 1", 1))}
    project = dwch_project(files | {"rate.py": "rate = 1\n"})
    project.run("ask", "Raise the rate").expect(0, "unreadable notebook")
    assert "patient" not in project.clipboard and "old_rate" not in project.clipboard


def test_a_diff_for_a_model_holds_the_cells_and_no_output(project):
    rerun = notebook(*CELLS).replace("patient's", "other patient's")
    project.write({"study.ipynb": rerun})
    project.run("git", "diff").expect(0, "only the outputs or the metadata")
    project.write({"study.ipynb": rerun.replace("rate = 12", "rate = 13")})
    assert "patient" not in project.run("git", "diff").expect(0, "+rate = 13").stdout
    project.run("git", "blame", "study.ipynb").expect(2, "not those of its cells")


def test_the_diff_of_a_task_holds_no_output(project):
    project.apply(edit("rate = 12", "rate = 13") + "<<<CALL>>>\ndiff\n<<<END>>>\n").expect(0)
    assert "+rate = 13" in project.clipboard and "patient" not in project.clipboard
