import pytest

from dwch.builtin_plugins.replies.guards import content_loss
from dwch.hookspecs import Question, Refusal
from support import block, edit, file

OLD = "start()\nload(path)\nparse(text)\ncheck(tree)\n"

PLACEHOLDERS = """\
# ... rest of the code unchanged ...
# rest unchanged
# (previous methods omitted for brevity)
# f1 to f39 unchanged
# el resto del código sin cambios
# остальной код без изменений
# باقي الكود كما هو
# xyzzy plugh
#其余代码保持不变
// 以下は変更なし
// Other methods remain unchanged...
/* der Rest bleibt gleich */
function f() { /* inchangé */ }
pass  # resto da implementação
{/* 나머지는 동일 */}
<!-- menu as it was -->
<nav><!-- wie bisher --></nav>
{# zoals eerder #}
{{! come prima }}
<%-- som förut --%>
@* jak wcześniej *@
-- geri kalanı aynı
; loput ennallaan
% la suite est identique
(* comme avant *)
{- sama seperti sebelumnya -}
REM zbytek beze změny
' el código de antes
.. как было
\"\"\"Resto de la clase.\"\"\"
...
…
⋮
[...]
# ...
... el resto ...
... (unchanged)
*(le reste est inchangé)*
[Rest des Dokuments bleibt gleich]
（以下同上）
items = [...]
function f() { ... }
<ul>...</ul>"""

ORDINARY = """\
...rest,
...this.#options?.rest,
...     def method(self, value):
const { a, ...rest } = props;
print("# ... rest of the code unchanged ...")
url = "http://a/#rest unchanged"
#include <rest.h>
#[derive(Debug)]
[rest, other]
(rest of code)(x)
<rest of="code">
--force
x = y  # remaining bytes"""

CLASS = "class Cart:\n" + "".join(f"    def f{n}(self):\n        return load({n})\n\n" for n in range(6))
NEW = "".join(f"x{n} = {n}\n" for n in range(9))


def placeholders(resolved):
    assert not resolved.faults
    return list(content_loss.judge_placeholders(resolved.harness, resolved.change))


def verdicts(resolved):
    return [verdict.reason for verdict in placeholders(resolved)]


@pytest.mark.parametrize("line", PLACEHOLDERS.split("\n"))
def test_a_placeholder_for_removed_code_is_refused(resolve, line):
    for reply in (file("a.txt", f"begin()\n{line}\n"), edit("a.txt", OLD, f"start()\n{line}\n")):
        assert line.strip() in verdicts(resolve(reply, {"a.txt": OLD}))[0]


