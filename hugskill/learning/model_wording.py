"""Let the model word a new Skill better. What it tells the agent to do must stay the same."""

import re
from dataclasses import replace

from hugskill.english import content_words
from hugskill.git.repository import File
from hugskill.learning.masking import has_personal_data
from hugskill.lessons.drafts import Draft
from hugskill.library import frontmatter
from hugskill.library.skills import PAGE, parse_skill
from hugskill.library.teachings import teachings_of
from hugskill.model.asking import TEXT, TEXTS, Model, shape
from hugskill.model.grounding import fault_in, shown
from hugskill.replay.evidence import Evidence
from hugskill.text import code

_TASK = (
    "Reword this Skill so that an agent grasps it at once. Keep every command, tool and rule, in backticks as they are,"
    " and add none. `description` says in a sentence or two what to do and when. `body` is Markdown, no longer than"
    " now. `cases` are the ids of the Cases that you drew on."
)
_SCHEMA = shape(description=TEXT, body=TEXT, cases=TEXTS)
_CASES = 4


def reworded(model: Model, draft: Draft, evidence: Evidence) -> Draft | None:
    """Return a new Skill's draft in the model's words, or None if those are not faithful to it."""
    path = next((path for path in draft.changes if path.endswith(f"/{PAGE}")), None)
    file = draft.changes[path] if path else None
    if not path or not file or draft.is_patch or draft.is_upkeep or (skill := parse_skill(path, file)).only_guards:
        return None
    cases = evidence.load(name for lesson in draft.lessons for name in lesson.learned_from)
    page = file.data.decode()
    reply = model.ask(
        _TASK, lambda room: f"{page}\n{shown(cases[:_CASES], room - len(page))}", _SCHEMA, f"wording for {draft.name}"
    )
    if not reply:
        return None
    body, description = frontmatter.cut(reply["body"])[1], reply["description"]
    fault = fault_in(f"{description}\n\n{body}", reply["cases"], cases, page) or _changed(skill.body, body)
    if not fault and len(set(content_words(description)) & set(content_words(skill.description))) < 3:
        fault = "its description is about something else"
    if fault:
        model.warnings.append(f"The wording that {model.name} gave {draft.name} was dropped: {fault}.")
        return None
    text = frontmatter.render(draft.name, description, {**skill.front.value["metadata"], "model": model.name}, body)
    worded = replace(draft, changes={**draft.changes, path: File(text.encode())})
    if has_personal_data(worded, evidence):
        model.warnings.append(f"The wording that {model.name} gave {draft.name} was dropped: it has a person's data.")
        return None
    return worded


def _changed(old: str, new: str) -> str | None:
    before, after = teachings_of(old), teachings_of(new)
    advised, now = ({step.head for step in side.commands} for side in (before, after))
    if differing := sorted(advised ^ now):
        return f"it changes whether {code(' '.join(differing[0]))} is advised"
    steps, new_steps = (re.findall(r"(?m)^\d+\. [^`\n]*`([^`]+)`", text) for text in (old, new))
    if steps != new_steps:
        return "it changes the steps"
    rules = re.findall(r"\*\*(.+?)\*\*", old)
    if lost := [span for rule in rules for span in re.findall("`.+?`", rule) or [rule.rstrip(".")] if span not in new]:
        return f"it loses {lost[0]}"
    return "it is much longer" if len(new) > 1.5 * len(old) + 200 else None
