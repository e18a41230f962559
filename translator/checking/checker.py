"""A check from start to end: values, then a batch, then gradients, then extremes."""

from __future__ import annotations

from translator.checking import extremes, remarks
from translator.checking.batches import check_batch
from translator.checking.experiment import Experiment
from translator.checking.findings import Findings, Mismatch
from translator.checking.gradients import check_gradients
from translator.checking.plans import NoValue
from translator.checking.readings import Readings, ambiguity, in_words
from translator.checking.result import CheckResult, Verdict
from translator.checking.starts import check_starts
from translator.checking.subjects.functions import Raised
from translator.checking.values import check_values
from translator.checking.wording import listed, shapes_of

_LOOSEST = 0.05


def result_of(name: str, readings: Readings) -> CheckResult:
    try:
        reading = readings.first_that_runs()
    except Raised as failure:
        return _raised(name, readings, failure)
    except NoValue:
        summary = f"{name} could not be checked: no input was found on which the formula is finite."
        return CheckResult(Verdict.UNDECIDED, summary, "Give inputs within its domain, with `values`.")

    findings = Findings()
    if reading.answers:
        findings.notes.append(f"it needs the reading in which {in_words(reading.answers)}")
    outcome = check_values(reading, readings, findings)
    experiment = outcome if isinstance(outcome, Experiment) else reading.experiment
    mismatch = outcome if isinstance(outcome, Mismatch) else _check_the_rest(experiment, findings)
    remarks.add(experiment, findings, matches=not mismatch)
    found = (
        f"differs from the formula{mismatch.extent}"
        if mismatch
        else f"matches the formula in {listed(findings.compared)}"
    )
    return CheckResult(
        Verdict.DIFFERS if mismatch else Verdict.MATCHES,
        f"{name} {found}.",
        mismatch.diagnosis if mismatch else "",
        tuple(findings.warnings),
        tuple(findings.notes),
        mismatch.example if mismatch else {},
        _arguments=experiment.binding.places,
        _backend=experiment.convention.library.name,
    )


def _check_the_rest(experiment: Experiment, findings: Findings) -> Mismatch | None:
    findings.compared.append("values")
    # A guard that was let pass in the values will show here too.
    tolerance = max(experiment.tolerance.close, min(30 * experiment.gap, _LOOSEST))
    return (
        check_starts(experiment, tolerance)
        or check_batch(experiment, tolerance, findings)
        or check_gradients(experiment, tolerance, findings)
        or extremes.check_boundaries(experiment)
        or extremes.check_large_inputs(experiment, findings)
    )


def _raised(name: str, readings: Readings, failure: Raised) -> CheckResult:
    traceback = failure.traceback()
    if reading := next((reading for reading in readings.tried if reading.experiment.agrees), None):
        summary = f"{name} raises on the inputs of the formula, as that was read."
        return CheckResult(Verdict.DIFFERS, summary, ambiguity(reading.answers), _traceback=traceback)
    summary = f"{name} could not be checked: it fails on every input that was tried."
    notes = (f"it was given {shapes_of(failure.values)}",) if failure.values else ()
    return CheckResult(Verdict.RAISES, summary, f"It raises {failure}", _notes=notes, _traceback=traceback)