@pytest.mark.parametrize("line", ORDINARY.split("\n"))
def test_code_that_only_resembles_a_comment_passes(resolve, line):
    assert not verdicts(resolve(file("a.rs", f"begin()\n{line}\n"), {"a.rs": OLD}))


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        (OLD, f"{OLD}# ... existing code ...\n", False),
        (OLD, OLD.replace("path", "path, mode") + "# ... existing code ...\n", False),
        (f"{OLD}# ... existing code ...\n", "  # ... existing code ...\n", False),
        (f"{OLD}# ... existing code ...\n", "# ... existing code ...\n" * 2, True),
        (f"{OLD}f(1)  # rest unchanged\n", "f(2)  # rest unchanged\n", False),
        (OLD, "# ... existing code ...\n" + NEW, True),
        (OLD, 'BAD = """\n# ... existing code ...\n"""\na = 1\nb = 2\n', False),
        (OLD, "# Existing tests\n" + NEW, False),
        (OLD, "start()\n# existing code\ncheck(tree)\n" + NEW, True),
        (OLD, "start()\n/*\n  rest of the code unchanged\n*/\n", True),
        ("f()\n", "# unchanged\n", True),
        ("f()\n", "pass  # unchanged\n", True),
        ("f()\n", "return x  # unchanged\n", False),
        (OLD, "start()\n# load(path)\n# parse(text)\ncheck(tree)\n", False),
        (OLD, "start()\n# One call does both.\nread(name)\ncheck(tree)\n", False),
        (OLD, "start()\n# The caller has loaded it\n# by this time.\nparse(text)\ncheck(tree)\n", False),
        (OLD, "start()\ncheck(tree)\n", False),
        ("load()\n# we must test it\ncheck()\n", "# Validate first.\ncheck()\n", False),
        (f"{OLD}# we must test it\nend()\n", "# igual que antes\nend()\n", True),
        (OLD, "class P:\n    def f(self): ...\n\n    def g(self):\n        ...\n", False),
        ("def f(a):\n    b = a + 1\n    return b\n", "def f(a):\n    ...\n", True),
        ("def f(a):\n    b = a + 1\n    return b\n", "def f(a, c):\n    # igual\n    pass\n", True),
        ("def f(a):\n    b = a + 1\n    return b\n", 'def f(a):\n    """Sin cambios."""\n', True),
        (CLASS, "class Cart:\n    # métodos de antes\n    def size(self):\n        pass\n", True),
        (CLASS, "class Cart:\n    def f5(self):\n        return load(5)\n    # los demás\n", True),
        ("def f():\n    return 1\nf()\n", f"# como antes\n{NEW}f()\n", True),
        ("import json\njson.load(f)\n", f"# json como antes\n{NEW}json.load(f)\n", True),
        ("import json\njson.load(f)\n", f"# Faster json\nimport ujson as json\n{NEW}json.load(f)\n", False),
        ("import os\nf()\n", "# import os  # no longer needed\nf()\n", False),
        ("# a licence\n# of many\n# long and\n# dull lines\nf()\n", "# Lizenz wie zuvor\n\nf()\n", True),
        ("f()\n", "# Keep existing attributes\nnew.update(old)\n", False),
        ("f()\ng()\n", "# no changes needed\nreturn x\n", False),
    ],
)
def test_it_must_be_new_and_stand_for_a_loss(resolve, old, new, refused):
    found = placeholders(resolve(file("a.py", new), {"a.py": old}))
    assert any(isinstance(each, Refusal) for each in found) == refused


@pytest.mark.parametrize(
    ("path", "line"), [("a.vim", '" wie zuvor'), ("a.f90", "! come prima"), ("a.tex", "%igual"), ("a.c", " * igual")]
)
def test_a_comment_that_only_one_language_has(resolve, path, line):
    assert verdicts(resolve(file(path, f"start()\n{line}\n"), {path: OLD}))


def test_one_line_of_a_page_is_a_loss(resolve):
    page = '<body>\n<nav><a href="/">Home</a></nav>\n<main>\n<h1>Old</h1>\n</main>\n</body>\n'
    new = "<body>\n<!-- menu as it was -->\n<main>\n<h1>New</h1>\n</main>\n</body>\n"
    assert "a line" in verdicts(resolve(file("a.html", new), {"a.html": page}))[0]


def test_code_may_move_to_another_file_but_not_vanish_on_the_way(resolve):
    moved = file("a.py", "# It is in cart.py now.\n") + file("cart.py", CLASS)
    assert not verdicts(resolve(moved, {"a.py": CLASS}))
    hollow = CLASS.replace("return load(3)", "pass  # wie zuvor")
    lossy = block("DELETE:a.py") + file("cart.py", hollow)
    assert "wie zuvor" in verdicts(resolve(lossy, {"a.py": CLASS}))[0]


def test_a_markdown_heading_is_no_comment(resolve):
    assert not verdicts(resolve(file("a.md", "# Overview\n"), {"a.md": OLD}))


@pytest.mark.parametrize(
    "body",
    [
        "<<<FIND>>>\nstart()\n<<<REPLACE>>>\nbegin()\n",
        "<<<<<<< SEARCH\nstart()\n=======\nbegin()\n>>>>>>> REPLACE\n",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-start()\n+begin()\n",
    ],
)
def test_an_edit_sent_as_a_file_is_refused(resolve, body):
    (refusal,) = content_loss.judge_edit_as_file(resolve(file("a.py", body), {"a.py": OLD}).change)
    assert "send it as EDIT" in refusal.reason


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.js", "f(() => {\n  start();\n  load();\n});\n", "f(() => {\n  // existing code\n  finish();\n});\n"),
        ("a.py", "def f():\n    start()\n    load()\n", "def f():\n    # 原有逻辑\n    finish()\n"),
        ("a.json", '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n', '{\n  "a": 1,\n  "_comment": "resto igual"\n}\n'),
        ("a.json", '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n', '{\n  "a": 1,\n  "...": "..."\n}\n'),
        ("a.py", "a = 1\n\ndef f():\n    return 1\n", "a = 1\n\n<rest of the file>\n"),
    ],
)
def test_a_placeholder_that_has_the_shape_of_content_is_refused(resolve, path, old, new):
    (refusal,) = placeholders(resolve(file(path, new), {path: old}))
    assert "placeholder" in refusal.reason


