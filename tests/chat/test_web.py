import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dwch.hookspecs import DwchError, Limits, Outcome, Prompt, Section, Turns


def test_side_chats_take_turns_and_each_gets_its_own_reply(dwch_project):
    project = dwch_project()
    root, roles = project.harness(), ["planner", "executor", "supervisor"]

    def ask(role):
        harness = root.derive(chat=root.journal.open(role, "web"), deadline=time.monotonic() + 60)
        prompt = Prompt((Section("role", f"You are the {role}."),))
        return harness.get(Turns).converse(harness.connect(), prompt, lambda answer: Outcome(answer.text), Limits())

    with ThreadPoolExecutor(len(roles)) as pool:
        jobs = [pool.submit(ask, role) for role in roles]
        while not all(job.done() for job in jobs):
            if asked := re.search(r"You are the (\w+).*(<<<REPLY:\w+>>>)", project.clipboard, re.DOTALL):
                project.clipboard = f"{asked[2]}\nI am the {asked[1]}"
            time.sleep(0.05)
    assert [job.result().text.split()[-1] for job in jobs] == roles


def test_the_deadline_ends_the_wait(dwch_project):
    harness = dwch_project().harness().derive(deadline=0)
    channel = harness.connect()
    message, _ = harness.send(Prompt((Section("note", "hello"),)), channel)
    with pytest.raises(DwchError, match="timed out"):
        channel.receive(message.chat, message.ticket)
