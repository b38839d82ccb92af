"""Keep the names of internal hosts out of prompts, and their stand-in out of your files.

Copy this to `.harness/conftest.py`, and put your own domain in `HOSTS`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from dwch.hookspecs import Change, ChangeReview, ModelGate, Refusal, Request

HOSTS = re.compile(r"\b(?:[\w-]{1,63}\.){1,8}corp\.example\b", re.IGNORECASE)
STAND_IN = "hidden-host.invalid"


def hide(request: Request) -> Request:
    sections = (replace(section, text=HOSTS.sub(STAND_IN, section.text)) for section in request.sections)
    return replace(request, sections=tuple(sections))


def keep_real_names(change: Change) -> Iterator[Refusal]:
    for file in change.files:
        if file.after and STAND_IN.encode() in file.after.content:
            yield Refusal(f"{STAND_IN} hides a real name; use EDIT, and leave its lines alone", path=file.path)


def dwch_model_gates() -> list[ModelGate]:
    return [ModelGate("internal-hosts", hide)]


def dwch_change_reviews() -> list[ChangeReview]:
    return [ChangeReview("internal-hosts", keep_real_names)]