@pytest.mark.parametrize(
    ("new", "asked"),
    [
        ("start()\n# el resto sin cambios\nfinish(tree)\n", True),
        ("start()\n# 其余照旧\ncheck(tree, strict)\n", True),
        ("start()\n# as it was\n# Strict mode finds more.\ncheck(tree, strict)\n", True),
        ("start()\n# Strict mode parses.\ncheck(tree, strict, mode)\n", False),
        ("start()\n# Load and parse, then check.\ncheck(tree, strict)\n", True),
        ("start()\nload(path)\n# 改用流式读取\nstream(name)\ncheck(tree)\n", False),
        (OLD.replace("check(tree)", "# 更严格\ncheck(tree, strict)"), False),
    ],
)
def test_a_comment_that_describes_nothing_at_a_small_loss_is_a_question(resolve, new, asked):
    found = placeholders(resolve(file("a.py", new), {"a.py": OLD}))
    assert [type(each) for each in found] == [Question] * asked


TEST = "def test_a():\n    start()\n    load(path)\n    check(tree)\n"
LONG = "# The wait is bounded by the limit of each attempt, so this ends within a reasonable time\n"
WRAPPED = "# Since the parser has become strict, nobody has to look at\n# what comes out.\n"


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        (TEST, "def test_a():\n    start()\n    # 其余照旧\n" + TEST.replace("_a", "_b"), True),
        (f"{TEST}    # old remark\nend()\n", f"{TEST}    # 另一条说明\nend()\n", False),
        (OLD, OLD.replace("parse(text)\n", f"# On all platforms.\n{NEW}"), False),
        (OLD + NEW, f"start()\n# 其余照旧\ncheck(tree)\n{NEW}load(path)\nparse(text)\n", True),
        ("if ready:\n    load(path)\n", "# 其余照旧\n    read(path, mode)\n    stop()\n", True),
        (OLD, "start()\n# 其余照旧\nopen(door)\nring(bell)\ncheck(tree)\n", True),
        (OLD, "start()\n# 改用流式读取\nopen(door, bell, path)\nring(bell, door, text)\ncheck(tree)\n", True),
        (OLD, 'start()\n# the rest as it was\nwarn("the end")\ncheck(tree)\n', True),
        (CLASS * 2, "class Cart:\n    # Methods of the cart\n    # as they were.\n    cart = None\n", True),
        (OLD, OLD.replace("parse(text)\n", LONG), True),
        (OLD, OLD.replace("parse(text)\nc", WRAPPED + "strict = c"), False),
        (TEST, "# Kept for old callers.\ndef test_a(mode):\n    start(mode)\n", True),
        (TEST, "# Kept for old callers.\n" + TEST.replace("a()", "a(mode)"), False),
        (f's = """\n{OLD}"""\n', 's = """\nstart()\n## Next steps\n\nRing the bell.\n"""\n', False),
        (OLD, "start()\n# Quicker this way.\nopen(door, bell, path)\nring(bell, door)\ncheck(tree)\n", True),
        (OLD, "start()\n# The bell is quicker.\nopen(door, bell, path)\nring(bell, door)\ncheck(tree)\n", False),
        (TEST, TEST.replace("check(tree)", "# Nobody has to look at\n    # what comes out."), True),
    ],
)
def test_the_structure_around_a_comment_decides_a_doubtful_case(resolve, old, new, asked):
    found = placeholders(resolve(file("a.py", new), {"a.py": old}))
    assert [type(each) for each in found] == [Question] * asked


