"""Write a job as the sections of a Skill: the steps that its Runs share, with the arguments that they share."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from hugskill.cases.case import Case
from hugskill.english import STOP_WORDS
from hugskill.grouping import grouped
from hugskill.lessons.playbooks.alike import DATE, GAP, TOPIC, shared_command, shared_outline, shared_text
from hugskill.lessons.playbooks.jobs import SHARED, Job, names_made, usual_words, words_of
from hugskill.runs import relative_to
from hugskill.text import code, count, listed
from hugskill.traces.moves import ANY_EDIT, Move, Verb, fetch_in, label_of
from hugskill.traces.steps import Words

_PROMPT = 500
_NEARLY_ALWAYS = 0.75
_VERSION_CONTROL = ("git", "gh")
_IN_EVERY_CHECKOUT = ("origin", "HEAD", ".")


def steps_of(job: Job) -> list[str]:
    """Return the job's steps as sentences. Files, sources and looks that follow one another are one step."""
    lines = []
    for verb, group in groupby(job.steps, key=lambda name: "look" if _SharedStep(job, name).only_looks else name[0]):
        steps = [_SharedStep(job, name) for name in group]
        if verb == Verb.READ:
            lines.append(f"Read {listed(code(step.path) for step in steps)}.")
        elif verb == Verb.FETCH:
            lines.append(f"Fetch {listed(code(step.address, 200) for step in steps)}.")
        elif verb == "look":
            lines.append(f"Look at {listed(code(step.command, 200) for step in steps)}.")
        else:
            lines += [
                f"Where it applies, {step.sentence[0].lower()}{step.sentence[1:]}"
                if verb in (Verb.RUN, Verb.CALL) and len(step.runs) < _NEARLY_ALWAYS * len(job.learning)
                else step.sentence
                for step in steps
            ]
    return lines


def says_more_than_its_request(job: Job) -> bool:
    """Say whether a job has a step that an agent could not tell from the request, or from how anyone uses git."""
    asked = usual_words(job.learning)
    return any(_SharedStep(job, name).is_particular(asked) for name in job.steps if name != ANY_EDIT)


def legend_for(steps: Sequence[str]) -> str:
    """Return a sentence on the gaps in these steps, if they have any."""
    meanings = {TOPIC: "comes from the request", DATE: "is today's", GAP: "differs each time"}
    used = [f"{code(gap)} {meaning}" for gap, meaning in meanings.items() if any(gap in step for step in steps)]
    return f"{listed(used)}." if used else ""


