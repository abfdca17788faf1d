"""List and call the forged tools of a merged Skill."""

from typing import Any

from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.library.config import read_config
from hugskill.library.evals import SkillTests, read_skill_tests
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE
from hugskill.recall.loading import load
from hugskill.replay.executable import call_tool
from hugskill.replay.sandbox.runner import Sandbox


def skill_tests_of(store: Store, skill: str) -> SkillTests:
    """Return the files, tests and tools of a merged Skill."""
    return read_skill_tests(store.in_force(), load(store, skill, "stub").details["path"].removesuffix(PAGE))


def run_tool(store: Store, skill: str, name: str, given: Any) -> Any:
    """Call a merged Skill's tool in the sandbox, and return its output."""
    tests = skill_tests_of(store, skill)
    if name not in tests.tools:
        raise BadInput(f"{skill} has no tool called {name}.", suggestion(name, tests.tools))
    return call_tool(Sandbox(read_config(store.base()).sandbox), tests, tests.tools[name], given)