def test_a_possible_placeholder_lands_only_with_approval(asked):
    project, new = asked({"a.py": OLD}), "start()\n# el resto sin cambios\nfinish(tree)\n"
    project.apply(file("a.py", new)).expect(1, "not approved", "el resto sin cambios")
    assert project.read("a.py") == OLD
    project.apply(file("a.py", new), answers=["y"]).expect(0)
    assert project.read("a.py") == new


ORDER = "def place(order):\n    stock = look_up(order)\n    reserve(stock)\n    charge(order.customer)\n    return 1\n"
POINTS = "    points = rate(order)\n    grant(points)\n    count(points)\n    return 1\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ORDER, f"def place(order):\n    # el resto sin cambios\n{POINTS}"),
        (ORDER, f"def place(order):\n    # 前面的处理与之前相同\n{POINTS}"),
        ("add(router, users)\nadd(router, carts)\n", "# 既存のルート\nadd(router, health)\n"),
        (OLD, "start()\n# ----\n# wie bisher\n# ----\ncheck(tree)\n"),
    ],
)
def test_a_placeholder_is_stopped_though_a_few_names_or_marks_stand_near_it(resolve, old, new):
    assert placeholders(resolve(file("a.py", new), {"a.py": old}))


def case(name, value):
    return f"it('{name}', () => {{\n  var app = create({value});\n  request(app)\n  .get('/')\n  .expect(200);\n}});\n"


SEND = "def send(kind):\n    begin()\n{}    end()\n"
IMAGE = "    image = fetch(url, stream=True)\n    upload(image, retries=3)\n"
VIDEO = IMAGE.replace("image", "video").replace("3", "5")
HELLO = "def hello():\n    warm_up()\n    connect()\n    answer()\n"
TWIN = HELLO.replace("hello", "echo")
PAGE = "def page(response):\n    html = response.text\n    return clean(html)\n"
CHECKS = "    kind = response.kind\n    if binary(kind, response.text):\n        return download(response)\n"
LOOP = "def run(jobs):\n    for job in jobs:\n        start(job)\n"
NOTE = "    # Doubao\n    door = ring(bell)\n    knock(door)\n    wait()\n"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.js", case("a", 1) + case("b", 2) + case("c", 3), "// 其余照旧\n" + case("d", 4)),
        ("a.py", SEND.format(IMAGE), SEND.format("    # el resto sin cambios\n" + VIDEO)),
        ("a.py", SEND.format(IMAGE), SEND.format("    # upload: wie bisher\n" + VIDEO)),
        ("a.py", SEND.format(IMAGE), SEND.format("    # the rest as it was\n    warn('the end')\n    the(1)\n")),
        ("a.py", SEND.format(IMAGE), SEND.format("    # wie bisher\n" + NOTE)),
        ("a.py", SEND.format(IMAGE), SEND.format(NEW.replace("x", "    x") + "    # wie bisher\n")),
        ("a.py", HELLO, "def hello():\n    # wie bisher\n    answer()\n" + TWIN),
        ("a.py", PAGE, f"def page(response):\n{CHECKS}    # wie bisher\n    return clean(html)\n"),
        ("a.py", LOOP, "def run(jobs):\n    job = jobs[0]\n    # wie bisher\n        log(job)\n        start(job)\n"),
    ],
    ids=[
        "new code repeats most lines",
        "new code resembles the old",
        "it names the old code",
        "it shares only 'the'",
        "above a real comment",
        "below much new code",
        "a new function has the same lines",
        "a variable is still read",
        "a block has lost its head",
    ],
)
def test_new_code_near_a_placeholder_does_not_hide_it(resolve, path, old, new):
    assert placeholders(resolve(file(path, new), {path: old}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SEND.format(IMAGE), SEND.format("    # A video needs more tries.\n" + VIDEO)),
        (SEND.format("    # 上传图片文件\n" + IMAGE), SEND.format("    # 改为上传视频\n" + VIDEO)),
        (SEND.format("    # Загрузить картинку\n" + IMAGE), SEND.format("    # Загрузить видео\n" + VIDEO)),
        (HELLO, HELLO.replace("    connect", "    # wie bisher\n    connect") + TWIN),
        (
            SEND.format("    with lock:\n        close()\n"),
            SEND.format("    if ready:\n        close()  # type: ignore\n"),
        ),
        (CLASS + "end()\n", "end()\n# Reference:\n# https://example.org/carts\n"),
    ],
    ids=["tells of new code", "reworded in Chinese", "reworded in Russian", "no loss", "behind a call", "an address"],
)
def test_a_real_comment_at_a_change_passes(resolve, old, new):
    assert not placeholders(resolve(file("a.py", new), {"a.py": old}))