class _SharedStep:
    """One step of a job, with the arguments that its Runs agree on."""

    def __init__(self, job: Job, name: Words) -> None:
        self.name, self.runs = name, job.moves(name)
        self.cases = [case for case in job.learning if name in names_made(case)]
        later = ([move for move in case.moves if name in move.names] for case in job.cases[len(job.learning) :])
        self.later = [moves for moves in later if moves]
        self.only_looks = 2 * sum(all(move.only_looks for move in moves) for moves in self.runs) > len(self.runs)

    def _shared(self, texts: Iterable[str]) -> str:
        """Return what these texts share. There is one for each Run, and "" where a Run has none."""
        pairs = [(text, case.run.task) for text, case in zip(texts, self.cases, strict=True) if text]
        return shared_text(pairs) if len(pairs) >= SHARED * len(self.runs) else ""

    @property
    def path(self) -> str:
        return self._shared(moves[-1].given for moves in self.runs) if "*" in self.name[1] else self.name[1]

    @property
    def address(self) -> str:
        addresses = Counter(address for moves in self.runs for address in {move.given for move in moves})
        [(address, times)] = addresses.most_common(1)
        return address if times >= SHARED * len(self.runs) else self._shared(moves[0].given for moves in self.runs)

    @property
    def command(self) -> str:
        runs = [
            [tuple(relative_to(case.run.root or "", word) or "." for word in move.argv) for move in moves]
            for case, moves in zip(self.cases, self.runs, strict=True)
        ]
        settings = Counter(pair for moves in self.runs for pair in moves[0].variables.items())
        usual = (f"{key}={value}" for (key, value), times in settings.items() if times >= SHARED * len(runs))
        words: list[str] = []
        for word in shared_command(runs).split(" "):
            current = self._unless_outdated(word)
            if current != word and words and words[-1].startswith("--") and self._is_left_out(words[-1]):
                words.pop()
            else:
                words.append(current)
        return " ".join([*usual, *words])

    def _is_left_out(self, option: str) -> bool:
        """Say whether most later sessions of the job did without an option, so that its value needs no gap."""
        uses = [any(part.startswith(option) for move in moves for part in move.argv) for moves in self.later]
        return 2 * sum(uses) <= len(uses)

    def _unless_outdated(self, word: str) -> str:
        """Return a gap for a plain value, such as a branch, that the later sessions of the job have mostly dropped."""
        is_a_value = bool(re.fullmatch(r"\w[\w./-]*", word)) and word not in self.name
        kept = [any(word in part for move in moves for part in move.argv) for moves in self.later]
        return "<name>" if is_a_value and sum(kept) < _NEARLY_ALWAYS * len(kept) else word

    def is_particular(self, asked: set[str]) -> bool:
        """Say whether it has a file that is not among the `asked` words, or more than git's usual arguments."""
        if self.name[0] in (Verb.READ, Verb.WRITE):
            return "/" in self.name[1] or not words_of(posixpath.splitext(self.name[1])[0]) <= asked
        if self.name[0] != Verb.RUN or self.name[1] not in _VERSION_CONTROL:
            return True
        words = self.command.split()[len(self.name) - 1 :]
        values = (word for word in words if word not in _IN_EVERY_CHECKOUT and not re.fullmatch(r"-.*|<\w+>", word))
        switches = (word for word, after in pairwise([*words, "-"]) if word.startswith("--") and after.startswith("-"))
        return any(values) or (not self.only_looks and any(switches))

    @property
    def sentence(self) -> str:
        label = code(label_of(self.name))
        match self.name[0]:
            case Verb.RUN:
                return f"Run {code(self.command, 200)}."
            case Verb.SKILL:
                return f"Follow the Skill {label}."
            case Verb.SEARCH:
                return f"Search the web with {label}{self._queries()}."
            case Verb.AGENT:
                prompt = self._shared(_argument(moves[0], "prompt", "message") for moves in self.runs)
                task = f", with this task: {code(prompt, _PROMPT)}" if _says_something(prompt, 4) else "."
                are_several = 2 * sum(len(moves) > 1 for moves in self.runs) > len(self.runs)
                return (
                    f"Hand over to {'several sub-agents of the type' if are_several else 'the sub-agent'} {label}{task}"
                )
            case Verb.WRITE:
                return "Make the changes that the task needs." if self.name == ANY_EDIT else self._writing()
        return f"Call {label}{self._fixed_arguments()}."

    def _queries(self) -> str:
        """Return the queries that the Runs share, taking each Run's first together, then its second, and so on."""
        rounds = ([_argument(moves[at], "query", "q") if moves[at:] else "" for moves in self.runs] for at in range(4))
        queries = [code(query) for query in dict.fromkeys(map(self._shared, rounds)) if _says_something(query, 1)]
        return f", for {listed(queries)}" if queries else ""

    def _writing(self) -> str:
        texts = zip(map(_whole_text, self.runs), self.cases, strict=True)
        documents = [(text, case.run.task) for text, case in texts if text]
        if len(documents) < SHARED * len(self.runs):
            return f"Update {code(self.path)}."
        example = f", named like {code(posixpath.basename(self.runs[-1][-1].given))}" if GAP in self.path else ""
        outline = shared_outline(documents) if self.name[1].endswith((".md", ".mdx", ".txt")) else []
        headings = f", with the headings {listed(map(code, outline))}" if outline else ""
        return f"Write the result to {code(self.path)}{example}{headings}."

    def _fixed_arguments(self) -> str:
        given = (pair for moves in self.runs for pair in moves[0].step.call.args.items() if isinstance(pair[1], str))
        fixed = [pair for pair, times in Counter(given).items() if times == len(self.runs)]
        return f" with {listed(f'{code(key)} set to {code(value, 60)}' for key, value in fixed)}" if fixed else ""


def _whole_text(moves: list[Move]) -> str:
    """Return the last text that these moves wrote as a whole file."""
    texts = (move.step.command.stdin if move.step.command else _argument(move, "content", "input") for move in moves)
    return next((text for text in reversed(list(texts)) if text and "*** Update File" not in text), "")


def _argument(move: Move, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := move.step.call.args.get(key), str)), "")


def _says_something(text: str, least: int) -> bool:
    """Say whether a shared text can still be read: it has some words of its own, and far more words than gaps."""
    words = re.findall(r"[^\W_]+", text.replace(DATE, "").replace(TOPIC, "").lower())
    return sum(word not in STOP_WORDS for word in words) >= least and (least < 2 or len(words) >= 4 * text.count(GAP))


def _fetched(case: Case) -> set[Words]:
    moves = (fetch_in(step) for step in case.steps if not step.error)
    return case.once("fetched", lambda: {name for move in moves if move for name in move.names})


def dead_sources(job: Job, cases: Sequence[Case]) -> Iterator[str]:
    """Yield a warning for each source that failed in several of the job's sessions, and has worked in no Case."""
    tried = {
        name
        for case in job.learning
        for step in case.steps
        if step.error and (move := fetch_in(step))
        for name in move.names
    }
    alive = {name for case in cases for name in tried & (case.move_names | _fetched(case))} if tried else set()
    failures = [
        (name, case.id, step.error.line)
        for case in job.learning
        for step in case.steps
        if step.error and (move := fetch_in(step))
        for name in [name for name in move.names if name not in alive][-1:]
    ]
    for name, same in grouped(failures, lambda failure: failure[0]).items():
        if (sessions := len({case_id for _, case_id, _ in same})) > 1:
            answer = f" with {code(same[-1][2], 80)}" if same[-1][2] else ""
            failed = f"It failed{answer} in {count(sessions, 'session')}"
            yield f"Do not fetch {code(label_of(name))}. {failed}, and has never worked."
