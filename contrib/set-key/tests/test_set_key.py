import pytest

PACKAGE = '{\n\t"files": ["a", "b"],\n\t"size": 1.50,\n\t"scripts": {\n\t\t"x": "}"\n\t},\n\t"deps": {}\n}\n'


@pytest.fixture
def set_keys(dwch_project):
    def apply(name, content, body):
        project = dwch_project({name: content})
        project.run("ask", "Change a key", name).expect(0)
        assert "<<<SET:" in project.clipboard
        return project.apply(f"<<<SET:{name}>>>\n{body}\n<<<END>>>\n"), project.read(name)

    return apply


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ('scripts.x = "é"', '"}"', '"é"'),
        ('scripts.y = "z"', '"}"', '"}",\n\t\t"y": "z"'),
        ('deps."@a/b" = "^1"', "{}", '{\n\t\t"@a/b": "^1"\n\t}'),
        ("more.on = true", "{}", '{},\n\t"more": {\n\t\t"on": true\n\t}'),
    ],
)
def test_json_changes_only_at_the_key(set_keys, body, old, new):
    result, text = set_keys("package.json", PACKAGE, body)
    result.expect(0)
    assert text == PACKAGE.replace(old, new)


def test_json_on_one_line_stays_so(set_keys):
    assert set_keys("a.json", '{"a": 1}', "a = 2\nb = [3]")[1] == '{"a": 2, "b": [3]}'


def test_toml_keeps_comments_endings_and_bom(set_keys):
    before = '\ufeff# ours\r\n[project]\r\nversion = "1"  # bump me\r\n'
    _, text = set_keys("a.toml", before, 'project.version = "2"\nproject.name = "x"')
    assert text == before.replace('"1"', '"2"') + 'name = "x"\r\n'


@pytest.mark.parametrize(
    ("name", "content", "body", "cause"),
    [
        ("a.yaml", "a: 1\n", "a = 2", ".json and .toml files only"),
        ("a.json", PACKAGE, '"a": 2', "must be TOML"),
        ("a.json", PACKAGE, "files.x = 2", "'files' is not a table"),
        ("a.json", PACKAGE, "when = 2020-01-01", "use EDIT"),
        ("a.json", "// note\n{}", "a = 2", "use EDIT"),
    ],
)
def test_what_cannot_be_set_is_refused(set_keys, name, content, body, cause):
    result, text = set_keys(name, content, body)
    result.expect(1, cause)
    assert text == content