@pytest.mark.parametrize(
    ("parameters", "use", "asked"),
    [
        ("row", "show(size)", True),
        ("row", "show(f'{size}')", True),
        ("row", "show('size', row.size)", False),
        ("row, size", "show(size)", False),
        ("\n    row,\n    size,\n", "show(size)", False),
    ],
)
def test_a_variable_is_missed_only_if_code_reads_it_and_no_parameter_gives_it(resolve, parameters, use, asked):
    text = f"def draw({parameters}):\n    {{}}row.pop(width, height)\n    ".format
    old, new = text("size = ") + f"{use}\n", text("# Nobody wants it.\n    ") + f"{use}\n"
    assert bool(placeholders(resolve(file("a.py", new), {"a.py": old}))) == asked


@pytest.mark.parametrize(("comment", "asked"), [("# 已移到 checks.py", False), ("# 其余照旧", True)])
def test_a_comment_for_lines_that_another_file_gains_must_name_that_file(resolve, comment, asked):
    reply = file("a.py", SEND.format(f"    {comment}\n")) + file("checks.py", f"def more():\n{IMAGE}")
    assert [type(each) for each in placeholders(resolve(reply, {"a.py": SEND.format(IMAGE)}))] == [Question] * asked


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.rs", "fn new(a) {\nopen(a)\n}\n", "/// Builds it.\n///\n/// It is final.\nfn new(b) {\nstart(b)\n}\n"),
        ("a.rst", ">>> f(\n    g(1),\n    h(2))\n", ">>> f(\n...     g(1),\n...     h(2))\n"),
        ("a.rst", ">>> keys\n[u'a', u'b']\n>>> u'c'\nu'd'\n", ">>> keys\n['a', 'b']\n>>> 'c'\n'd'\n"),
        ("a.md", "旧的说明\n\n价格\n", "请看[模型](#模型)\n"),
    ],
    ids=["empty comment line", "doctest", "list of strings", "link"],
)
def test_what_only_looks_like_a_placeholder_passes(resolve, path, old, new):
    assert not placeholders(resolve(file(path, new), {path: old}))


@pytest.mark.parametrize("path", ["a.Rmd", "a.qmd"])
def test_a_comment_in_a_notebook_is_no_heading(resolve, path):
    old, new = f"```{{r}}\n{OLD}```\n", "```{r}\nstart()\n# rest unchanged\n```\n"
    assert "rest unchanged" in verdicts(resolve(file(path, new), {path: old}))[0]


@pytest.mark.parametrize("loses", [True, False])
@pytest.mark.parametrize(
    ("comment", "tells"),
    [
        ("total: unchanged", True),
        ("total: el resto sin cambios", True),
        ("total 其余逻辑同前", True),
        ("total: keep the original order", False),
        ("total 重试策略", False),
        ("total: with the other prices", False),
        ("total: of the same order", False),
    ],
)
def test_a_comment_that_says_so_is_a_question_wherever_the_loss_is(resolve, comment, tells, loses):
    kept = "def ship(order):\n    send(order)\n"
    old = f"def pay(order):\n    charge(order)\n{kept}    notify(buyer)\n"
    new = f"def pay(order):\n    # {comment}\n    total = sum(prices)\n    charge(order)\n{kept}"
    resolved = resolve(file("a.py", new if loses else f"{new}    notify(buyer)\n"), {"a.py": old})
    assert list(map(type, placeholders(resolved))) == ([Question] if tells and loses else [])


