from random import Random

import pytest

from fuzz.mutation import mutated
from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_reads_each_of_its_seeds_to_the_end(name):
    target = TARGETS[name].start()
    assert [seed for seed in TARGETS[name].seeds() if not target(seed)] == []


@pytest.mark.parametrize("name", TARGETS)
def test_mutation_gives_new_inputs(name):
    seed = TARGETS[name].seeds()[0]
    assert len({mutated(seed, TARGETS[name].syntax, Random(number)) for number in range(20)}) > 10
