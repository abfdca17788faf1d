"""The part of `check` that runs code, and that counts what a real agent did."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hugskill.check.safety import scan
from hugskill.english import plain_words
from hugskill.findings import Finding
from hugskill.git.repository import Changes, Repo
from hugskill.git.tree import LIBRARY, Tree
from hugskill.ledger.open_proposals import Proposal
from hugskill.library.config import Config
from hugskill.library.delivery import is_delivered
from hugskill.library.evals import EVALS_FOLDER, SkillTests, is_test_file, read_skill_tests
from hugskill.library.skills import PAGE, folder_of, parse_loosely
from hugskill.library.yamlfile import BrokenFile
from hugskill.replay.agent.experiment import Experiment
from hugskill.replay.agent.standing import Standing
from hugskill.replay.executable import ExecutionResult, run_tests
from hugskill.replay.sandbox.runner import NoSandbox, Sandbox


@dataclass
class Execution:
    """What running a Proposal's tests showed, and what a real agent's runs of it did."""

    tests: list[ExecutionResult] = field(default_factory=list)
    agent: Standing | None = None
    findings: list[Finding] = field(default_factory=list)


def results_folder(repo: Repo) -> Path:
    """Return the folder of agent replay's results, which is outside anything that a branch can carry."""
    return repo.own_dir / "replays"


def testable(*trees: Tree, prefixes: tuple[str, ...]) -> set[str]:
    """Return the folders of the Skills that have evals or tools, in any of these versions."""
    paths = (path for tree in trees for prefix in prefixes for path in tree.paths(prefix))
    return {folder for path in paths if is_test_file(path) and (folder := folder_of(path))}


def tested_folders(base: Tree, changes: Changes) -> set[str]:
    """Return the folders of the changed Skills that have evals or tools."""
    changed = {folder for path in changes if (folder := folder_of(path))}
    return changed & testable(
        base, base.changed(changes), prefixes=tuple({f"library/{f.split('/')[1]}/" for f in changed})
    )


def execute(base: Tree, changes: Changes, config: Config, proposal: Proposal) -> Execution:
    """Run the tests of the changed Skills, and count their agent replay.

    The caller has found no error, so nothing runs that the scan or lint refused.
    """
    after, folders, done = base.changed(changes), tested_folders(base, changes), Execution()
    sandbox = Sandbox(config.sandbox)
    try:
        for folder in sorted(folder for folder in folders if after.paths(folder)):
            _test(sandbox, base, read_skill_tests(after, folder), done)
    except NoSandbox as error:
        done.findings.append(Finding("no-sandbox", f"Its tests did not run. {error.message}", error.hint, "pending"))
    experiment = Experiment(base, after, folders, config.agent)
    if base.repo and config.agent and experiment.tasks:
        standing = experiment.standing(results_folder(base.repo))
        done.agent = standing if standing.made else None
    is_upkeep = proposal.origin == "upkeep" and _says_nothing_new(base, changes)
    is_needed = config.agent.get("required") and not is_upkeep and _changes_what_agents_read(after, changes)
    done.findings += _agent_findings(proposal.id, done.agent, bool(is_needed), bool(experiment.tasks))
    return done


def _test(sandbox: Sandbox, base: Tree, tests: SkillTests, done: Execution) -> None:
    scripts = {tests.folder + tool.script: tests.files[tool.script] for tool in tests.tools.values()}
    if hazards := [found._replace(level="error") for path, file in scripts.items() for found in scan(path, file)]:
        done.findings += hazards
        return
    outcomes = [*run_tests(sandbox, tests), *_of_the_base(sandbox, base, tests)]
    done.tests += outcomes
    fix = "Mend the script. To change what a test of the base demands, first propose the new test by itself."
    done.findings += [
        Finding("test", f"{one.name[0].upper()}{one.name[1:]} fails: {one.fault}.", fix, path=one.path)
        for one in outcomes
        if one.fault
    ]


def _of_the_base(sandbox: Sandbox, base: Tree, tests: SkillTests) -> Iterator[ExecutionResult]:
    """Run on the new scripts the tests that the Proposal edits or drops.

    One that fails on the base too does not count.
    """
    with suppress(BrokenFile):
        old = read_skill_tests(base, tests.folder)
        judges = {path: file for path, file in old.files.items() if path.startswith(EVALS_FOLDER)}
        is_same = all(
            tests.files.get(path) == file for path, file in judges.items() if not path.endswith("/evals.json")
        )
        old = old._replace(
            smoke=[smoke for smoke in old.smoke if not is_same or smoke not in tests.smoke],
            tools={
                name: tool._replace(tests=[test for test in tool.tests if test not in tests.tools[name].tests])
                for name, tool in old.tools.items()
                if name in tests.tools
            },
        )
        tools = {name: tests.tools[name]._replace(tests=tool.tests) for name, tool in old.tools.items()}
        new = old._replace(files={**tests.files, **judges}, tools=tools)
        for was, now in zip(run_tests(sandbox, old), run_tests(sandbox, new), strict=True):
            if not was.fault:
                yield now._replace(name=f"the base's test, {now.name},")


def _says_nothing_new(base: Tree, changes: Changes) -> bool:
    """Say whether a change only moves or drops what the base's pages say, since any branch can call itself upkeep."""
    old = {path: parse_loosely(path, file.data) for path, file in base.files(LIBRARY, changes)}
    known = {line for page in old.values() for line in page.body.splitlines()}
    known |= {"", *(f"## From {page.name}" for page in old.values())}
    words = {word for page in old.values() for word in plain_words(page.description)}
    pages = (parse_loosely(path, file.data) for path, file in changes.items() if file)
    return all(
        page.path in old
        and known.issuperset(page.body.splitlines())
        and words.issuperset(plain_words(page.description))
        for page in pages
    )


def _changes_what_agents_read(after: Tree, changes: Changes) -> bool:
    return any(
        (folder := folder_of(path)) and is_delivered(path.removeprefix(folder)) and after.file(folder + PAGE)
        for path in changes
    )


def _agent_findings(name: str, standing: Standing | None, is_needed: bool, has_evals: bool) -> Iterator[Finding]:
    verdict = standing.judgement.verdict if standing else None
    if standing and verdict == "fail":
        yield Finding("agent-replay", f"In agent replay, {standing.judgement.reason}.", "Mend the Skill.")
    elif is_needed and verdict != "pass":
        state = standing.judgement.reason if standing else "none has been made of these contents"
        write_one = "Give the Skill an eval with a `check`; see docs/replay.md."
        fix = f"Run `hugskill replay {name}`." if has_evals else write_one
        yield Finding("agent-replay", f"The config asks for an agent replay that passes, and {state}.", fix, "pending")
