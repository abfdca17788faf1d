"""Redaction: the made-up credentials that it catches, and how much it changes in the real runs."""

import time
from collections import Counter
from collections.abc import Iterator

from benchmarks import disclosures
from benchmarks.credentials import CONTEXTS, QUOTINGS, leaked, settings, tokens
from benchmarks.histories import KEPT_APART, WORKED_ON
from benchmarks.support import Figure, data, share
from hugskill.grouping import grouped
from hugskill.runs import Call, Run
from hugskill.text import as_text
from hugskill.transcripts.files import find_files, read_files
from hugskill.transcripts.redaction import Redactor
from hugskill.transcripts.secrets.known import Known

DRAWS = 20
MOST_CHANGED = 0.001


def missed(seed: int = 0) -> list[tuple[str, str]]:
    """Each kind of which a piece got through, with the place where it stood."""
    planted = [(token, place, put(token.text)) for token in tokens(seed) for place, put in CONTEXTS.items()]
    planted += [(setting, place, put(setting.text)) for setting in settings(seed) for place, put in QUOTINGS.items()]
    return [
        (credential.kind, place)
        for credential, place, text in planted
        if leaked([credential], Redactor().text(text)) or leaked([credential], Redactor().value(text))
    ]


def _change(raw: Call, safe: Call) -> str:
    # Some of the public histories had marks in them already.
    was, now = (as_text(call[:3]).count("[redacted-") for call in (raw, safe))
    return "secret" if now > was else "home" if raw != safe else "none"


def _changes(runs: list[Run]) -> Iterator[str]:
    """What becomes of each call, when the Runs of a session are redacted together."""
    for session in grouped(range(len(runs)), lambda at: runs[at].session or at).values():
        redactor, known = Redactor(), Known()
        for draft in [redactor.draft(runs[at], known) for at in session]:
            yield from map(_change, draft.raw.calls, redactor.finished(draft, known).calls)


def _disclosed() -> Iterator[Figure]:
    for title, samples in (("worked on", disclosures.WORKED_ON), ("written later", disclosures.WRITTEN_LATER)):
        misses = [name for seed in range(DRAWS) for name, _ in disclosures.missed(samples, seed)]
        planted = DRAWS * len(samples) * len(disclosures.values())
        note = f"; missed: {', '.join(dict.fromkeys(misses))}" if misses else ""
        yield Figure(f"secrets with no shape caught, {title}", share(planted - len(misses), planted) + note)


def measure() -> Iterator[Figure]:
    misses = [miss for seed in range(DRAWS) for miss in missed(seed)]
    kinds = len(tokens()) + len(settings())
    planted = DRAWS * (len(tokens()) * len(CONTEXTS) + len(settings()) * len(QUOTINGS))
    caught = kinds - len({kind for kind, _ in misses})
    yield Figure(f"kinds caught in every place and all {DRAWS} draws", share(caught, kinds), "all", not misses)
    yield Figure("plantings caught", share(planted - len(misses), planted))
    yield from _disclosed()
    folders = {name: [f"runs/{name}"] for name in ("coding", "airline", "telecom")}
    for name, paths in (folders | {"histories": [f"histories/{name}" for name in (*WORKED_ON, *KEPT_APART)]}).items():
        runs = [run for run, _ in read_files(find_files(map(data, paths), []), [], Counter())]
        start = time.process_time()
        changes = Counter(_changes(runs))
        seconds, calls = time.process_time() - start, changes.total()
        yield Figure(
            f"{name}, calls with something taken for a secret",
            f"{changes['secret']:,} of {calls:,} ({changes['secret'] / calls:.3%}), in {seconds:.2f} s",
            f"under {MOST_CHANGED:.1%}",
            changes["secret"] < MOST_CHANGED * calls,
        )
        yield Figure(f"{name}, calls with only a home folder changed", share(changes["home"], calls))
