"""One in-process decision on IR-001, beside jsonschema validating the same arguments."""

import timeit
from collections.abc import Callable, Iterator

from jsonschema import Draft202012Validator

from benchmarks.support import ROOT, Figure, temporary_hub
from hugskill.git.repository import File
from hugskill.library.yamlfile import dump
from hugskill.ontology.gate import gate
from hugskill.ontology.history import History
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.rules import RuleSet
from hugskill.runs import Call

CALL = Call("query_risk", {"company_id": "C-17"})
SCHEMA = {"type": "object", "required": ["company_id"], "properties": {"company_id": {"type": "string"}}}
RESULT = {
    "verified": True,
    "filings": [{"year": 2000 + n, "title": f"Annual report {n}", "pages": n} for n in range(36)],
}
"""About 2 KB as JSON."""


def _microseconds(works: list[Callable[[], object]]) -> list[float]:
    """The best of interleaved rounds, so that a busy machine slows all of them alike."""
    rounds = [[timeit.timeit(work, number=2000) / 2000 * 1e6 for work in works] for _ in range(15)]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure() -> Iterator[Figure]:
    pack = parse_pack("pack.yaml", File((ROOT / "ontology/industry-research.yaml").read_bytes()))
    others = [{"id": f"R{n}", "tool": f"tool_{n}", "require": f"args.size < {n}"} for n in range(1000)]
    rules = RuleSet(pack.rules)
    crowded = RuleSet([*parse_pack("others.yaml", File(dump({"constraints": others}).encode())).rules, *pack.rules])
    verified = Call("verify_company", {"company_id": "C-17"}, RESULT)
    short = History(calls=[verified])
    long = History(calls=[verified, *(Call(f"tool_{n % 50}", {"size": n}, RESULT) for n in range(1000))])
    assert [gate(rules, history, CALL).decision for history in (short, long, History())] == ["allow", "allow", "deny"]
    validator = Draft202012Validator(SCHEMA)
    baseline, plain, *loaded = _microseconds(
        [
            lambda: validator.validate(CALL.args),
            lambda: gate(rules, short, CALL),
            lambda: gate(crowded, short, CALL),
            lambda: gate(rules, long, CALL),
        ]
    )
    yield Figure("jsonschema, with a validator made beforehand", f"{baseline:.1f} µs")
    yield Figure(
        "one decision, with the whole pack",
        f"{plain:.1f} µs, {plain / baseline:.1f} times that",
        "at most 25 µs",
        plain <= 25,
    )
    for name, time in zip(("with 1,000 other Rules", "after 1,000 other calls"), loaded, strict=True):
        yield Figure(name, f"{time / plain:.2f} times one decision", "at most 2 times", time <= 2 * plain)
    yield _through_the_api()


def _through_the_api() -> Figure:
    """The same decision as a program gets it, with the Rules read from git."""
    request = {"history": [{"tool": "verify_company", "args": CALL.args, "result": RESULT}], "call": CALL._asdict()}
    with temporary_hub() as hub:
        hub.approve(hub.propose(ROOT / "ontology/industry-research.yaml").proposal.id)
        assert hub.gate(request).decision.decision == "allow"
        seconds = min(timeit.repeat(lambda: hub.gate(request), number=5, repeat=15)) / 5
    return Figure("the same decision by Hub.gate", f"{seconds * 1000:.0f} ms")
