"""Facts, from sessions of several people in several checkouts."""

import pytest

from benchmarks.plants import fails, shell
from tests.support import git, passing, preview, run, text_of, write_runs, write_tree

ROOTS = ("/home/ana/shop", "/home/bo/code/shop/.worktrees/cart", "/home/cy/src/shop-2")
IGNORED = "The following paths are ignored by one of your .gitignore files:\ndist\nhint: Use -f to add them."


def host(name, error=None, result="ok", **args):
    return {"tool": name, "args": args, "result": error or result, "ok": not error}


def reads(root, path, error=None, **more):
    return host("Read", error, file_path=f"{root}/{path}", **more)


def sessions(calls, count=4, start=0):
    """`calls` makes a Run's calls from the root of its checkout."""
    return [run(n, calls(ROOTS[n % 3]), cwd=ROOTS[n % 3]) for n in range(start, start + count)]


def guessed(root):
    return [reads(root, "conf/lint.yml", "File does not exist."), reads(root, "conf/lint.yaml")]


FACTS = {
    "a file": (guessed, "Use `conf/lint.yaml`, not `conf/lint.yml`. That file does not exist."),
    "a folder": (
        lambda root: [fails("ls specs/", "ls: specs/: No such file or directory"), reads(root, "spec/cart.js")],
        "Look in `spec/`, not `specs/`. That folder does not exist.",
    ),
    "a size": (
        lambda root: [
            reads(root, "src/all.js", "File content exceeds maximum allowed tokens. Use offset and limit."),
            reads(root, "src/all.js", offset=1, limit=90),
        ],
        "Search `src/all.js` first, and read it with `offset` and `limit`. It is too large for `Read` to take whole.",
    ),
    "an ignored folder": (
        lambda root: [fails("git add src dist/app.js", IGNORED), shell("git add -f src dist/app.js")],
        "Leave `dist` out of `git add`. It is in `.gitignore`, so git refuses to add it.",
    ),
    "a missing program": (
        lambda root: [fails("seek total src", "bash: seek: command not found"), host("Grep", pattern="total")],
        "On Linux, do not use `seek`; use `Grep` in its place. It is not installed: `seek: command not found`.",
    ),
    "a missing runner": (
        lambda root: [fails("timeout 60 make check", "zsh: command not found: timeout"), shell("make check")],
        "On Linux, run commands without `timeout`. It is not installed: `command not found: timeout`.",
    ),
    "a field": (
        lambda root: [fails("forge view --json id,done", 'Unknown JSON field: "done"'), shell("forge list")],
        'Do not use `forge view --json done`. The version here does not have it (`Unknown JSON field: "done"`).',
    ),
    "a directory": (
        lambda root: [fails("bricks lint", "error: no Brickfile found"), shell(f"cd {root}/web && bricks lint")],
        "Run `bricks lint` in `web/`. Elsewhere that fails with `error: no Brickfile found`.",
    ),
    "more time": (
        lambda root: [
            fails("make e2e", "Exit code 143\nCommand timed out after 2m 0s"),
            {"tool": "shell", "args": {"command": "make e2e", "timeout": 600000}, "result": "ok"},
        ],
        "Run `make e2e` with `timeout` set to `600000`. It needs more time than it gets otherwise: `Command timed out"
        " after 2m 0s`.",
    ),
    "a Skill": (
        lambda root: [host("Skill", "Unknown skill: commit", skill="commit"), shell("git commit -m x")],
        "Do not call `Skill` with `skill` set to `commit`; run `git commit` yourself. There is no such skill here:"
        " `Unknown skill: commit`.",
    ),
    "a tool": (
        lambda root: [host("Browse", "Error: No such tool available: Browse"), shell("curl localhost")],
        "Do not call the tool `Browse`. There is no such tool here: `Error: No such tool available: Browse`.",
    ),
    "a value": (
        lambda root: [
            host("Tell", '<tool_use_error>cannot stop "all"</tool_use_error>', to="all"),
            host("Tell", to="a"),
        ],
        'Do not call `Tell` with `to` set to `all`. It answers `cannot stop "all"`.',
    ),
    "a document": (
        lambda root: [reads(root, "docs/gaps.md", "File does not exist."), reads(root, "docs/index.md")],
        "Do not look for `docs/gaps.md`, even if a prompt names it. That file does not exist.",
    ),
    "a pattern": (
        lambda root: [
            fails("forge get tree?deep=1", "zsh: no matches found: tree?deep=1"),
            shell("forge get 'tree?deep=1'"),
        ],
        "In zsh, quote any argument of `forge get` that has `?` in it. The shell takes it for a file pattern, and stops"
        " with `no matches found`.",
    ),
}


@pytest.mark.parametrize("kind", FACTS)
def test_each_fact_is_taught_and_its_guard_flags_only_the_mistake(hub, kind):
    calls, text = FACTS[kind]
    [(report, draft)] = hub.learn(write_runs(sessions(calls))).proposals
    assert [lesson.text for lesson in draft.lessons] == [text]
    hub.approve(report.proposal.id)
    assert [flag.number for flag in hub.audit(write_runs(sessions(calls, 1, start=9))).flags] == [0]
    assert hub.learn(write_runs(sessions(calls, start=20))).proposals == []


