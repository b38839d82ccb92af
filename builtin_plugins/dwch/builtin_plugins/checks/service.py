"""Running the checks that apply, in order, and coming to a verdict."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from dwch._support.listings import Listings, shared_listings
from dwch.builtin_plugins.checks import damage
from dwch.builtin_plugins.checks.baseline import Baseline
from dwch.builtin_plugins.checks.jobs import CheckJob, applicable, every_job, excerpt
from dwch.builtin_plugins.checks.side_effects import FileMonitor, drop_bytecode, monitored, undoable
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import Change, CheckReport, Git, Harness, Task, Verdict, Verifier, name_some

_PLAN_COMMANDS = "plan-commands"
_NAMED = 20  # a build folder that git does not ignore holds thousands


class CheckRunner(Verifier):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def run(self, task: Task | None, change: Change, *, only: str = "", accept: Collection[str] = ()) -> Verdict:
        own = {file.path for file in change.files}
        drop_bytecode(self._harness.root, own)
        with shared_listings() as listings:
            self._harness.get(Git).look_ahead()
            jobs = applicable(self._harness, task, change, only)
        verdict, stale = self._round(jobs, own, accept, listings)
        if stale and not only and not _blocked(verdict.reports, accept):
            self._harness.ui.note(f"the checks changed {name_some(verdict.touched, _NAMED)}; checking the new content")
            first = verdict.touched
            verdict, stale = self._round(jobs, own, accept)
            verdict = replace(verdict, touched=tuple(sorted({*first, *verdict.touched})))
            if stale:
                self._harness.ui.warn(
                    f"the checks change {name_some(stale, _NAMED)} on every run, so no run can vouch for the result; "
                    "fix the check, or have git ignore what it writes"
                )
        elif verdict.touched:
            self._harness.ui.note(f"the checks changed {name_some(verdict.touched, _NAMED)}")
        if jobs and task and _may_write(jobs):
            losses = damage.report(replace(jobs[0].context, change=change))
            verdict = replace(verdict, reports=(*verdict.reports, *losses))
        for report in verdict.reports if self._harness.looping else ():  # a loop prints no status lines
            if report.ok and report.caveats:
                self._harness.ui.note(f"{report.name}: {'; '.join(report.caveats)}")
        return replace(verdict, ran_code=self._ran_tests(jobs, verdict.reports, task))

    def baseline(self) -> Verdict:
        baseline = Baseline(self._harness)
        jobs = every_job(self._harness)
        with monitored(self._harness, may_write=_may_write(jobs)) as monitor:
            results = {job: job.run(thorough=True) for job in jobs}
        baseline.record({job.name: result for job, result in results.items()})
        reports = tuple(job.report(result) for job, result in results.items())
        return Verdict(reports=reports, fingerprint=monitor.fingerprint, touched=monitor.touched)

    def undoable(self) -> AbstractContextManager[Sequence[str]]:
        return undoable(self._harness)

    def explain(self, output: str) -> str:
        return excerpt(self._harness, {}, output)

    def default_commands(self) -> list[dict[str, object]]:
        return [
            {"name": entry.name, "command": entry.command, **({"cwd": entry.cwd} if entry.cwd else {})}
            for entry in (command.entry for command in ProjectCommands(self._harness).detected)
        ]

    def _ran_tests(self, jobs: Sequence[CheckJob], reports: Sequence[CheckReport], task: Task | None) -> bool:
        """Whether a check passed that may have run a test."""
        passed = {report.name: report for report in reports if report.ok}
        jobs = [job for job in jobs if job.name in passed and not job.check.read_only]
        if not jobs or any(report.tests for report in passed.values()):
            return bool(jobs)
        project = ProjectCommands(self._harness)
        may_test = {command.entry.name: project.may_test(command) for command in project.all(aside=True)}

        def may_have_tested(job: CheckJob) -> bool:
            if job.check.name in may_test:
                return may_test[job.check.name]
            if lines := task.commands if task and job.check.name == _PLAN_COMMANDS else job.check.runs:
                return not project.runs_no_test(["sh", "-c", "\n".join(lines)])
            return passed[job.name].tests is None

        return any(map(may_have_tested, jobs))

    def _round(
        self, jobs: Sequence[CheckJob], own: set[str], accept: Collection[str], listings: Listings | None = None
    ) -> tuple[Verdict, list[str]]:
        """A verdict, and the files that were judged but have changed since."""
        baseline = Baseline(self._harness)

        def judge(job: CheckJob) -> CheckReport:
            result = job.run(thorough=baseline.covers(job.name), accepted=job.name in accept)
            result, excused = baseline.excuse(job.name, result) if result.excused is None else (result, result.excused)
            return replace(job.report(result), excused=excused)

        with monitored(self._harness, may_write=_may_write(jobs), earlier=listings) as monitor:
            reports = [judge(job) for job in jobs if not job.check.slow]
            slow = [job for job in jobs if job.check.slow]
            skipped = tuple(job.name for job in slow) if _blocked(reports, accept) else ()
            reports += [judge(job) for job in slow if not skipped]
        if breach := "\n".join(monitor.breach):
            reports.append(CheckReport(name="contract", ok=False, code=1, output=breach, excerpt=breach))
        touched = monitor.touched
        stale = [path for path in touched if path in own or not monitor.untracked(path)]
        # A log or a coverage file is a product of the checks, and was never up for judgement.
        fingerprint = FileMonitor(self._harness).fingerprint if touched and not stale else monitor.fingerprint
        verdict = Verdict(reports=tuple(reports), fingerprint=fingerprint, touched=touched, skipped=skipped)
        return verdict if touched else replace(verdict, listings=monitor.listings), stale


def _blocked(reports: Sequence[CheckReport], accept: Collection[str]) -> bool:
    return any(report.required and not report.ok and report.name not in accept for report in reports)


def _may_write(jobs: Sequence[CheckJob]) -> bool:
    return not all(job.check.read_only for job in jobs)
