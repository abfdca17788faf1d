"""Write a job as the sections of a Skill: the steps that its Runs share, with the arguments that they share."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from hugskill.cases.case import Case
from hugskill.english import STOP_WORDS, key_words, plain_words
from hugskill.grouping import grouped
from hugskill.lessons.playbooks.alike import DATE, GAP, TOPIC, shared_command, shared_outline, shared_text
from hugskill.lessons.playbooks.jobs import SHARED, Job, names_made, spaced_out, usual_words, words_asked, words_of
from hugskill.runs import relative_to
from hugskill.text import code, count, listed, one_line
from hugskill.traces.moves import ANY_EDIT, Move, Verb, fetch_in, label_of
from hugskill.traces.requests import request_in
from hugskill.traces.steps import Words

_TITLE_WORDS = 5
_PROMPT = 500


def requests_of(job: Job) -> list[str]:
    """Return the two requests that have most of what the others have, with a gap for each number."""
    uses = Counter(word for case in job.learning for word in words_asked(case))

    def merit(case: Case) -> tuple[bool, float]:
        words, made = words_asked(case), names_made(case)
        is_typical = 2 * sum(name in made for name in job.steps) > len(job.steps)
        return is_typical, sum(uses[word] - 1 for word in words) / (len(words) + 2)

    texts = (request_in(case.run) for case in sorted(job.learning, key=merit, reverse=True))
    plain = (one_line(re.sub(r"\S*\d[^\s,]*(?<![.:])", GAP, text), 140).rstrip(".!") for text in texts if text)
    return [same[0] for same in grouped(plain, lambda text: frozenset(words_of(text))).values()][:2]


def title_of(job: Job) -> str:
    """Name a job by the words that most of its requests have, as the most typical one spells and orders them."""
    usual = usual_words(job.learning)
    typical = dict.fromkeys(plain_words(spaced_out(next(iter(requests_of(job)), ""))))
    words = [word for word in typical if key_words(word)[0] in usual]
    return " ".join(words[:_TITLE_WORDS]) or " ".join(job.words) or label_of(job.steps[-1])


def steps_of(job: Job) -> list[str]:
    """Return the job's steps as sentences. Files, sources and looks that follow one another are one step."""
    lines = []
    for verb, group in groupby(job.steps, key=lambda name: "look" if job.moves(name)[0][0].only_looks else name[0]):
        steps = [_SharedStep(job, name) for name in group]
        if verb == Verb.READ:
            lines.append(f"Read {listed(code(step.path) for step in steps)}.")
        elif verb == Verb.FETCH:
            lines.append(f"Fetch {listed(code(step.address, 200) for step in steps)}.")
        elif verb == "look":
            lines.append(f"Look at {listed(code(step.command, 200) for step in steps)}.")
        else:
            lines += [step.sentence for step in steps]
    return lines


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
        return " ".join([*usual, shared_command(runs)])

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


def dead_sources(job: Job, cases: Sequence[Case]) -> Iterator[str]:
    """Yield a warning for each source that failed in several of the job's sessions, and has worked in no Case."""
    alive = {name for case in cases for move in case.moves for name in move.names}
    alive |= {
        name
        for case in cases
        for step in case.steps
        if not step.error and (move := fetch_in(step))
        for name in move.names
    }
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
