"""Make the evidence that a Proposal brings: for each lesson, the least of a few Cases that still proves it.

No kind of lesson says what it needs. Its own proof is run on less and less of each Case, so an excerpt holds what the
check reads and nothing else.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import starmap

from hugskill.cases.case import Case, case_folder
from hugskill.cases.case_page import excerpt_files
from hugskill.cases.excerpts import Excerpt
from hugskill.check.report import Report
from hugskill.check.review_facts import CheckInputs
from hugskill.git.repository import File
from hugskill.learning import cutting
from hugskill.lessons.drafts import Draft
from hugskill.lessons.proof import benefit_of
from hugskill.lessons.registry import kind_of
from hugskill.library.lessons import Lesson
from hugskill.library.skills import skill_name_in
from hugskill.ontology.recorded_runs import flags, looks_back
from hugskill.ontology.rules import RuleSet
from hugskill.personal_data import Masker
from hugskill.replay.benefits import Benefit, RecallComparison
from hugskill.replay.evidence import try_guard
from hugskill.replay.overrides import answers_to, holds_in
from hugskill.runs import Run

Facts = set[Hashable]
"""What some Cases show. A cut is allowed if none of it is lost."""
Cuts = dict[str, Excerpt]
_SOUND = {"proven", "harmless"}
_FIRST_WORDS = 3
_TRIES = 4
"""How many choices of Cases are tried, where the first does not prove a lesson by itself."""


def evidence_files(report: Report, draft: Draft) -> dict[str, File]:
    """Return the files of the excerpts by which any clone can check a draft, without those that the base has."""
    if not (inputs := report.grounds):
        return {}
    benefits, cards, guards = report.replay.benefits, inputs.evidence.cards, inputs.after.guards()
    named = [name for one in benefits for name in (*one.helped, *one.also, *one.lesson.learned_from)]
    named = [name for name in dict.fromkeys([*named, *draft.witnesses]) if name in cards]
    on_base = report.base.entries_below([case_folder(name) for name in named if cards[name].shared])
    public = {name for name in named if cards[name].is_excerpt or f"{case_folder(name)}run.json" in on_base}
    made = inputs.evidence.archive.memo.of(
        ("excerpts", report.proposal.id),
        (
            [
                (one.lesson, one.shortfall, [rule.spec for rule in guards.get(one.lesson.guard or "", ())])
                for one in benefits
            ],
            [(cards[name].stamp, name in public) for name in named],
            [inputs.after.stamp for one in benefits if kind_of(one.lesson).needs_recall],
            inputs.config,
        ),
        lambda: dict(_files(_Cutter(inputs, public), benefits, draft)),
    )
    return {path: file for path, file in made.items() if path not in on_base}


def _files(cutter: "_Cutter", benefits: Sequence[Benefit], draft: Draft) -> Iterator[tuple[str, File]]:
    cuts = [(benefit.lesson, cutter.for_lesson(benefit)) for benefit in benefits]
    if draft.is_upkeep and draft.witnesses:
        cuts.append((draft.lessons[0], cutter.for_overrides(draft.lessons[0].goal[0], draft.witnesses)))
    # Most masks went with what was cut away, so those that are left are numbered anew.
    masker = Masker()
    for lesson, excerpts in cuts:
        for case_id, excerpt in excerpts.items():
            yield from excerpt_files(case_id, excerpt._replace(run=_masked(excerpt.run, masker)), lesson.summary)


class _Cutter:
    """Cuts the excerpts of one Proposal. Everyone has the `public` Cases already, so those stay as they are."""

    def __init__(self, inputs: CheckInputs, public: set[str]) -> None:
        self._inputs, self._public, self._masker = inputs, public, Masker()

    def for_lesson(self, benefit: Benefit) -> Cuts:
        """Return the excerpts that show a lesson's benefit, and one of a Case that it was drawn from."""
        lesson, first = benefit.lesson, None
        names = (lesson.id, lesson.guard) if lesson.guard else (lesson.id,)
        for cases in self._choices(benefit):
            proof = _Proof(lesson, cases, self._inputs)
            cuts, facts = self._cut(names, cases, proof.facts, proof.likely_calls)
            if benefit.shortfall or facts >= _SOUND:
                return cuts
            first = first or cuts
        return first or {}

    def for_overrides(self, guard: str, ids: Sequence[str]) -> Cuts:
        """Return the excerpts that show agents overriding a guard."""
        evidence = self._inputs.evidence

        def facts(cases: list[Case]) -> Facts:
            return {holds_in(guard, cases, evidence)}

        def likely_calls(case: Case) -> list[int]:
            again = list(answers_to(guard, case))
            return [at for at, call in enumerate(case.run.calls) if call.blocked or call in again]

        return self._cut((guard,), evidence.load(ids), facts, likely_calls)[0]

    def _choices(self, benefit: Benefit) -> Iterator[list[Case]]:
        """Yield sets of Cases that may prove a lesson. The earliest go first, so that new Runs seldom change them."""
        lesson, kind = benefit.lesson, kind_of(benefit.lesson)
        cases = {case.id: case for case in self._inputs.evidence.cases_for(lesson)}

        def rank(name: str) -> tuple[bool, bool]:
            # One cause can have several errors, and a reviewer looks for the one that the lesson quotes.
            lines = kind.quote(lesson, cases[name]) if lesson.cause else []
            return name not in self._public, not any(label == "error" and text in lesson.text for label, text in lines)

        helped, drawn = (
            sorted((name for name in ids if name in cases), key=rank) for ids in (benefit.helped, lesson.learned_from)
        )
        examples = [name for name in drawn if kind.quote(lesson, cases[name])]
        for skipped in range(max(1, min(_TRIES, len(helped) - benefit.witnesses + 1))):
            chosen = helped[skipped : skipped + benefit.witnesses]
            chosen += benefit.also if benefit.also and not self._proves(lesson, [cases[one] for one in chosen]) else ()
            # After a first try, the example could be what stands in the way.
            chosen += examples[skipped : skipped + 1] if set(chosen).isdisjoint(drawn) else []
            yield [cases[name] for name in dict.fromkeys(chosen)]

    def _proves(self, lesson: Lesson, cases: list[Case]) -> bool:
        return _Proof(lesson, cases, self._inputs).facts(cases) >= _SOUND

    def _cut(
        self,
        names: tuple[str, ...],
        whole: list[Case],
        facts_of: Callable[[list[Case]], Facts],
        likely_calls: Callable[[Case], list[int]],
    ) -> tuple[Cuts, Facts]:
        """Cut the private ones of these Cases, and return the excerpts with what they all then show."""
        cases = {case.id: case for case in whole}
        private = [case for case in whole if case.id not in self._public]
        cuts = {case.id: Excerpt.of(names, case.run._replace(outcome=case.outcome)) for case in private}

        def cut_each(cutter: Callable[[Case, Excerpt, cutting.Test[Excerpt]], Excerpt]) -> None:
            for case in private:
                cut_one(case, cutter, facts_of(list(cases.values())))

        def cut_one(case: Case, cutter: Callable[[Case, Excerpt, cutting.Test[Excerpt]], Excerpt], had: Facts) -> None:
            def holds(shorter: Excerpt) -> bool:
                return facts_of(list((cases | {case.id: Case(case.id, shorter.run)}).values())) >= had

            cuts[case.id] = cutter(case, cuts[case.id], holds)
            cases[case.id] = Case(case.id, cuts[case.id].run)

        for case in private:
            self._masker.notice(case.personal_values())
        cut_each(lambda case, excerpt, holds: cutting.with_fewest_calls(excerpt, likely_calls(case), holds))
        cut_each(lambda _, excerpt, holds: cutting.with_fewest_fields(excerpt, holds))
        # Masking is no cut that could be refused. If the proof needs a personal value, it is lost.
        cut_each(lambda _, excerpt, holds: excerpt._replace(run=_masked(excerpt.run, self._masker)))
        cut_each(lambda _, excerpt, holds: cutting.with_fewest_words(excerpt, holds))
        return cuts, facts_of(list(cases.values()))