@pytest.mark.parametrize(("count", "lessons"), [(2, 0), (3, 1)])
def test_a_fact_is_drawn_from_two_sessions_and_tested_on_a_third(count, lessons):
    assert len(passing(sessions(guessed, count))) == lessons


@pytest.mark.parametrize("call", [reads(ROOTS[0], "conf/lint.yml"), shell("git mv conf/lint.yaml conf/lint.yml")])
def test_a_path_that_has_since_appeared_is_not_proposed(call):
    assert passing([*sessions(guessed), *sessions(lambda root: [call], 1, start=9)]) == []


def test_a_path_whose_counterpart_has_since_gone_too_is_not_proposed():
    gone = sessions(lambda root: [reads(root, "conf/lint.yaml", "File does not exist.")], 1, start=9)
    assert passing([*sessions(guessed), *gone]) == []


@pytest.mark.parametrize("opened", ["conf/tsconfig.yml", "vendor/tools/conf/readme.md"])
def test_whatever_was_opened_next_is_no_counterpart(opened):
    assert passing(sessions(lambda root: [guessed(root)[0], reads(root, opened)])) == []


def test_a_directory_that_an_earlier_call_moved_to_is_taught_once_for_all_its_errors():
    def calls(root):
        name = root.split("/")[2]
        lost = {**fails(f"wc -l web/{name}.js", f"wc: web/{name}.js: No such file or directory"), "cwd": f"{root}/web"}
        return [reads(root, f"web/{name}.js"), shell("cd web"), lost, shell(f"cd {root} && wc -l web/{name}.js")]

    [text] = passing(sessions(calls))
    assert text.startswith("Stay in the repository root")


def test_a_case_that_a_person_has_put_down_to_the_environment_is_no_evidence(hub):
    hub.ingest(write_runs(sessions(guessed, 3)))
    hub.overrule("r1", "environment")
    assert hub.learn().proposals == []


def test_the_line_of_the_instructions_that_gives_the_wrong_path_is_named_and_mended(shop, monkeypatch):
    write_tree(shop, {"CLAUDE.md": "# Shop\n\nThe rules are in `conf/lint.yml`.\nNever edit conf/lint.yml.bak.\n"})
    monkeypatch.chdir(shop)
    [lesson] = preview(sessions(guessed)).to_json()["proposals"][0]["lessons"]
    assert lesson["mends"] == [
        {
            "file": "CLAUDE.md",
            "line": 3,
            "text": "The rules are in `conf/lint.yml`.",
            "mended": "The rules are in `conf/lint.yaml`.",
        }
    ]


def test_facts_go_into_a_few_skills_by_topic_that_pass_in_a_fresh_clone(hub):
    runs = [one for at, (calls, _) in enumerate(FACTS.values()) for one in sessions(calls, start=6 * at)]
    proposals = hub.learn(write_runs(runs)).proposals
    assert {draft.name: len(draft.lessons) for _, draft in proposals} == {"shop-finding-files": 4, "shop-commands": 10}
    git(".", "clone", "-q", str(hub.path), "clone")
    assert [report.verdict for report in type(hub)("clone").proposals()] == ["pass", "pass"]


def test_a_skills_description_names_what_its_lessons_are_about():
    long = "packages/checkout/src/components/summary/Totals"
    calls = [reads("", f"{long}.ts", "File does not exist."), reads("", f"{long}.tsx")]
    [(_, draft)] = preview([run(number, calls) for number in range(4)]).proposals
    assert "such as Totals.tsx. Read this in shop before you look for or open a file." in text_of(draft)


def test_a_later_fact_joins_the_skill_of_its_topic(hub):
    hub.approve(hub.learn(write_runs(sessions(guessed))).proposals[0][0].proposal.id)
    [(report, _)] = hub.learn(write_runs(sessions(FACTS["a folder"][0], start=10))).proposals
    hub.approve(report.proposal.id)
    page = (hub.path / "library/skills/shop-finding-files/SKILL.md").read_text()
    assert [line[:12] for line in page.splitlines()[-2:]] == ["- **Use `con", "- **Look in "]


def test_a_large_projects_sample_hides_nothing_that_recurs(hub):
    def misses(name):
        return lambda root: [reads(root, f"{name}.yml", "File does not exist."), reads(root, f"{name}.yaml")]

    write_tree(hub.path, {"hugskill.yaml": "format: 1\nmax_cases: 60\n"})
    git(hub, "commit", "-qam", "Sample less")
    old = [one for at in range(25) for one in sessions(misses(f"part{at}/conf"), 3, start=3 * at)]
    [(_, draft)] = hub.learn(write_runs([*old, *sessions(lambda root: [shell("ls")], 100, start=100)])).proposals
    assert len(draft.lessons) == 25


def test_learn_lists_each_friction_with_its_cost_even_without_a_lesson():
    stuck = [
        {**fails("deploy | tail", "deploy: error: cannot reach the vault"), "ok": True, "tokens": 50, "seconds": 4}
    ]
    [friction] = preview(sessions(lambda root: stuck * 2, 3)).to_json()["frictions"]
    assert [friction[key] for key in ("sessions", "calls", "tokens", "seconds")] == [3, 6, 300, 24]
