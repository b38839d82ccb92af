import pytest

from dwch.builtin_plugins.context.ranking import indexing, mentions, words
from dwch.builtin_plugins.context.ranking.goal import Goal
from dwch.builtin_plugins.context.ranking.roles import Role, role_of

SHOP = {
    "shop/cart.py": "class Cart:\n    def apply_discount(self): ...\n",
    "shop/checkout.py": "from shop import cart\n" + "cart.Cart().apply_discount()\n" * 5,
    "shop/invoices.py": "def renderPdfPage(): ...\n",
    "shop/mail.py": "# Отправка писем покупателям\ndef send(): ...\n",
    "shop/stock.py": "# 检查库存数量\ndef level(): ...\n",
    "shop/tax.py": "def rate(): ...\n",
    "tests/test_tax.py": "def test_books_are_exempt(): ...\n",
    "tests/test_invoices.py": "def test_render_pdf_page(): renderPdfPage()\n",
    "docs/invoices.md": "Invoices are rendered as PDF pages.\n",
    "README.md": "A shop.\n",
}


def best(project, goal):
    return [file["path"] for file in project.run("map", "--for", goal, "--json").expect(0).json["files"]]


@pytest.mark.parametrize(
    ("goal", "path"),
    [
        ("Rendering of PDF pages is slow", "shop/invoices.py"),
        ("number each invoice", "shop/invoices.py"),
        ("apply_discount gives a negative total", "shop/cart.py"),
        ("log each discount of the cart in shop/tax.py", "shop/tax.py"),
        ("исправить отправку письма", "shop/mail.py"),
        ("修复库存为负的问题", "shop/stock.py"),
        ("mend a typo in the readme", "README.md"),
    ],
)
def test_what_comes_first(dwch_project, goal, path):
    assert best(dwch_project(SHOP), goal)[0] == path


@pytest.mark.parametrize("goal", ["fix(tax): apply no discount", "tax: apply no discount", "[tax] apply no discount"])
def test_the_scope_of_a_subject(goal):
    assert Goal(goal).scope == "tax"


def test_a_commits_kind_and_its_references_are_not_terms():
    assert Goal("docs(cart): totals, closes #12").plain_terms == Goal("cart totals").plain_terms


def test_a_changelog_wins_neither_by_being_busy_nor_by_a_plain_word(dwch_project):
    project = dwch_project(SHOP)
    for number in range(1, 6):
        project.write({"HISTORY.md": "Keep the history of a discount.\n" * number})
        project.commit("Keep the history of a discount")
    assert best(project, "keep the history of a discount")[0] in ("shop/cart.py", "shop/checkout.py")
    assert best(project, "shorten HISTORY")[0] == "HISTORY.md"


def test_a_goal_finds_code_outside_the_maps_root(dwch_project):
    assert best(dwch_project(SHOP | {"src/native.c": "int fast(void);\n"}), "render a page")[0] == "shop/invoices.py"


def test_a_test_knows_words_that_the_code_lacks(dwch_project):
    assert set(best(dwch_project(SHOP), "books should be exempt")[:2]) == {"shop/tax.py", "tests/test_tax.py"}


def test_history_knows_words_that_the_code_lacks(dwch_project):
    project = dwch_project(SHOP)
    for path, subject in [
        ("shop/tax.py", "Follow the Belgian rules"),
        ("shop/mail.py", "Tidy"),
        ("shop/cart.py", "Tidy"),
    ]:
        project.write({path: SHOP[path] + "\n"})
        project.commit(subject)
    assert best(project, "Belgian rules")[0] == "shop/tax.py"


@pytest.mark.parametrize(
    "forms", ["parse parser parses parsing", "validate validation validators", "query queries", "cookie cookies"]
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({words.stem(word) for word in forms.split()}) == 1


def test_spellings_of_a_name_share_their_terms():
    assert words.terms("HTTPServerError") == words.terms("http_server_error")


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("a.py lib/latest.go src/Contest.java pkg/testing/kit.py", Role.SOURCE),
        ("tests/a.py a_test.go web/a.spec.ts src/CartTest.java conftest.py test.js index.test-d.ts", Role.TEST),
        ("examples/a.py docs/conf.py packages/a/examples/b.js", Role.AUXILIARY),
        ("lib/vendor/a.js third_party/zlib/a.c pip/_vendor/a.py", Role.VENDORED),
    ],
)
def test_roles(paths, expected):
    assert {role_of(path, b"", ()) for path in paths.split()} == {expected}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/ci/work/shop/cart.py", line 12, in total', [("shop/cart.py", 12)]),
        (r"C:\work\shop\cart.py:7: AssertionError", [("shop/cart.py", 7)]),
        ("at run (./my app.js:3:9)", [("my app.js", 3)]),
        ("修改shop/cart.py中的错误", [("shop/cart.py", 0)]),
        ("see cart.py.", [("cart.py", 0)]),
        ("shop.cart.Cart is slow", [("shop/cart.py", 0)]),
        ("/venv/lib/site-packages/shop/cart.py:1", [("shop/cart.py", 1)]),
        ("/venv/lib/site-packages/other/cart.py:1 /usr/lib/python3.12/cart.py", []),
        ("mycart.py cart.pyc, then build it", []),
    ],
)
def test_paths_in_a_text(dwch_project, text, expected):
    project = dwch_project({"shop/cart.py": "", "cart.py": "", "my app.js": "", "build": "#!/bin/sh\n"}, git=False)
    assert [(each.path, each.line) for each in mentions.paths(indexing.build(project.harness()), text)] == expected


def test_a_stored_whole_index_gives_what_a_fresh_one_would(dwch_project, monkeypatch):
    files = {"a.py": "def one(): ...\n", "b.py": "def two(): ...\n", "c.py": "", "blob": b"\0", "x.min.js": "x"}
    project = dwch_project(files)
    monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1000)

    def in_a_new_process():
        indexing._latest.clear()
        index = indexing.build(project.harness(), judge_all=False)
        return {path: document.packed for path, document in index.documents.items()}, index.skipped

    with monkeypatch.context() as large:
        large.setattr(indexing, "_MOST_SINGLE_LOADS", 0)
        first = in_a_new_process()
    assert len(indexing._Store(project.harness()).load_whole()) == len(files)
    assert in_a_new_process() == first

    project.write({"a.py": "def another(): ...\n", ".aiignore": "b.py\n"})
    later = in_a_new_process()
    monkeypatch.setattr(indexing._Store, "load_whole", lambda _: {})
    assert later == in_a_new_process()
    assert "b.py" not in later[0] and later[0]["a.py"] != first[0]["a.py"]
