"""The sections of a brief about what need not be drafted again: lessons, decisions and the project's instructions."""

from collections.abc import Iterator, Sequence

from hugskill.cases.system_prompts import system_prompt_of
from hugskill.git.store import Store
from hugskill.ledger import decisions
from hugskill.ledger.open_proposals import open_proposals
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.library.markdown import passages_of
from hugskill.proposals.dropping import lessons_in
from hugskill.reflection.sections import Item, Section
from hugskill.reflection.state import Unproven
from hugskill.text import one_line


class Known:
    """The lessons of a hub that wait for review, and what people have turned down."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open = [lesson for one in open_proposals(store) for _, lesson in lessons_in(store, one)]
        self._refused = [event for event in decisions.events(store) if event.action != "approved" and event.lessons]

    def waiting(self, project: Project) -> list[Lesson]:
        """Return the project's lessons that are in an open Proposal."""
        return [lesson for lesson in self._open if lesson.project == project.name]

    def lessons(self, project: Project) -> list[Lesson]:
        """Return the project's lessons that are merged or wait for review."""
        return [*(lesson for name in project.pages for lesson in project.lessons(name)), *self.waiting(project)]

    def section(self, project: Project, unproven: Sequence[Unproven]) -> Section:
        """List them, with the earlier drafts that did not hold."""

        def items_at(scale: float) -> list[Item]:
            return [Item(line) for line in self._lines(project, unproven, int(500 * scale))]

        intro = "Do not draft these again. One that `did not hold` can be mended, or given again with new quotes."
        return Section("What is known or rejected", intro, items_at, 2)

    def _lines(self, project: Project, unproven: Sequence[Unproven], width: int) -> Iterator[str]:
        for name, page in project.pages.items():
            texts = [lesson.text for lesson in project.lessons(name)] or [f"The Skill {name}: {page.description}"]
            yield from (f"merged: {one_line(text, width)}" for text in texts)
        notes = (note for note in project.library.notes if note.applies_to(project.name))
        yield from (f"merged: {one_line(note.text, width)}" for note in notes)
        yield from (f"waits for review, id {one.id}: {one_line(one.text, width)}" for one in self.waiting(project))
        for event in self._refused:
            reason = f" (the reason: {one_line(event.reason, width)})" if event.reason else ""
            yield f"{event.action}: {one_line(event.title, width)}{reason}"
        for draft in unproven:
            quotes = " | ".join(draft.quotes)
            yield f"did not hold: {one_line(draft.text, width)} Quotes: {one_line(quotes, width)}. {draft.reason}"

    def instructions_section(self, project: Project) -> Section:
        """Show the project's own CLAUDE.md and AGENTS.md, and its agent's system prompt."""
        texts = [*(text for _, text in project.instructions), system_prompt_of(self._store, project.name)]
        passages = list(dict.fromkeys(passage for text in texts for passage in passages_of(text)))

        def items_at(scale: float) -> list[Item]:
            return [Item(one_line(passage, int(700 * scale)), at) for at, passage in enumerate(passages)]

        return Section("The project's instructions", "Its agents are told this already.", items_at, 2)
