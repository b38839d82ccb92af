"""Opt-in: the protocol, usage and truncation against `transformers serve`. `docs/models.md` says how to run it."""

import os

import pytest

from models.asking import ask, usage

URL = os.environ.get("DWCH_TEST_SERVER", "")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.skipif(not URL, reason="DWCH_TEST_SERVER does not name a running server")


def served(dwch_project, max_tokens):
    project = dwch_project({"a.py": "x = 1\n"})
    provider = f'[providers.real]\nbase_url = "{URL}"\nretries = 0\nmax_tokens = {max_tokens}\n'
    settings = f"{provider}extra_body = {{ temperature = 0 }}\n[agents]\nmax_turns = 1\n"
    (project.home / "config.toml").write_text(settings)
    project.run("model", "authorize", f"real/{MODEL}").expect(0)
    return project


def test_a_whole_reply_arrives_with_its_usage(dwch_project):
    harness = served(dwch_project, 200).harness().derive(hide=lambda record: record.name == "ticket")
    answer = ask(harness, "What is the capital of France? Answer in one word.", f"real/{MODEL}")
    assert answer.complete and answer.text.strip()
    (spent,) = usage(harness)
    assert spent["uncached"] > 10 and 0 < spent["output"] < 200


def test_a_truncated_reply_writes_nothing(dwch_project):
    project = served(dwch_project, 3)
    job = ("Explain at length what a.py does.", "--provider", "real", "--model", MODEL, "--strict")
    project.run("spawn", *job).expect(1, "cut off", "[executor-session: ")
    assert [spent["output"] for spent in usage(project.harness())] == [3]
    assert project.git("status", "--porcelain") == ""
