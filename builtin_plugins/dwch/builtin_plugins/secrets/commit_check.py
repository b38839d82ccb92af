"""A committed line is public, so the person is asked before a copy of a withheld file becomes one."""

from dwch._support.project_files import content_of, part_of
from dwch.builtin_plugins.secrets.masks import WITHHELD_LINE, text_of
from dwch.hookspecs import MAX_FILE_BYTES, CheckContext, CheckResult, Masks, Question, Workflow, one_line
from dwch.hookspecs.constants import SCRIPT_LABEL
from dwch.hookspecs.events import Changed, WrittenByChecks

_START_OF_LARGE = 2**18


def applies(context: CheckContext) -> bool:
    """A model can write only what it has seen, unless it moves a file, or a script or a check writes it."""
    workflow = context.harness.find(Workflow)
    if not context.task or not workflow or not (phase := workflow.phase()):
        return False
    events = context.harness.journal.read(Changed, WrittenByChecks, since=phase.opened_at)
    changes = (each for each in events if isinstance(each, Changed))
    products = {file.path for each in events if isinstance(each, WrittenByChecks) for file in each.files}
    by_script = any(each.label == SCRIPT_LABEL and each.task == context.task.id for each in changes)
    return (
        by_script or not products.isdisjoint(context.changed) or any(file.moved_from for file in context.change.files)
    )


def check(context: CheckContext) -> CheckResult:
    masks, questions = context.harness.get(Masks), []
    for path in context.changed:
        content = content_of(context.root / path, MAX_FILE_BYTES) or part_of(context.root / path, _START_OF_LARGE)
        text, mask = text_of(content), f":{WITHHELD_LINE}]"
        if masks.text(text, path).count(mask) > text.count(mask):
            reason = f"{path} holds lines of a withheld file, and a model can read them once they are committed"
            questions.append(Question(one_line(reason), path=path))
    return CheckResult(True, questions=tuple(questions))
