from dwch.hookspecs import Actor

FILES = {"src/shop/cart.py": "", "src/app.py": "", "docs/a.md": "", "top.txt": "", "out.log": "", ".gitignore": "*.log"}


def test_it_starts_at_the_map_root_with_folders_first(dwch_project):
    assert dwch_project(FILES).run("tree").expect(0).stdout == "src/\n|-- shop/\n|   `-- cart.py\n`-- app.py\n"


def test_several_paths_and_ignore_rules(dwch_project):
    project = dwch_project(FILES)
    assert (
        project.run("tree", "docs", "src/shop", "top.txt").stdout
        == "docs/\n`-- a.md\nsrc/shop/\n`-- cart.py\ntop.txt\n"
    )
    assert "out.log" not in project.run("tree", ".").expect(0, "top.txt").stdout
    project.run("tree", "gone").expect(2, "gone does not exist")


def test_for_a_model_it_shrinks_from_the_leaves(dwch_project):
    project = dwch_project({f"{top}/deep/file{n}.py": "" for top in "ab" for n in range(100)})
    (section,) = project.harness().derive(actor=Actor.MODEL).invoke("tree").paste.sections
    smaller = section.shrink(60).text
    assert "  b/\n    deep/ (+100 files)" in smaller
    assert len(smaller) < len(section.text) / 10
