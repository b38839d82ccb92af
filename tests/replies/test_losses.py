import pytest

from dwch.builtin_plugins.replies import losses
from support import edit, file

OLD = "start()\nload(path)\nparse(text)\ncheck(tree)\n"

PLACEHOLDERS = """\
# ... rest of the code unchanged ...
# Rest of the file remains the same
# rest unchanged
# ... existing code ...
# existing code
# (previous methods omitted for brevity)
# Keep existing imports
# [remaining functions stay as they are]
# ... (other routes)
# Everything else is unchanged.
# f1 to f39 unchanged
# same as before
# no changes below
# ...
// ... existing methods ...
// The rest of your component goes here
// Other methods remain unchanged...
// other methods...
/* … rest of styles … */
function f() { /* ... unchanged ... */ }
pass  # rest of the implementation
 * ... existing code ...
{/* existing JSX */}
<!-- rest of the document unchanged -->
{# ... existing content ... #}
-- rest of the script unchanged
; remaining settings unchanged
% ... rest of the file
(* rest of the module as before *)
REM rest of the script unchanged
' existing code here
\"\"\"Rest of the class unchanged.\"\"\"
... rest of the file ...
... (unchanged)
[Rest of the document remains unchanged]
// 其余代码保持不变
# ... 其他方法 ...
# 省略其余部分
/* 此处省略 */
<!-- 原有内容不变 -->
# 其餘程式碼保持不變
# （以下代码同上）
// 保留原有的逻辑
# parse 函数与之前相同
// TODO: rest of the code here
// The rest of the code is the same as in the original file
// Rest of the code remains unchanged from the previous version
// previous content preserved
// Continue with the rest of the original code
// 这里是原来的代码
// 后面的代码不需要修改
// 其他函数保持不变，此处省略"""

ORDINARY = """\
...
def f(self): ...
...rest,
...     def method(self, value):
# ... with the original salt
# For k=3 they are the same
const { a, ...rest } = props;
# The rest of the string is the payload.
# Skip the header and parse the rest
# the input list stays unchanged
# Existing code paths rely on this order
# ... and then the remaining items are sorted
# Return the other settings unchanged when the key is missing
# Loading...
# TODO: handle the remaining cases
print("# ... rest of the code unchanged ...")
url = "http://a/#rest unchanged"
The rest of the file is unchanged by this option.
[rest, other]
(rest of code)(x)
<rest of="code">
x = y  # remaining bytes
// 其余情况返回空值
# 如果内容不变，则跳过写入"""


def verdicts(judge, resolved):
    assert not resolved.faults
    return [verdict.reason for verdict in judge(resolved.change)]


@pytest.mark.parametrize("line", PLACEHOLDERS.split("\n"))
def test_a_placeholder_for_removed_code_is_refused(resolve, line):
    for reply in (file("a.txt", f"begin()\n{line}\n"), edit("a.txt", OLD, f"start()\n{line}\n")):
        assert line.strip() in verdicts(losses.judge_placeholders, resolve(reply, {"a.txt": OLD}))[0]


@pytest.mark.parametrize("line", ORDINARY.split("\n"))
def test_ordinary_code_passes(resolve, line):
    assert not verdicts(losses.judge_placeholders, resolve(file("a.txt", f"begin()\n{line}\n"), {"a.txt": OLD}))


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        (OLD, f"{OLD}# ... existing code ...\n", False),
        (OLD, OLD.replace("path", "path, mode") + "# ... existing code ...\n", False),
        (f"{OLD}# ... existing code ...\n", "  # ... existing code ...\n", False),
        (f"{OLD}# ... existing code ...\n", "# ... existing code ...\n" * 2, True),
        (f"{OLD}f(1)  # rest unchanged\n", "f(2)  # rest unchanged\n", False),
        (OLD, "# ... existing code ...\n" + "".join(f"x{n} = {n}\n" for n in range(9)), True),
        (OLD, 'BAD = """\n# ... existing code ...\n"""\na = 1\nb = 2\n', False),
        (OLD, "# Existing tests\n" + "".join(f"x{n} = {n}\n" for n in range(9)), False),
        (OLD, "start()\n# existing code\ncheck(tree)\n" + "".join(f"x{n} = {n}\n" for n in range(9)), True),
        (OLD, "start()\n/*\n  rest of the code unchanged\n*/\n", True),
        ("f()\n", "# unchanged\n", True),
        ("f()\n", "pass  # unchanged\n", True),
        ("f()\n", "return x  # unchanged\n", False),
        ("f()\n", "if x:\n    return 1\n# ... other cases\nraise Bad\n", False),
        ("f()\n", "# Keep existing attributes\nnew.update(old)\n", False),
        ("f()\ng()\n", "# no changes needed\nreturn x\n", False),
    ],
)
def test_it_must_be_new_and_stand_for_a_loss(resolve, old, new, refused):
    assert bool(verdicts(losses.judge_placeholders, resolve(file("a.py", new), {"a.py": old}))) == refused


def test_a_markdown_heading_is_no_comment(resolve):
    assert not verdicts(losses.judge_placeholders, resolve(file("a.md", "# Existing code\n"), {"a.md": OLD}))


@pytest.mark.parametrize(
    "body",
    [
        "<<<FIND>>>\nstart()\n<<<REPLACE>>>\nbegin()\n",
        "<<<<<<< SEARCH\nstart()\n=======\nbegin()\n>>>>>>> REPLACE\n",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-start()\n+begin()\n",
    ],
)
def test_an_edit_sent_as_a_file_is_refused(resolve, body):
    assert "send it as EDIT" in verdicts(losses.judge_patches, resolve(file("a.py", body), {"a.py": OLD}))[0]


@pytest.mark.parametrize(("times", "left", "asked"), [(20, 2, True), (20, 15, False), (3, 0, False)])
def test_dropping_most_of_a_long_file_is_a_question(resolve, times, left, asked):
    resolved = resolve(file("a.py", OLD * left), {"a.py": OLD * times})
    assert bool(verdicts(losses.judge_shrinking, resolved)) == asked
