"""The miner of corrections: what users keep having to say becomes a hard rule, in their words."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.engines.drafts import Declined, Piece, Seen
from hugskill.engines.pitfalls.guards import rules_of, selector_for
from hugskill.engines.pitfalls.miner import subject
from hugskill.engines.scene import Scene
from hugskill.library.cases import Case
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import literal
from hugskill.replay.evidence import try_guard
from hugskill.text import content_words, count, listed, prose
from hugskill.traces.remarks import Correction, corrections_in
from hugskill.traces.steps import Step, call_steps

_CASES_CITED = 3


class Remark(NamedTuple):
    case: Case
    correction: Correction

    @property
    def step(self) -> Step | None:
        """What the agent had just done, or tried to."""
        at = self.correction.after_call
        steps = call_steps(self.case.run.calls[at]._replace(blocked=None)) if at >= 0 else []
        return next((step for step in reversed(steps) if not step.only_looks), None)


def repeated_remarks(cases: list[Case]) -> list[list[Remark]]:
    """Corrections that say the same, oldest first."""
    groups: list[list[Remark]] = []
    by_word: dict[str, list[list[Remark]]] = {}
    for remark in (Remark(case, correction) for case in cases for correction in corrections_in(case.run)):
        words = sorted(frozenset.union(*remark.correction.meaning))
        near = (group for word in words for group in by_word.get(word, ()))
        if group := next((group for group in near if group[0].correction.says_the_same(remark.correction)), None):
            group.append(remark)
        else:
            groups.append([remark])
            for word in words:
                by_word.setdefault(word, []).append(groups[-1])
    return groups


def mine_corrections(scene: Scene, cases: list[Case]) -> Iterator[tuple[Piece, list[Remark]] | Declined]:
    groups = repeated_remarks(cases)
    for remarks in groups:
        firsts = list({scene.session(remark.case): remark for remark in reversed(remarks)}.values())[::-1]
        text = _plainest(remarks)
        failed = sum(remark.case.outcome == "failure" for remark in firsts)
        seen = Seen(scene.project, len(firsts), len(remarks), failed, {"said": text})
        rule = text[0].upper() + text[1:] if text.split()[0].isalpha() else text
        if name := _written_in(scene, Correction(0, text)):
            yield Declined.covered(prose(rule, 240), name, seen)
        elif len(firsts) < 2:
            yield Declined(prose(rule, 240), "A user said it in one session. It needs one more.", seen)
        elif any(_overturns(other, remarks) for other in groups):
            yield Declined(prose(rule, 240), "A user has since said the opposite.", seen)
        else:
            yield _piece(scene, prose(rule, 240), seen, firsts), remarks


def _plainest(remarks: list[Remark]) -> str:
    """The wording that most of the others agree with."""
    wordings = Counter(remark.correction.text for remark in remarks)
    common = [Correction(0, text) for text, _ in wordings.most_common(20)]
    return max(common, key=lambda one: (sum(map(one.says_the_same, common)), wordings[one.text], len(one.text))).text


def _overturns(later: list[Remark], earlier: list[Remark]) -> bool:
    wanted, unwanted = later[-1].correction.meaning
    is_opposite = earlier[0].correction.meaning[0] and earlier[0].correction.meaning[0] <= unwanted - wanted
    return bool(is_opposite) and later[-1].case.order > earlier[-1].case.order


def _written_in(scene: Scene, rule: Correction) -> str | None:
    words = frozenset.union(*rule.meaning)
    for name, skill in scene.skills.items():
        said = [lesson.said for lesson in scene.lessons(name) if lesson.said]
        lines = [line for line in skill.body.split("\n") if len(words) > 1 and words <= set(content_words(line))]
        if any(rule.says_the_same(Correction(0, text)) for text in (*said, *lines)):
            return name
    return None


def _piece(scene: Scene, rule: str, seen: Seen, firsts: list[Remark]) -> Piece:
    text, cited = seen.example["said"], [remark.case.id for remark in firsts]
    lesson = Lesson("correction", scene.project, rule, tuple(cited), said=text)
    bullet = f"- **{rule}.** Users said so in {count(len(firsts), 'session')}, such as {listed(cited[:_CASES_CITED])}."
    wrong = _wrong_call(firsts, text)
    subjects = frozenset([subject(wrong.stem)] if wrong else [])
    occasion = "before you start a task"
    return Piece(
        lesson, seen, {"Hard rules": bullet}, "house rules", occasion, subjects, wrong and _guard(scene, wrong, rule)
    )


def _wrong_call(remarks: list[Remark], text: str) -> Step | None:
    """What was always corrected, if each time the agent went on to use a program or tool that the user named."""
    steps = [remark.step for remark in remarks]
    if not (first := steps[0]) or any(step is None or step.stem != first.stem for step in steps):
        return None
    wanted = Correction(0, text).meaning[0]

    def switched(remark: Remark) -> bool:
        later = (
            step for step in remark.case.steps if step.number > remark.correction.after_call and not step.only_looks
        )
        following = next(later, None)
        return bool(
            following and following.stem != first.stem and set(content_words(subject(following.stem))) <= wanted
        )

    return first if all(map(switched, remarks)) else None


def _guard(scene: Scene, wrong: Step, rule: str) -> dict[str, Any] | None:
    """Only where the corrected calls had failed or been refused. A guard on calls that work would do harm."""
    spec = {**selector_for([wrong.stem], wrong.command is not None), "forbid": True}
    if try_guard(rules_of(spec), scene.cases).false_share > scene.config.max_false_flags:
        return None
    return {**spec, "message": "Users have corrected this before.", "fix": literal(f"{rule}.")}
