"""Redaction: the made-up credentials that it catches, and how much it changes in the real runs."""

import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.credentials import CONTEXTS, QUOTINGS, leaked, settings, tokens
from benchmarks.support import Figure, data, share
from hugskill.runs import Call
from hugskill.transcripts.files import find_files, read_files
from hugskill.transcripts.redaction import Redactor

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


def _change(call: Call) -> str:
    redactor, fields = Redactor(), [call.tool, call.args, call.result]
    clean = redactor.value(fields)
    return "secret" if redactor.count else "home" if clean != fields else "none"


def measure() -> Iterator[Figure]:
    misses = [miss for seed in range(DRAWS) for miss in missed(seed)]
    kinds = len(tokens()) + len(settings())
    planted = DRAWS * (len(tokens()) * len(CONTEXTS) + len(settings()) * len(QUOTINGS))
    caught = kinds - len({kind for kind, _ in misses})
    yield Figure(f"kinds caught in every place and all {DRAWS} draws", share(caught, kinds), "all", not misses)
    yield Figure("plantings caught", share(planted - len(misses), planted))
    for name in ("coding", "airline", "telecom"):
        runs = [run for run, _ in read_files(find_files([data(f"runs/{name}")], []), [], Counter())]
        start = time.process_time()
        changes = Counter(_change(call) for run in runs for call in run.calls)
        seconds, calls = time.process_time() - start, changes.total()
        yield Figure(
            f"{name}, calls with something taken for a secret",
            f"{changes['secret']:,} of {calls:,} ({changes['secret'] / calls:.3%}), in {seconds:.2f} s",
            f"under {MOST_CHANGED:.1%}",
            changes["secret"] < MOST_CHANGED * calls,
        )
        yield Figure(f"{name}, calls with only a home folder changed", share(changes["home"], calls))
