"""Which checks apply to a change, and what each of them gets to see."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dwch._support.failures import describe_failure
from dwch.builtin_plugins.checks.failure_lines import explain, explain_tests
from dwch.hookspecs import (
    Change,
    Check,
    CheckContext,
    CheckReport,
    CheckResult,
    DwchError,
    Git,
    Harness,
    Masks,
    Origin,
    Processes,
    RefusedError,
    Task,
    TryAgainError,
    did_you_mean,
)
from dwch.hookspecs.constants import BASELINE_LABEL

TRIAL_LABEL = "trial"
"""The label of the change that `dwch check` makes up, whose files have no earlier content."""
_KEPT_CHARACTERS = 32_000  # at each end of an output


@dataclass(frozen=True, eq=False)
class CheckJob:
    """A check with its context. The name has the check's subtree in front where two checks share one."""

    name: str
    check: Check
    context: CheckContext

    def run(self, *, thorough: bool, accepted: bool = False) -> CheckResult:
        context = replace(self.context, thorough=thorough, accepted=accepted)
        try:
            result: object = self.check.run(context)
        except TryAgainError:
            return self.run(thorough=thorough, accepted=accepted)
        except RefusedError:  # the person declined to run it, which says nothing about the work
            raise
        except DwchError as error:
            raise DwchError(f"check '{self.name}': {error}", hint=error.hint) from error
        except (Exception, SystemExit) as error:
            return self.crashed(error)
        if isinstance(result, CheckResult) and isinstance(result.output, str):
            return result
        return CheckResult(False, f"the check must return CheckResult(ok, text), not {result!r}")

    def crashed(self, error: BaseException) -> CheckResult:
        return CheckResult(False, f"the check failed to run: {describe_failure(error, self.context.harness.env)}")

    def report(self, result: CheckResult) -> CheckReport:
        return CheckReport(
            name=self.name,
            ok=bool(result.ok),
            required=self.check.required,
            code=0 if result.ok else result.code or 1,
            output=_shortened(result.output),
            excerpt="" if result.ok else excerpt(self.context.harness, result.failed, result.output),
            tests=len(result.passed) if result.counted else None,
            caveats=tuple(result.caveats),
            questions=tuple(result.questions),
        )


def excerpt(harness: Harness, failed: Mapping[str, str], output: str) -> str:
    """The lines that explain a failure. Secrets are masked first, as the lines that give one away may be cut."""
    masks = harness.find(Masks)
    masked = masks.output if masks else str
    if not failed:
        return explain(masked(output))
    lines = iter(masked("\n".join(failed.values())).split("\n"))  # at once, as each call may read all withheld files
    return explain_tests({test: "\n".join(next(lines) for _ in why.split("\n")) for test, why in failed.items()})


def applicable(harness: Harness, task: Task | None, change: Change, only: str) -> list[CheckJob]:
    checks = harness.records(Check, [file.path for file in change.files])
    jobs = _jobs(harness, checks, task, change)
    if only:
        names = list(dict.fromkeys(job.name for job in jobs))
        jobs = [job for job in jobs if only in (job.name, job.check.name)]
        if not jobs:
            known = f"the checks for these files are: {', '.join(names) or 'none'}"
            raise DwchError(f"there is no check '{only}'{did_you_mean(only, names)}", hint=known)
    jobs = _wanted([job for job in jobs if job.context.change.files or not job.check.subtree])
    if only and not jobs:
        raise DwchError(f"the check '{only}' does not apply to {'this task' if task else 'these files with no task'}")
    return jobs


def every_job(harness: Harness) -> list[CheckJob]:
    """The checks of all folders, before any work is done."""
    checks = harness.records(Check, harness.readable(harness.get(Git).files()))
    return _wanted(_jobs(harness, checks, None, Change((), Origin.REPLY, label=BASELINE_LABEL)))


def _jobs(harness: Harness, checks: Sequence[Check], task: Task | None, change: Change) -> list[CheckJob]:
    uses = Counter(check.name for check in checks)
    harness = processes.confined() if (processes := harness.find(Processes)) else harness
    jobs = []
    for check in checks:
        prefix = f"{check.subtree.strip('/')}/" if check.subtree else ""
        files = tuple(file for file in change.files if file.path.startswith(prefix))
        changed = tuple(file.path for file in files if file.after and (harness.root / file.path).is_file())
        context = CheckContext(
            harness=harness, root=harness.root, changed=changed, change=replace(change, files=files), task=task
        )
        jobs.append(CheckJob(prefix + check.name if uses[check.name] > 1 else check.name, check, context))
    return jobs


def _wanted(jobs: Sequence[CheckJob]) -> list[CheckJob]:
    wanted = []
    for job in jobs:
        try:
            if job.check.when is None or job.check.when(job.context):
                wanted.append(job)
        except DwchError:
            raise
        except (Exception, SystemExit) as error:
            wanted.append(_failing(job, job.crashed(error)))
    return wanted


def _failing(job: CheckJob, result: CheckResult) -> CheckJob:
    return replace(job, check=replace(job.check, run=lambda _: result))


def _shortened(output: str) -> str:
    """It cuts between lines, since half a credential could no longer be recognised and masked."""
    if len(output) <= 2 * _KEPT_CHARACTERS:
        return output
    head, tail = output[:_KEPT_CHARACTERS].rpartition("\n")[0], output[-_KEPT_CHARACTERS:].partition("\n")[2]
    return f"{head}\n[... {len(output) - len(head) - len(tail):,} characters left out ...]\n{tail}"
