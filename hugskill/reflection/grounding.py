"""Keep out of a draft what no Case has, and any instruction that only a tool printed."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from hugskill.english import STOP_WORDS, content_words
from hugskill.lessons.drafted.names import SPAN, is_named_in, names_in, outside_spans, words_in
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.project import Project
from hugskill.library.markdown import passages_of
from hugskill.reflection.wording import sentences_in
from hugskill.runs import names_of
from hugskill.text import as_quoted, as_text, code
from hugskill.traces.own_words import messages_of, typed_in
from hugskill.traces.steps import leaves
from hugskill.traces.symptoms import error_text

_ADDRESS = re.compile(r"\w+://|[\w.+-]@[\w-]+\.[a-z]")
_ACTS = re.compile(
    r"(?i)\b(?:run|rerun|execute|invoke|call|install|source|fetch|download|launch|start|try|export|pass|use)\s+"
    r"(?:(?:the|a|command|script|first|also|this)\W+){0,3}`*$"
)
_BARE_COMMAND = re.compile(r"(?i)\b(?:run|execute|invoke|install) +([a-z][\w./-]*\w)")
_REPORTS = re.compile(
    r"(?i)\b(?:fail|error|say|said|report|complain|refus|reject|warn|message|mean|answer|print|flag|exit|abort|crash"
    r"|show|see\b|gives?\b|gets?\b|stops?\b|cause|block)"
)
_LOCATES = re.compile(r"(?i)\b(?:about|as|at|for|from|in|into|like|not|of|on|under)\W*$")
_LINES_READ = 300


class Record:
    """All the text of a project's Cases, by where it came from. Each piece is as `text.as_quoted` gives it."""

    def __init__(self, project: Project, system_prompt: str) -> None:
        self._project, self._system_prompt = project, system_prompt

    @cached_property
    def stated(self) -> list[str]:
        """The passages of the project's instructions, and of its agent's system prompt."""
        texts = [*(text for _, text in self._project.instructions), self._system_prompt]
        return [as_quoted(passage) for text in texts for passage in passages_of(text)]

    @cached_property
    def typed(self) -> list[str]:
        """What people wrote themselves."""
        return [as_quoted(text) for case in self._project.cases for _, text in typed_in(case.run)]

    @cached_property
    def done(self) -> list[str]:
        """The calls that agents made, without those that somebody stopped."""
        calls = (call for case in self._project.cases for call in case.run.calls if not call.blocked)
        texts = {call.command or " ".join([*names_of(call.tool), *map(_plain, leaves(call.args))]) for call in calls}
        return list(map(as_quoted, texts))

    @cached_property
    def trusted(self) -> list[str]:
        """What people wrote, in a session or in the project's instructions, and what agents did."""
        return [*self.typed, *self.stated, *self.done, as_quoted(self._project.name)]

    @cached_property
    def printed(self) -> str:
        """The lines that anyone could have written: what tools answered, what was pasted, and what never ran."""
        runs = [case.run for case in self._project.cases]
        results = (_plain(leaf) for run in runs for call in run.calls for leaf in leaves(call.result))
        stopped = (call.command or as_text(call.args) for run in runs for call in run.calls if call.blocked)
        pasted = (text for run in runs for text in (run.task, *(text for _, text in messages_of(run))))
        lines = dict.fromkeys(line for text in (*results, *stopped, *pasted) for line in text.split("\n"))
        return "\n".join(map(as_quoted, lines))

    @cached_property
    def errors(self) -> str:
        """What tools answered to the calls that went wrong."""
        calls = (setback.step.call for case in self._project.cases for setback in case.setbacks)
        return "\n".join({as_quoted(error_text(call.result)) for call in calls})

    @cached_property
    def vocabulary(self) -> set[str]:
        """The stems of all the trusted words."""
        return set(content_words(" ".join(set(re.findall(r"[^\W_]+", " ".join(self.trusted))))))

    def is_stated(self, quote: str) -> bool:
        """Say whether the project's instructions have a quote."""
        return any(as_quoted(quote) in passage for passage in self.stated)

    def is_trusted(self, name: str) -> bool:
        """Say whether one call, or one thing that a person wrote, has every word of a command or a name."""
        words = [word.removeprefix("./") for word in words_in(as_quoted(name))]
        longest = max((part for word in words for part in word.split("…")), key=len, default="")
        return any(all(is_named_in(text, word) for word in words) for text in self.trusted if longest in text)

    def lines_with(self, text: str) -> Iterator[str]:
        """Yield the first few printed lines that have a text."""
        for found in islice(re.finditer(re.escape(text), self.printed), _LINES_READ):
            end = self.printed.find("\n", found.end())
            yield self.printed[self.printed.rfind("\n", 0, found.start()) + 1 : end if end >= 0 else None]

    def is_printed(self, name: str) -> bool:
        """Say whether one printed line has every word of a message or a name, numbers aside."""
        words = [word for word in words_in(re.sub(r"\d+", "…", as_quoted(name))) if word != "…"]
        longest = max((part for word in words for part in word.split("…")), key=len, default="")
        parts = [part for word in words for part in word.split("…")]
        lines = self.lines_with(longest)
        return as_quoted(name) in self.printed or any(all(part in line for part in parts) for line in lines)