class _Proof:
    """Tries one lesson on a few Cases alone, as a clone would that has no others."""

    def __init__(self, lesson: Lesson, cases: list[Case], inputs: CheckInputs) -> None:
        self._lesson, self._kind, self._config = lesson, kind_of(lesson), inputs.config
        self._evidence = inputs.evidence.only(cases)
        self._rules = inputs.after.guards().get(lesson.guard or "", [])
        name = skill_name_in(inputs.after.lessons()[lesson])
        self._recall = RecallComparison(inputs.before.index, inputs.after.index, name)

    def facts(self, cases: list[Case]) -> Facts:
        """Return what the check finds in these Cases, and what its report would quote of them."""
        evidence = self._evidence.only(cases)
        trial = try_guard(self._rules, cases) if self._rules else None
        benefit = benefit_of(self._lesson, trial, evidence, self._config, self._recall)
        harm = trial and trial.worked and self._kind.harm(self._rules, trial, evidence, self._config)
        return {
            *([] if benefit.shortfall else ["proven"]),
            *([] if harm else ["harmless"]),
            *(("helped", name) for name in benefit.helped),
            *(("flagged", name) for name, _ in (trial.failed if trial else ())),
            *((case.id, fact) for case in cases for fact in case.once(self, lambda: self._own_facts(case))),  # noqa: B023
        }

    def _own_facts(self, case: Case) -> Facts:
        lines = self._kind.quote(self._lesson, case)
        return {tuple(starmap(_gist, lines)), *(["bound"] if self._is_bound(case.run) else [])}

    def _is_bound(self, run: Run) -> bool:
        """Say whether the guard would flag a call without those before it. If not, the Run obeys it for no reason."""
        if not any(map(looks_back, self._rules)):
            return False
        alone = [run._replace(calls=(call,), session=None, user_messages=()) for call in run.calls]
        return any(flags(RuleSet(self._rules), alone))

    def likely_calls(self, case: Case) -> list[int]:
        """Return the numbers of the calls that the report quotes, or that the guard flags."""
        quoted = {text for _, text in self._kind.quote(self._lesson, case)}
        trial = try_guard(self._rules, [case]) if self._rules else None
        flagged = {number for _, number in (*trial.failed, *trial.worked)} if trial else set()
        return sorted({step.number for step in case.steps if step.text in quoted or step.number in flagged})


def _gist(label: str, text: str) -> object:
    """Return what must stay of a quoted line: all of an error, and of a call that failed or worked, how it starts."""
    if label in ("failed", "worked"):
        return label, *text.partition("(")[0].split()[:_FIRST_WORDS]
    return text if label == "error" else label.partition(" ")[0]


def _masked(run: Run, masker: Masker) -> Run:
    """Return a Run with its personal values masked, also where they are part of its ids."""
    return run._replace(
        task=masker.text(run.task),
        user_messages=tuple(said._replace(text=masker.text(said.text)) for said in run.user_messages),
        calls=tuple(
            call._replace(args=masker.value(call.args), result=masker.value(call.result)) for call in run.calls
        ),
        output=masker.value(run.output),
        **{name: masker.value(getattr(run, name)) for name in ("id", "session", "parent")},
    )
