"""Redact in each file of a session the secrets that its other files have shown, such as a sub-agent's."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hugskill.grouping import connected
from hugskill.runs import Call, Run
from hugskill.transcripts.redaction import Draft, Redactor, texts_in
from hugskill.transcripts.secrets.fingerprints import Fingerprint, recognised_in
from hugskill.transcripts.secrets.known import Known

SALT = "a session's files"


class Secrets(NamedTuple):
    """A redacted Run, with the fingerprints of the secrets that its file has shown in its session."""

    head: Run
    """The Run without its calls."""
    path: str
    calls: Callable[[], tuple[Call, ...]]
    fingerprints: Sequence[Fingerprint]


def without_each_others(runs: Sequence[Secrets], redactor: Redactor) -> Iterator[tuple[int, Run]]:
    """Yield each Run that has a secret from another file of its session, redacted anew, with its place in `runs`."""
    if not any(one.fingerprints for one in runs):
        return
    parents = {one.head.parent for one in runs}

    def names(at: int) -> list[str]:
        head = runs[at].head
        return [name for name in (head.session, head.parent, head.id if head.id in parents else None) if name]

    for session in connected(list(range(len(runs))), names):
        shown = [runs[at] for at in session if runs[at].fingerprints]
        for at in session if shown else ():
            if others := [mark for one in shown if one.path != runs[at].path for mark in one.fingerprints]:
                run = runs[at].head._replace(calls=runs[at].calls())
                text = "\n".join(texts_in([run.task, run.calls, run.user_messages, run.output]))
                if found := recognised_in(text, others, SALT):
                    yield at, redactor.finished(Draft(run, run, [0] * (len(run.calls) + 1), {}), Known(sorted(found)))
