import cProfile
import pstats

from benchmarks.long_run import long_run
from hugskill.traces.recovery import failures_of
from hugskill.traces.splitting import steps_of
from hugskill.transcripts.readers.native import run_from_json
from tests.support import preview


class CountedSteps(list):
    """Counts the steps that are taken from it."""

    taken = 0

    def __getitem__(self, at):
        found = super().__getitem__(at)
        self.taken += len(found) if isinstance(at, slice) else 1
        return found

    def __iter__(self):
        self.taken += len(self)
        return super().__iter__()


def steps_taken(size):
    steps = CountedSteps(steps_of(run_from_json(long_run(size))))
    failures_of(steps)
    return steps.taken


def test_the_search_for_fixes_grows_in_step_with_a_run():
    assert steps_taken(2000) < 13 * steps_taken(200)


def functions_called_by_learn(size):
    with cProfile.Profile() as profile:
        preview([long_run(size)])
    return pstats.Stats(profile).total_calls


def test_learning_grows_in_step_with_a_run():
    functions_called_by_learn(20)
    assert functions_called_by_learn(2000) < 4.4 * functions_called_by_learn(500)
