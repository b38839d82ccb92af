import json

import pytest

from context.shop import SHOP, SMALL_SHOP, filler, send, shown
from dwch.hookspecs import Task


def test_ask_with_no_paths_brings_the_file_and_its_test_and_says_so(dwch_project):
    project = dwch_project(SHOP)
    project.run("ask", "discounts can be negative").expect(0, "whole     shop/cart.py", "whole     tests/test_cart.py")
    assert "return round_cents(price)" in project.clipboard
    assert "return address" not in project.clipboard and "test_bounce(): ..." not in project.clipboard


def test_an_empty_project_says_so(dwch_project):
    message = send(dwch_project({}), goal="a game")
    assert "The project has no files yet." in message.text and "module_map" not in message.counts


def test_a_project_that_fits_goes_whole_with_a_complete_tree_and_no_map(dwch_project):
    files = SMALL_SHOP | {"README.md": "A shop.\n", "web/index.html": "<p>\n"}
    project = dwch_project(files | {"LICENSE": "Free.\n", "customers.csv": "name\n"})
    project.write({"diary.txt": "Never committed.\n"})
    message = send(project, goal="会话过期时间不对")
    assert sorted(shown(message)) == sorted(files)
    assert "## All files\n" in message.text and not {"module_map", "search-first"} & set(message.counts)


def test_small_source_goes_whole_beside_large_tests(dwch_project):
    message = send(dwch_project(SMALL_SHOP | {"tests/test_all.py": filler("test", 3000)}), goal="让它更快")
    assert sorted(shown(message)) == ["shop/cart.py", "shop/mail.py", "shop/money.py"]


def test_the_map_repeats_nothing_that_is_shown(dwch_project):
    text = "class Ledger:\n" + "".join(f"    def post_{n}(self):\n        return {n}\n" for n in range(9000))
    message = send(dwch_project(SHOP | {"shop/ledger.py": text}), goal="ledger: post_77() ignores a discount")
    (listed,) = (section.text for section in message.sections if section.key == "module_map")
    assert "return 77\n" in message.text and "shop/cart.py" in shown(message)
    assert "shop/ledger.py" in listed and "post_77(" not in listed and "shop/cart.py" not in listed


def test_a_given_file_brings_what_it_uses_and_nothing_unrelated(dwch_project):
    message = send(dwch_project(SHOP), goal="tidy up", paths=("shop/cart.py",))
    assert sorted(shown(message)) == ["shop/cart.py", "shop/money.py", "tests/test_cart.py"]


def test_a_goal_that_matches_nothing_gets_a_map_and_no_guesses(dwch_project):
    project = dwch_project(SHOP)
    project.run("ask", "会话过期时间不对").expect(0, "the model is asked to search first")
    assert "first find it with CALL" in project.clipboard and "def apply_discount(price)" in project.clipboard
    assert "return round_cents" not in project.clipboard and "return first" not in project.clipboard


def test_one_name_is_enough_in_a_goal_in_another_language(dwch_project):
    assert shown(send(dwch_project(SHOP), goal="apply_discount 算出的价格可能是负数"))[0] == "shop/cart.py"


@pytest.mark.parametrize("only", [False, True])
def test_a_given_file_that_is_too_large_brings_the_part_that_matters(dwch_project, only):
    message = send(dwch_project(SHOP), goal="tidy up step_1500", paths=("shop/steps.py",), only=only)
    assert "second * 1500\n" in message.text and message.tokens <= message.budget
    assert not only or set(shown(message)) == {"shop/steps.py"}


def test_only_and_dropped_files_are_respected(dwch_project):
    project = dwch_project(SHOP)
    assert shown(send(project, goal="discounts", paths=("shop/mail.py",), only=True)) == ["shop/mail.py"]
    assert "shop/cart.py" not in shown(send(project, goal="apply_discount", dropped=("shop/cart.py",)))


def test_lines_that_were_given_are_not_sent_twice(dwch_project):
    steps = "def first_step():\n" + "    walk()\n" * 80 + SHOP["shop/steps.py"]
    project = dwch_project(SHOP | {"shop/steps.py": steps})
    assert send(project, goal="mend first_step", parts=(("shop/steps.py", (1, 81)),)).text.count("walk()") == 80


