"""The miner of tools: a helper that agents keep writing becomes a script of a Skill, with their own runs as tests."""

import json
import posixpath
from collections.abc import Iterator

from hugskill.cases.case import Case
from hugskill.git.repository import File
from hugskill.git.tree import SKILLS
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafts import Declined, Draft, Frequency
from hugskill.lessons.kind import LessonKind, Mining, Proof, ProofInputs
from hugskill.lessons.project import Project
from hugskill.lessons.topics import typical_requests
from hugskill.library import frontmatter
from hugskill.library.evals import tool_path
from hugskill.library.lessons import LESSONS, Lesson, lessons_file
from hugskill.library.skills import PAGE
from hugskill.text import code, count, digest, slug
from hugskill.traces.helpers import Helper

_TESTS = 8
_TEXT = {"type": "string"}
_SCHEMAS = {
    "input_schema": {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "args": {"type": "array", "items": _TEXT},
            "stdin": _TEXT,
            "files": {"type": "object", "additionalProperties": _TEXT},
        },
    },
    "output_schema": {"type": "object", "required": ["stdout"], "properties": {"stdout": _TEXT}},
}


def _mine(mining: Mining) -> Iterator[Draft | Declined]:
    project = mining.project
    written = [(case, helper) for case in project.cases for helper in case.helpers]
    known = {
        lesson.goal: name for name in project.skills for lesson in project.lessons(name) if lesson.kind == TOOL.name
    }
    for shape, group in grouped(written, lambda item: item[1].shape).items():
        firsts = [same[0] for same in grouped(group, lambda item: project.session(item[0])).values()]
        if len(firsts) < project.config.min_sessions:
            continue
        summary, seen = (
            f"Agents keep writing {code(firsts[0][1].name)}",
            Frequency(project.name, len(firsts), len(group)),
        )
        learning = firsts[: learning_share(len(firsts), project.config.min_sessions)]
        tests = list({digest(use["input"]): use for _, helper in firsts for use in helper.uses}.values())
        if (shape,) in known:
            yield Declined.covered(summary, known[shape,], seen)
        elif len(tests) < 2:
            yield Declined(summary, "It was always given the same input, so it is no tool.", seen)
        else:
            yield _draft(project, learning, seen, tests[: _TESTS // 2] + tests[_TESTS // 2 :][-_TESTS // 2 :])


def _draft(
    project: Project, learning: list[tuple[Case, Helper]], seen: Frequency, tests: list[dict[str, object]]
) -> Draft:
    helper, cases = learning[0][1], [case for case, _ in learning]
    stem, suffix = posixpath.splitext(helper.name)
    tool = slug(stem, 30) or "helper"
    name, script = slug(f"{slug(project.name, 24)} {tool}", 56), f"scripts/{tool}{suffix}"
    if any(skill.name == name for skill in project.library.skills):
        name += f"-{helper.shape[:4]}"
    summary = f"Use the tool {code(tool)} rather than write {code(helper.name)} again"
    requests = typical_requests(cases, [case for case in project.cases if case not in cases], tool)
    occasion = f"for requests like “{requests[0]}”" if requests else "before you write a helper script"
    example = min(tests, key=lambda test: len(json.dumps(test)))
    body = (
        f"# The tool {tool}\n\n{summary}. Agents wrote that same script in {count(len(cases), 'session')}, such as"
        f" {cases[0].id}.\n\n- Run {code(f'hugskill run {name} {tool} --input JSON')}, or {code(script)} of this Skill"
        f" itself.\n- The input {code(json.dumps(example['input']), 300)} gives"
        f" {code(json.dumps(example['output']), 300)}."
    )
    description = f"{summary.replace('`', '')}. Use in {project.name} {occasion}."
    manifest = {"description": description, "script": script, "style": "command", **_SCHEMAS, "tests": tests}
    lesson = Lesson("tool", project.name, summary, tuple(case.id for case in cases), goal=(helper.shape,))
    texts = {
        PAGE: frontmatter.render(name, description, {"project": project.name, "origin": "forged"}, body),
        script: helper.source,
        tool_path(tool): json.dumps(manifest, indent=1, ensure_ascii=False) + "\n",
    }
    files = {path: File(text.encode()) for path, text in texts.items()} | {LESSONS: lessons_file([lesson])}
    changes = {f"{SKILLS}{name}/{path}": file for path, file in files.items()}
    return Draft(name, f"{project.name}: {summary.replace('`', '')}", changes, (lesson,), (seen,))


def _written_in(lesson: Lesson, case: Case) -> list[Helper]:
    return [helper for helper in case.helpers if (helper.shape,) == lesson.goal]


def _written_again(inputs: ProofInputs) -> Proof:
    again = [case for case in inputs.held_out if _written_in(inputs.lesson, case)]
    lack = None if again else "it needs one more session in which an agent writes it"
    return Proof(again, f"{count(len(again), 'held-out Run')} wrote it again", lack)


TOOL = LessonKind(
    "tool",
    "Agents keep writing the same helper.",
    mine=_mine,
    benefit=_written_again,
    quote=lambda lesson, case: [("wrote", helper.name) for helper in _written_in(lesson, case)[:1]],
)
