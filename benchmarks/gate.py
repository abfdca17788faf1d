"""One in-process decision on IR-001, beside jsonschema validating the same arguments."""

import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import Draft202012Validator

from benchmarks.support import ROOT, Figure, temporary_hub
from hugskill import Hub, Session
from hugskill.git.repository import File, Repo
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
    for name, taken in zip(("with 1,000 other Rules", "after 1,000 other calls"), loaded, strict=True):
        yield Figure(name, f"{taken / plain:.2f} times one decision", "at most 2 times", taken <= 2 * plain)
    yield from _through_the_api(others, validator)


def _through_the_api(others: list[dict[str, str]], validator: Draft202012Validator) -> Iterator[Figure]:
    """The same decision as a program gets it, from a hub that has merged the pack and 1,000 other Rules."""
    request = {"history": [{"tool": "verify_company", "args": CALL.args, "result": RESULT}], "call": CALL._asdict()}
    with temporary_hub(ROOT / "ontology/industry-research.yaml") as hub:
        _merge(hub, "others", others)
        with hub.session("Assess C-17", project="research") as session:
            assert not session.check(CALL.tool, CALL.args).allowed
            session.record("verify_company", CALL.args, RESULT)
            assert session.check(CALL.tool, CALL.args).allowed
            assert hub.gate(request).decision.decision == "allow"
            baseline, check = _microseconds(
                [lambda: validator.validate(CALL.args), lambda: session.check(CALL.tool, CALL.args)]
            )
            yield Figure(
                "Session.check, with 1,000 other Rules",
                f"{check:.1f} µs, {check / baseline:.1f} times jsonschema",
                "at most 5 times",
                check <= 5 * baseline,
            )
            asked = min(timeit.repeat(lambda: hub.gate(request), number=100, repeat=15)) / 100 * 1e6
            yield Figure("the same decision by Hub.gate", f"{asked:.0f} µs, {asked / baseline:.0f} times jsonschema")
            for name, merge in (("hugskill approve", _merge), ("plain git", _commit)):
                seconds = min(_seconds_to_see(merge, hub, session, f"{merge.__name__[1:]}-{n}") for n in range(3))
                yield Figure(
                    f"until an open session holds to a Rule merged by {name}",
                    f"{seconds:.2f} s",
                    "at most 1 s",
                    seconds <= 1,
                )


def _merge(hub: Hub, name: str, constraints: list[Any]) -> None:
    """Merges through another Hub object, of which the session knows nothing."""
    (path := hub.path.parent / f"{name}.yaml").write_text(dump({"constraints": constraints}))
    other = Hub(hub.path)
    other.approve(other.propose(path).proposal.id)


def _commit(hub: Hub, name: str, constraints: list[Any]) -> None:
    (hub.path / f"ontology/{name}.yaml").write_text(dump({"constraints": constraints}))
    Repo(hub.path).run("add", "ontology")
    Repo(hub.path).run("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "commit", "-m", name)


def _seconds_to_see(merge: Callable[[Hub, str, list[Any]], None], hub: Hub, session: Session, tool: str) -> float:
    assert session.check(tool).allowed
    merge(hub, tool, [{"id": tool, "tool": tool, "forbid": True, "mode": "enforce"}])
    start = time.perf_counter()
    while session.check(tool).allowed:
        time.sleep(0.005)
    return time.perf_counter() - start
