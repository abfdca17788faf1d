"""Prepare the hubs on which a capable model reflects, and score what passed. It needs that model, so it runs apart.

    python -m benchmarks.reflection prepare DIR
    python -m benchmarks.reflection score DIR

Between the two, a model that has seen neither the code nor the references follows the installed Skill in each
DIR/NAME/project. Airline runs are split by customer into thirds, and each of three hubs lacks one third.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.histories import KEPT_APART, WORKED_ON, fits, reference_of
from benchmarks.support import Figure, data, share, write_runs
from hugskill import Hub, Lesson, Run
from hugskill.cases.intake import TranscriptSource, take_in
from hugskill.transcripts.readers.native import run_to_json

HISTORIES = (*WORKED_ON, *KEPT_APART)
AIRLINE = "airline"
FOLDS = ("airline-0", "airline-1", "airline-2")


def _customer(run: Run) -> str:
    ids = Counter(re.findall(r"\b[a-z]+_[a-z]+_\d{4}\b", str(run)))
    return ids.most_common(1)[0][0] if ids else ""


def _airline_runs(folder: Path, fold: int) -> Path:
    """Write the runs of every third customer to unseen.jsonl, and return a file with the others."""
    intake = take_in(TranscriptSource([data("runs/airline")], AIRLINE))
    runs, policy = [arrival.run for arrival in intake.arrivals], intake.system_prompts[AIRLINE]
    unseen = sorted(set(map(_customer, runs)))[fold::3]
    write_runs(folder / "unseen.jsonl", (run_to_json(run) for run in runs if _customer(run) in unseen))
    seen = (run_to_json(run) | {"system_prompt": policy} for run in runs if _customer(run) not in unseen)
    return write_runs(folder / "seen.jsonl", seen)


def prepare(folder: Path, names: tuple[str, ...]) -> Iterator[Figure]:
    for name in names:
        (folder / name / "project").mkdir(parents=True)
        hub = Hub(folder / name / "hub")
        hub.init(github=False)
        project = AIRLINE if name in FOLDS else name
        hub.learn(
            _airline_runs(folder / name, FOLDS.index(name)) if name in FOLDS else data(f"histories/{name}"), project
        )
        hub.connect("claude-code", folder / name / "project", project)
        tokens = sum(brief.tokens for brief in hub.briefs())
        yield Figure(f"tokens of briefs for {name}", f"{tokens:,}", "at most 100,000", tokens <= 100_000)


def passing_lessons(hub: Hub) -> list[Lesson]:
    return [one.lesson for report in hub.proposals() if report.verdict == "pass" for one in report.replay.benefits]


def _score_histories(folder: Path, names: list[str]) -> Iterator[Figure]:
    total: Counter[str] = Counter()
    for name in names:
        reference, lessons = reference_of(name), passing_lessons(Hub(folder / name / "hub"))
        missed = [
            one["id"] for one in reference["lessons"] if not any(fits(one["must"], ours.text) for ours in lessons)
        ]
        trapped = [one.text for one in lessons if any(fits(trap["must"], one.text) for trap in reference["traps"])]
        drafted, wanted = sum(bool(one.model) for one in lessons), len(reference["lessons"])
        total.update(wanted=wanted, found=wanted - len(missed), passing=len(lessons), trapped=len(trapped))
        account = f"{wanted - len(missed)} of {wanted}, among {len(lessons)} that pass, of which {drafted} are drafted"
        notes = [f"missed: {', '.join(missed)}", *(f"in a trap: {text}" for text in trapped)]
        yield Figure(name, "\n    ".join([account, *notes]))
    found, wanted = total["found"], total["wanted"]
    yield Figure("lessons found", share(found, wanted), "at least 75%", found >= 0.75 * wanted)
    yield Figure("passing lessons in a trap", share(total["trapped"], total["passing"]))


def _audit_unseen(folder: Path) -> Counter[str]:
    """Merge the drafted guards alone, and count the unseen customers' runs that they flag."""
    hub = Hub(folder / "hub")
    for report in hub.proposals():
        if report.verdict == "pass" and any(one.lesson.model for one in report.replay.benefits):
            hub.approve(report.proposal.id)
    audit = hub.audit(folder / "unseen.jsonl", AIRLINE)
    flagged = {flag.run for flag in audit.flags if audit.runs[flag.run].outcome == "failure"}
    stopped = {flag.run for flag in audit.flags if audit.runs[flag.run].outcome == "success" and flag.call.worked}
    return Counter((run.outcome for run in audit.runs), flagged=len(flagged), stopped=len(stopped))


def _score_guards(folder: Path, names: list[str]) -> Iterator[Figure]:
    total: Counter[str] = Counter()
    for name in names:
        total += (fold := _audit_unseen(folder / name))
        yield Figure(
            name, f"flags {fold['flagged']} of {fold['failure']}, stops {fold['stopped']} of {fold['success']}"
        )
    flagged, failures, stopped, successes = (total[key] for key in ("flagged", "failure", "stopped", "success"))
    yield Figure("unseen failed runs flagged", share(flagged, failures), "at least 15%", flagged >= 0.15 * failures)
    yield Figure("unseen successes stopped", share(stopped, successes), "at most 3%", stopped <= 0.03 * successes)


def score(folder: Path, names: tuple[str, ...]) -> Iterator[Figure]:
    if histories := [name for name in names if name not in FOLDS]:
        yield from _score_histories(folder, histories)
    if folds := [name for name in names if name in FOLDS]:
        yield from _score_guards(folder, folds)


if __name__ == "__main__":
    action, place, *chosen = sys.argv[1:]
    for figure in {"prepare": prepare, "score": score}[action](
        Path(place).absolute(), (*chosen,) or (*HISTORIES, *FOLDS)
    ):
        print(figure, flush=True)