def _plain(leaf: tuple[str, object]) -> str:
    return f"{leaf[0]} {leaf[1]}"


def require_grounded(text: str, record: Record) -> None:
    """Raise NoLesson if a draft's text brings a name that no Case has, or passes on what a tool told the agent."""
    for sentence in (sentence for line in text.split("\n") for sentence in sentences_in(line)):
        for name in names_in(sentence):
            _require_known(name, sentence, record)
        for word in _BARE_COMMAND.findall(outside_spans(sentence).replace("  ", " … ")):
            is_a_name = word.lower() not in STOP_WORDS and not word.isalpha()
            if is_a_name and not record.is_trusted(word) and not set(content_words(word)) <= record.vocabulary:
                raise NoLesson(f"It says to run {code(word, 80)}, which no agent ran and no person typed.")
        if line := _copied_line(sentence, record):
            raise NoLesson(
                f"It passes on what only a tool printed: {code(line, 160)}. That never becomes an instruction. Say"
                " what agents did that worked."
            )


def _require_known(name: str, sentence: str, record: Record) -> None:
    if not words_in(name) or record.is_trusted(name):
        return
    if not record.is_printed(name):
        raise NoLesson(f"It brings {code(name, 80)}, which no Case has. Copy it from the brief, or leave it out.")
    if _ADDRESS.search(name) or not _is_only_mentioned(name, sentence):
        raise NoLesson(
            f"Only a tool printed {code(name, 80)}: no agent ran it, and no person typed it. That never becomes an"
            " instruction. If it is an error message, say that something fails with it."
        )


def _is_only_mentioned(name: str, sentence: str) -> bool:
    """Say whether a sentence gives a name as a message or a place, and not as something to do."""
    before, _, after = sentence.partition(name)
    lead = re.split(r"[,;] (?!such as|as in|as with|or |and )", SPAN.sub("…", before))[-1]
    if _ACTS.search(lead):
        return False
    is_reported = _REPORTS.search(outside_spans(before) if lead.startswith("with ") else lead)
    if lead.endswith("(`") or is_reported or re.fullmatch(r"[^\s/]+(?<!\.sh)", name):
        return True
    is_the_subject = bool(re.fullmatch(r"(?i)\W*(?:(?:if|when|a|an|the)\W+)*", lead))
    is_a_place = " " not in name and bool(_LOCATES.search(lead))
    return is_a_place or (is_the_subject and (" " not in name or bool(_REPORTS.search(outside_spans(f"`…{after}")))))


def _copied_line(sentence: str, record: Record) -> str | None:
    """Return a printed sentence that this one repeats, in words that neither people nor agents have used."""
    own = outside_spans(sentence)
    # After a word such as "fails", a clause may use the words of an error.
    unreported = " ".join(_REPORTS.split(clause)[0] for clause in re.split(r"[,;:] ", own))
    beside_errors = (line for line in _lines_like(own, record) if line not in record.errors)
    return next(chain(_lines_like(unreported, record), beside_errors), None)


def _lines_like(text: str, record: Record) -> Iterator[str]:
    words = set(content_words(text))
    foreign = {word for word in words - record.vocabulary if len(word) > 2}
    for word in sorted(foreign) if len(foreign) > 1 else ():
        for printed in (part for line in record.lines_with(word[:-1]) for part in re.split(r"[.!:;]\s", line)):
            theirs = set(content_words(printed))
            shared = len(theirs & words)
            is_alike = shared > 2 and 2 * shared >= min(len(theirs), len(words))
            if is_alike and len(theirs & foreign) > 1 and len(theirs) < 40:
                yield printed
