"""The health of a hub's Skills."""

from hugskill.engines.health import Examiner, Health
from hugskill.evolution.check import Judge
from hugskill.lessons.scene import Library
from hugskill.library.store import Store


def health(store: Store) -> list[Health]:
    judge = Judge.of(store)
    library = Library(judge.base, judge.ontology.loaded)
    examiner = Examiner(judge.evidence, judge.config, library)
    return [examiner.health(skill) for skill in library.skills]
