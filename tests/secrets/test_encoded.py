"""A secret stays home if a program has encoded it, shortened it or wrapped it. Every value here is made up."""

import base64
import string
import textwrap
from random import Random

import pytest

from dwch.hookspecs import Masks

KEY = "".join(Random(1).choices(string.ascii_letters + string.digits, k=60))
PASSWORD = "kqzv-mwxh-4821"
TOKEN = "gh" + "p_" + "".join(Random(2).choices(string.ascii_letters + string.digits, k=36))
ENCODINGS = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64 twice": lambda text: base64.b64encode(base64.b64encode(text.encode())).decode(),
    "hexadecimal": lambda text: text.encode().hex(),
    "hexadecimal with 0x": lambda text: f"0x{text.encode().hex().upper()}",
    "xxd -p": lambda text: textwrap.fill(f"{'the start ' * 2}{text}".encode().hex(), 60),
}


def with_env(dwch_project, files):
    project = dwch_project({".gitignore": ".env\n", **files})
    project.write({".env": f"DB_PASSWORD={PASSWORD}\nHOOK=https://hooks.example.org/services/{KEY}\n"})
    return project


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_an_encoded_secret_is_masked_in_a_committed_file_and_in_output(dwch_project, encode):
    secrets, plain = [encode(f"ann:{PASSWORD}"), encode(TOKEN)], encode("nothing to hide here")
    text = "".join(f"data: {each}\n- next\n" for each in [*secrets, plain])
    project = with_env(dwch_project, {"deploy.yaml": text})
    project.run("ask", "Tidy", "deploy.yaml").expect(0)
    for shown in (project.clipboard, project.harness().get(Masks).output(text)):
        assert plain in shown and not any(each[-14:] in shown for each in secrets)


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        (f"got {KEY[:20]}...{KEY[-20:]}.", "got *...*."),
        (f"| {KEY[:30]} |\n| {KEY[30:]} |", "| * |\n| * |"),
        (f"{KEY[:20]}{'#' * 20}{KEY[40:]}", f"*{'#' * 20}*"),
        ("see https://hooks.example.org/services/", "see https://hooks.example.org/services/"),
    ],
    ids=["shortened", "wrapped", "the middle hidden", "a part that is no secret"],
)
def test_a_generated_part_of_a_value_is_masked(dwch_project, printed, shown):
    masks = with_env(dwch_project, {}).harness().get(Masks)
    assert masks.output(printed).replace("[dwch-masked:env]", "*") == shown