@pytest.mark.parametrize(("looping", "kind"), [(False, Question), (True, Refusal)])
def test_yes_in_a_loop_approves_no_possible_placeholder(resolve, looping, kind):
    new = "start()\n# checked: der Rest bleibt gleich\nchecked = check(tree, parse(text))\n"
    resolved = resolve(file("a.py", new), {"a.py": OLD})
    found = content_loss.judge_placeholders(resolved.harness.derive(yes=True, looping=looping), resolved.change)
    assert list(map(type, found)) == [kind]


STEPS = "".join(f"Step {n}: turn the knob number {n}.\n" for n in range(8))
PORT = "You must set it.\nNothing starts without it.\nAsk an admin for a free one.\n"
GUIDE = f"# Tool\n\n{NEW * 3}\n## Use\n\n{{}}".format
NAV = f"<body>\n{NEW}<nav>\n{{}}</nav>\n".format
PACKAGE = '{{\n "name": "x",\n "scripts": {}\n}}\n'.format


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", GUIDE(STEPS), GUIDE("*The rest of the document is unchanged.*\n")),
        ("a.md", GUIDE(STEPS), GUIDE("Same as before.\n")),
        ("a.md", GUIDE(STEPS), GUIDE("以下内容保持不变。\n")),
        ("a.md", GUIDE(STEPS), GUIDE("## Rest of the file unchanged\n")),
        ("a.html", NAV(STEPS), NAV("existing links here\n")),
        ("a.tsx", NAV(STEPS), NAV("<p>existing links here</p>\n")),
        ("a.json", PACKAGE('{\n  "a": "b",\n  "c": "d",\n  "e": "f"\n }'), PACKAGE('"unchanged"')),
    ],
)
def test_a_placeholder_that_is_plain_text_is_refused(resolve, path, old, new):
    assert list(map(type, placeholders(resolve(file(path, new), {path: old})))) == [Refusal]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", GUIDE(STEPS), GUIDE(STEPS + "The default is unchanged.\n")),
        ("a.md", GUIDE("The port is omitted.\n"), GUIDE("The host is omitted.\n")),
        ("a.md", GUIDE(PORT), GUIDE("If `PORT` is omitted, the server uses 8000.\n")),
        ("a.md", GUIDE(PORT), GUIDE("省略 `PORT` 时默认使用 8000。\n")),
        ("a.py", f"def f():\n{IMAGE}", "def f():\n    return unchanged\n"),
    ],
)
def test_the_same_words_pass_if_they_stand_for_nothing(resolve, path, old, new):
    assert not placeholders(resolve(file(path, new), {path: old}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, "Der Rest der Datei bleibt unverändert.\n"),
        (STEPS, "Chapters 3 to 9 are unchanged.\n"),
        ("Get Python.\nRun pip.\nStart it.\n", "Installation steps omitted for brevity\n"),
    ],
)
def test_plain_text_with_words_of_its_own_is_at_most_a_question(resolve, old, new):
    assert list(map(type, placeholders(resolve(file("a.md", GUIDE(new)), {"a.md": GUIDE(old)})))) == [Question]


QUERY = 'SQL = "SELECT name, phone FROM orders WHERE paid GROUP BY name, phone"\n'


@pytest.mark.parametrize(
    ("old", "new", "is_doubted"),
    [
        (QUERY, 'SQL = "SELECT name, phone FROM orders ..."\n', True),
        (
            'S = "你是一个数据分析师。请先读表，再回答问题，并给出依据。"\n',
            'S = "你是一个数据分析师。……（保持不变）"\n',
            True,
        ),
        (QUERY, 'SQL = "SELECT name, phone FROM orders"\n', False),
        ('label = "Loading the orders"\n', 'label = "Loading the orders..."\n', False),
        ("def f(rows: tuple[int, int, int, int, int, int]):\n", "def f(rows: tuple[int, ...]):\n", False),
        ("const all = merge(first, second, third, fourth);\n", "const all = merge(...parts);\n", False),
    ],
)
def test_an_ellipsis_that_ends_a_long_line_early_is_a_question(resolve, old, new, is_doubted):
    verdicts = placeholders(resolve(file("a.js", f"n = 2\n{new}"), {"a.js": f"n = 1\n{old}"}))
    assert list(map(type, verdicts)) == [Question] * is_doubted
