"""`typescript` runs the project's real compiler, and blames a task only for the errors that it added."""

import json
import shutil
from pathlib import Path

import pytest

from checks.helpers import config, judge, replied, report
from checks.runners.sample_projects import require
from dwch._support.folders import link_folder
from dwch.hookspecs import DwchError

OPTIONS = {"strict": True, "types": [], "lib": ["es5"], "skipLibCheck": True, "module": "preserve"}
ONE = "export function total(price: number) { return price }\n"
TWO = "export function total(price: number, count: number) { return price * count }\n"
USER = "import * as cart from './cart';\nexport const sum = cart.total(1);\n"
OLD = "export const name: string = 1;\n"


def tsconfig(options=(), **keys):
    return json.dumps({"compilerOptions": OPTIONS | dict(options), **keys})


@pytest.fixture
def make(dwch_project):
    def make(files=()):
        require("tsc")
        usual = {"package.json": "{}", ".gitignore": "node_modules\ndist\n", "tsconfig.json": tsconfig(include=["src"])}
        project = dwch_project(usual | {"src/cart.ts": ONE, "src/user.ts": USER} | dict(files))
        (project.root / "node_modules").mkdir()
        link_folder(project.root / "node_modules/.bin", Path(shutil.which("tsc")).parent)
        return project

    return make


def types(project, files):
    return report(judge(project, files), "typescript")


def test_a_changed_signature_reaches_the_model_and_an_old_error_does_not(make):
    project = replied(make({"src/old.ts": OLD}), {"src/cart.ts": TWO})
    project.run("verify").expect(1)
    assert "src/user.ts(2,25): error TS2554: Expected 2 arguments, but got 1." in project.clipboard
    assert "TS2322" not in project.clipboard


def test_an_old_error_that_has_moved_costs_nothing_and_one_more_of_its_kind_is_named(make):
    project = make({"src/old.ts": OLD})
    moved = types(project, {"src/old.ts": f"\n\n{OLD}"})
    assert (moved.ok, moved.caveats) == (True, ())
    more = types(project, {"src/cart.ts": ONE + OLD})
    assert (more.ok, more.caveats) == (True, ("there are other type errors of an old kind in src/cart.ts",))
    other = types(project, {"src/user.ts": f"{USER}export const on: boolean = sum;\n"})
    assert other.output == "src/user.ts(3,14): error TS2322: Type 'number' is not assignable to type 'boolean'."


def test_it_follows_the_references_of_an_empty_tsconfig_and_writes_nothing(make):
    app = tsconfig({"composite": True, "emitDeclarationOnly": True}, include=["src"])
    empty = '{"files": [], /* a comment */ "references": [{"path": "./tsconfig.app.json"}]}'
    project = make({"tsconfig.json": empty, "tsconfig.app.json": app})
    assert "TS2554" in types(project, {"src/cart.ts": TWO}).output
    assert project.git("status", "--porcelain", "--ignored").split() == ["M", "src/cart.ts", "!!", "node_modules/"]


def test_a_package_that_imports_the_changed_one_is_checked(make):
    user = USER.replace("./cart", "../core/cart")
    files = {"core/package.json": "{}", "core/cart.ts": ONE, "app/package.json": "{}", "app/user.ts": user}
    project = make(files | {"core/tsconfig.json": tsconfig(), "app/tsconfig.json": tsconfig()})
    assert types(project, {"core/cart.ts": TWO}).output.startswith("app/user.ts(2,")


def test_an_old_build_of_a_changed_package_is_a_matter_for_the_person(make):
    project = make({"core/cart.ts": ONE, "src/user.ts": USER.replace("./cart", "../dist/cart")})
    project.write({"dist/cart.d.ts": "export function total(price: number): number;\n"})
    user = project.read("src/user.ts").replace("(1)", "(1, 2)")
    found = types(project, {"core/cart.ts": TWO, "src/user.ts": user})
    assert found.ok
    assert "unless a generated file is only out of date: src/user.ts(2," in found.questions[0].reason
    project.git("checkout", ".")
    assert not types(project, {"src/user.ts": user}).ok


def test_an_old_error_that_stops_the_compiler_makes_the_pass_partial(make):
    found = types(make({"src/old.ts": "let = ;\n"}), {"src/cart.ts": TWO})
    assert found.caveats == ("an old error has kept tsc from checking the types of tsconfig.json",)


def test_a_new_dependency_that_is_not_installed_goes_to_the_person(make):
    files = {"package.json": '{"dependencies": {"zod": "4"}}', "src/cart.ts": f"import {{ z }} from 'zod';\n{ONE}"}
    with pytest.raises(DwchError, match="declares zod, which is not installed"):
        judge(make(), files)


def test_silencing_the_compiler_needs_approval(make):
    verdict = judge(make(), {"src/cart.ts": TWO, "src/user.ts": USER.replace("export", "// @ts-ignore\nexport")})
    assert report(verdict, "typescript").ok
    assert "@ts-ignore" in report(verdict, "check-edits").questions[0].reason


def test_it_stands_down_for_prose_and_where_a_command_runs_the_compiler(make):
    project = make({"package.json": '{"scripts": {"types": "tsc --noEmit"}}'})
    assert types(project, {"README.md": "Hello\n"}) is None
    project.write(config({"name": "types", "command": ["npm", "run", "types"]}))
    verdict = judge(project, {"src/cart.ts": TWO})
    assert (report(verdict, "typescript"), report(verdict, "types").ok) == (None, False)


def test_a_message_quotes_no_value_of_a_withheld_file(make):
    project = make({".gitignore": "node_modules\nlocal.ts\n"})
    project.write({"src/local.ts": "export const c = { phrase: 'purple monkey', pin: 481516 } as const;\n"})
    found = types(project, {"src/user.ts": "import { c } from './local';\nc.port;\n"})
    assert "readonly phrase: '…'; readonly pin: …;" in found.output.replace('"', "'")


def test_an_error_in_the_place_of_an_old_one_makes_the_pass_partial(make):
    found = types(make({"src/old.ts": OLD}), {"src/old.ts": "export const on: boolean = 1;\n"})
    assert found.caveats == ("there are other type errors of an old kind in src/old.ts",)
