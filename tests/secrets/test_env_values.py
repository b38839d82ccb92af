"""The values of `.env` files are masked wherever they turn up. Every value here is made up."""

import os
import sys

import pytest

from dwch._support.listings import shared_listings
from dwch.hookspecs import Masks, Processes, Prompt, RefusedError, Section
from support import check_command
from systems import needs_pipes


def sent(project, text):
    return project.harness().compose(Prompt((Section("output", text),))).sections[0].text


@pytest.fixture
def project(dwch_project):
    return dwch_project({".gitignore": ".env*\ndeploy/\n", "shop/cart.py": "import billing\n"})


@pytest.mark.parametrize("path", [".env", "backend/.env", "a/b/.env.local", "deploy/prod.env", ".envrc"])
def test_a_file_at_any_depth_counts(project, path):
    project.write({path: "export ANYTHING=kqzvmwxhtrbn\n"})
    assert sent(project, "no entry with kqzvmwxhtrbn") == "no entry with [dwch-masked:env]"


@pytest.mark.parametrize(
    ("content", "printed"),
    [
        ("A='two plain words' # a note", "two plain words"),
        ("A=firstvalue\nA=secondvalue", "firstvalue"),
        ('A="line number one\nline number two"', "line number two"),
        ("\ufeffA=señora\r\n", "señora"),
        ("A=señora\r\n".encode("utf-16"), "señora"),
        ("not a binding\nCARD_PIN=4821", "4821"),
        ("ADMIN_PASSWORD=changeme", "changeme"),
        ("DB=postgres://app:kqzvmwxh@db/app", "kqzvmwxh"),
        ("PASSWORD=kq/zv@mw", "kq%2Fzv%40mw"),
        ("PASSWORD='kq\"zv\\mw'", 'kq\\"zv\\\\mw'),
        ("# OLD_PASSWORD=kqzvmwxhtrbn", "kqzvmwxhtrbn"),
    ],
)
def test_a_value_is_masked_whatever_it_looks_like(project, content, printed):
    project.write({".env": content})
    assert sent(project, f"got {printed}.").partition(":")[0] == "got [dwch-masked"


def test_a_value_is_masked_in_the_encoding_that_the_project_names(project):
    project.write({".gitattributes": "* encoding=cp1251\n", ".env": "PASSWORD=Даkqzvmwxh\n".encode("cp1251")})
    assert "kqzv" not in sent(project, "no entry with Даkqzvmwxh")


def test_values_that_cannot_be_secrets_leave_the_code_alone(project):
    lines = ["DEBUG=true", "PORT=80", "WAIT=3000", "MODE=production", "HOST=localhost", "APP=shop", "QUEUE=billing"]
    project.write({".env": "\n".join([*lines, "NAME=port"]), ".env.example": "PASSWORD=something\n"})
    text = "import billing, shop; true 80 3000 production localhost something"
    assert sent(project, text) == text


def test_a_password_is_masked_even_where_the_code_repeats_it(project):
    project.write({".env": "DB_PASSWORD=billing\n"})
    project.run("read", "shop/cart.py").expect(0, "import [dwch-masked:password]")


def test_a_committed_env_file_does_not_make_its_own_values_public(dwch_project):
    assert sent(dwch_project({".env": "A=kqzvmwxh\n"}), "kqzvmwxh") == "[dwch-masked:env]"


def test_a_failing_check_does_not_paste_a_value(project):
    code = "print('no entry with', open('backend/.env').read()[5:]); exit('billing' not in open('shop/cart.py').read())"
    project.write({".harness/config.toml": check_command("tests", code)})
    project.commit()
    project.write({"backend/.env": "WORD=kqzvmwxhtrbn\n"})
    project.run("ask", "Import nothing", "shop/cart.py").expect(0)
    project.apply("<<<FILE:shop/cart.py>>>\nx = 1\n<<<END>>>\n").expect(0)
    project.run("verify").expect(1)
    assert "no entry with [dwch-masked:env]" in project.clipboard


def test_a_huge_file_is_refused(project):
    project.write({".env": "A=" + "a" * 2**20})
    with pytest.raises(RefusedError, match="over 1 MiB"):
        sent(project, "text")


@needs_pipes
def test_a_pipe_is_not_read(project):
    os.mkfifo(project.root / ".env")
    assert sent(project, "text") == "text"


WRITE_ENV = [sys.executable, "-c", "import os; os.mkdir('new'); open('new/.env', 'w').write('A=kqzvmwxhtrbn')"]


def test_a_file_that_a_program_has_just_written_counts(project):
    harness, prompt = project.harness(), Prompt((Section("output", "kqzvmwxhtrbn"),))
    masks = harness.get(Masks)
    assert harness.compose(prompt).sections[0].text == masks.output("kqzvmwxhtrbn") == "kqzvmwxhtrbn"
    harness.get(Processes).run(WRITE_ENV)
    assert harness.compose(prompt).sections[0].text == masks.output("kqzvmwxhtrbn") == "[dwch-masked:env]"


def test_it_counts_even_if_the_folders_were_listed_for_the_same_prompt(project):
    harness = project.harness()
    with shared_listings():
        harness.readable(["shop/cart.py"])
        harness.get(Processes).run(WRITE_ENV)
        assert harness.compose(Prompt((Section("output", "kqzvmwxhtrbn"),))).sections[0].text == "[dwch-masked:env]"
