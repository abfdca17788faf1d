"""The runs that were made of one exact change, and what they show."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.replay.agent import statistics
from hugskill.replay.agent.rig import EvalRun
from hugskill.replay.agent.statistics import Judgement, Pair
from hugskill.text import count

SIDES = ("base", "proposal")


class FinishedRun(NamedTuple):
    """One run of the agent, with the pair and the side that it belongs to."""

    pair: int
    side: str
    trial: EvalRun

    def line(self) -> str:
        """Return it as one line of a results file."""
        return json.dumps({"pair": self.pair, "side": self.side, **self.trial._asdict()})


def read_made(path: Path) -> list[FinishedRun]:
    """Read a results file. A line that an interruption cut short is a run that was never made."""
    made = []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            fields = json.loads(line)
            made.append(FinishedRun(int(fields.pop("pair")), SIDES[SIDES.index(fields.pop("side"))], EvalRun(**fields)))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
    return made


def append_made(path: Path, made: Iterable[FinishedRun]) -> None:
    """Add runs to a results file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{one.line()}" for one in made))


@dataclass(frozen=True)
class Standing:
    """The planned pairs of runs for one change, and the runs that are made so far."""

    key: str
    """The digest of all that was tested: both libraries, the evals and the agent's settings."""
    order: Sequence[str]
    """The eval of each planned pair."""
    kept: frozenset[str]
    skills: tuple[str, ...]
    made: Sequence[FinishedRun]

    def trial(self, pair: int, side: str) -> EvalRun | None:
        """Return the first run that had no error, so that running again cannot improve a result."""
        trials = [one.trial for one in self.made if (one.pair, one.side) == (pair, side)]
        return next((trial for trial in trials if not trial.error), trials[-1] if trials else None)

    @property
    def judgement(self) -> Judgement:
        """What the runs so far show."""
        pairs: list[Pair | None] = []
        for number, name in enumerate(self.order):
            before, after = (self.trial(number, side) for side in SIDES)
            if not before or not after:
                break
            pairs.append(None if before.error or after.error else Pair(name, before.success, after.success))
        judgement = statistics.judge(pairs, len(self.order), set(self.order), self.kept)
        errors = Counter(one.side for one in self.made if one.trial.error)
        if judgement.verdict == "pass" and errors["proposal"] - errors["base"] > max(2, len(judgement.pairs) / 4):
            return judgement._replace(verdict="inconclusive", reason="runs end in errors far more often with it")
        if not judgement.is_final and errors:
            last = next(one.trial.error for one in reversed(self.made) if one.trial.error)
            return judgement._replace(reason=f"{count(errors.total(), 'run')} ended in an error, the last in {last}")
        return judgement

    def _side(self, side: str) -> dict[str, Any]:
        trials = [one.trial for one in self.made if one.side == side]
        sound = [trial for trial in trials if not trial.error]
        means = {
            name: round(sum(getattr(trial, name) for trial in sound) / len(sound), 1) if sound else None
            for name in ("calls", "tokens", "seconds")
        }
        return {
            "successes": sum(pair.after if side == "proposal" else pair.before for pair in self.judgement.pairs),
            "runs": len(sound),
            "errors": len(trials) - len(sound),
            "loaded": sum(bool(set(trial.loaded) & set(self.skills)) for trial in sound),
            **means,
        }

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        judgement = self.judgement
        wins, losses = statistics.tally(judgement.pairs)
        costs = [one.trial.cost for one in self.made if one.trial.cost is not None]
        return {
            "verdict": judgement.verdict,
            "reason": judgement.reason,
            "finished": judgement.is_final,
            "pairs": len(judgement.pairs),
            "most_pairs": len(self.order),
            "wins": wins,
            "losses": losses,
            "regressions": sorted({pair.eval for pair in judgement.pairs if pair.after < pair.before}),
            "p": round(statistics.sign_test(max(wins, losses), min(wins, losses)), 5),
            "level": round(statistics.level_for(len(self.order)), 5),
            "interval": [round(end, 3) for end in statistics.interval(judgement.pairs)],
            **{side: self._side(side) for side in SIDES},
            "cost": round(sum(costs), 4) if costs else None,
            "contents": self.key,
        }

    def lines(self) -> list[str]:
        """Return the result as sentences for a reviewer."""
        facts = self.to_json()
        head = f"The verdict of agent replay is {facts['verdict']}: {facts['reason']}."
        if not facts["pairs"]:
            return [head]
        base, new = (facts[side] for side in SIDES)
        low, high = facts["interval"]
        lost = f" ({', '.join(facts['regressions'])})" if facts["losses"] else ""
        return [
            head,
            (
                f"In {count(facts['pairs'], 'pair')} the agent succeeded {base['successes']} times without it and"
                f" {new['successes']} with it: {facts['wins']} gained, {facts['losses']} lost{lost}."
            ),
            (
                f"The change in success is {low:+.0%} to {high:+.0%}. The sign test gives p = {facts['p']:.3g}; it"
                f" stops at {facts['level']:.3g}, or when {facts['most_pairs']} pairs could not reach that."
            ),
            f"The Skill was loaded in {new['loaded']} of {count(new['runs'], 'run')} with it.",
            (
                f"A run took {base['calls']} → {new['calls']} calls, {base['tokens']:,.0f} → {new['tokens']:,.0f}"
                f" tokens and {base['seconds']} → {new['seconds']} s. Errors, which are not losses: {base['errors']} →"
                f" {new['errors']}."
            ),
        ]