@pytest.mark.parametrize(
    "brief",
    [
        {"goal": "make settle_account() idempotent"},
        {"goal": "the ledger loses cents when it settles an account"},
        {"goal": "tidy up", "failure": 'File "shop/ledger.py", line 1602, in wrapper\nZeroDivisionError'},
    ],
)
def test_of_a_large_file_the_part_that_matters(dwch_project, brief):
    ledger = filler("a", 400) + "def settle_account(n):\n    return 1 / n\n\n\n" + filler("b", 2000)
    message = send(dwch_project(SHOP | {"shop/ledger.py": ledger}), **brief)
    assert "return 1 / n" in message.text
    for part in (each for each in message.sections if each.source and "ledger" in each.source.path):
        assert part.source.lines and part.text.count("def ") == part.text.count("return ")


@pytest.mark.parametrize("budget", [2500, 5000])
def test_a_tight_budget_shrinks_the_tree_and_keeps_the_notes(dwch_project, budget):
    files = {f"pkg/area{n % 9}/part{n}.py": filler(f"step{n}", 20) for n in range(90)}
    settings = {".harness/config.toml": f"[bootstrap]\nmax_tokens = {budget}\n", ".harness/notes.md": "Use tabs.\n"}
    message = send(dwch_project(SHOP | files | settings), goal="discounts can be negative")
    texts = {section.key: section.text for section in message.sections}
    assert message.tokens <= budget
    assert "cart.py" in texts["tree"] and "All files" not in texts["tree"]
    assert "Use tabs." in message.text and "shop/cart.py" in shown(message)


def test_settings_turn_the_map_and_the_guesses_off(dwch_project):
    config = "[bootstrap]\ninclude_module_map = false\nchosen_files = 0\n"
    message = send(dwch_project(SHOP | {".harness/config.toml": config}), goal="discounts, as in shop/mail.py")
    assert not {"module_map", "tree"} & set(message.counts)
    assert shown(message) == ["shop/mail.py"]


def test_a_continuing_chat_is_not_sent_the_map_again(dwch_project):
    project = dwch_project(SHOP)
    send(project, goal="discounts")
    project.write({"shop/cart.py": SHOP["shop/cart.py"] + "def added(): ...\n"})
    message = send(project, new_chat=False, goal="discounts", said="send it to their address too")
    assert not {"module_map", "tree"} & set(message.counts)
    assert sorted(shown(message)) == ["shop/cart.py", "shop/mail.py"]


def test_the_next_planned_task_in_a_chat_gets_its_own_files_alone(dwch_project):
    project = dwch_project(SHOP)
    send(project, goal="mail")
    task = {"task": Task(id="t", title="discounts", files=("shop/cart.py",)), "paths": ("shop/cart.py",)}
    assert shown(send(project, new_chat=False, **task)) == ["shop/cart.py"]
    assert "tests/test_cart.py" in shown(send(project, **task))


def test_a_private_file_is_not_chosen_even_by_name(dwch_project):
    project = dwch_project(SHOP | {".harness/config.toml": '[safe]\nprivate_paths = ["shop/money.py"]\n'})
    assert "amount" not in send(project, goal="mend round_cents in shop/money.py").text


@pytest.mark.parametrize("plugin", ["outlines", "cache", "excerpts", "map"])
def test_ask_works_without(dwch_project, plugin):
    project = dwch_project(SHOP)
    project.run("-p", f"no:{plugin}", "ask", "discounts").expect(0)
    assert "cart.py" in project.clipboard


def test_a_notebook_with_large_outputs_is_chosen_by_its_cells(dwch_project):
    cell = {"cell_type": "code", "metadata": {}, "source": "churn = lost / total\n", "outputs": [{"text": "x" * 2**20}]}
    project = dwch_project(SHOP | {"report.ipynb": json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})})
    assert "churn = lost / total" in send(project, goal="the churn is wrong").text


def test_a_later_goal_in_a_chat_gets_half_of_the_budget(dwch_project):
    project = dwch_project(SHOP)
    send(project, goal="discounts")
    later = send(project, new_chat=False, goal="add the first to the second")
    assert "shop/steps.py" in shown(later) and later.tokens < 0.55 * later.budget
