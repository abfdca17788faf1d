import pytest

from benchmarks.plants import WORDS, fails, shell
from tests.support import commit, git, merge, page, problems, run, skill, text_of, write_runs

BODY = (
    "# Deploy\n\nOur own words, which stay as they are.\n\n1. Build it.\n2. Run `shipit --legacy-auth <service>`.\n3."
    " Tell the team."
)
PAGE = "library/skills/deploy/SKILL.md"


def deploys(numbers, *commands):
    """Every command but the last fails."""

    def calls(number):
        lines = [f"{command} {WORDS[number % 12]}" for command in commands]
        return [*(fails(line, "error: this way of logging in is invalid") for line in lines[:-1]), shell(lines[-1])]

    return [run(number, calls(number), skills=["deploy"], outcome="success") for number in numbers]


@pytest.fixture
def deploy(hub):
    merge(hub, skill("deploy", BODY))
    return hub


@pytest.mark.parametrize(
    ("works", "advice"),
    [
        ("shipit --sso", "shipit --sso <service>"),
        ("launch --legacy-auth", "launch --legacy-auth <service>"),
        ("AUTH=sso shipit --legacy-auth", "AUTH=sso shipit --legacy-auth <service>"),
    ],
)
@pytest.mark.parametrize("used_to_work", [0, 6])
def test_advice_that_fails_is_replaced_by_a_small_diff_and_no_new_skill(deploy, works, advice, used_to_work):
    runs = [
        *deploys(range(used_to_work), "shipit --legacy-auth"),
        *deploys(range(10, 15), "shipit --legacy-auth", works),
    ]
    [(report, _)] = deploy.learn(write_runs(runs)).proposals
    deploy.approve(report.proposal.id)
    assert (deploy.path / PAGE).read_text() == page("deploy", BODY.replace("shipit --legacy-auth <service>", advice))
    assert ([path.name for path in (deploy.path / "library/skills").iterdir()], deploy.learn().proposals) == (
        ["deploy"],
        [],
    )


def test_a_missing_step_is_added_beside_the_advice(deploy):
    calls = [
        fails("shipit --legacy-auth web", "error: you must log in"),
        shell("vault login"),
        shell("shipit --legacy-auth web"),
    ]
    [(report, draft)] = deploy.learn(
        write_runs([run(number, calls, skills=["deploy"]) for number in range(5)])
    ).proposals
    assert (report.verdict, f"{BODY}\n\n## Pitfalls\n\n- **Run `vault login` before" in text_of(draft)) == (
        "pass",
        True,
    )


def test_a_skill_at_its_size_cap_is_not_grown(hub):
    commit(hub, {"hugskill.yaml": "format: 1\nmax_skill_lines: 30\n", PAGE: page("deploy", BODY + "\nMore." * 17)})
    calls = [
        fails("shipit --legacy-auth web", "error: you must log in"),
        shell("vault login"),
        shell("shipit --legacy-auth web"),
    ]
    [(report, draft)] = hub.learn(write_runs([run(number, calls, skills=["deploy"]) for number in range(5)])).proposals
    assert (report.verdict, draft.is_patch) == ("pass", False)


def test_a_patch_that_fixes_one_case_and_breaks_two_fails(deploy):
    deploy.ingest(
        write_runs([*deploys([1, 2], "shipit --legacy-auth"), *deploys([3], "shipit --legacy-auth", "shipit --sso")])
    )
    report = deploy.propose(skill("deploy", BODY.replace("--legacy-auth", "--sso")))
    assert (problems(report), "2 Cases" in report.findings[0].message) == (["regression"], True)


def test_a_changed_command_that_no_run_speaks_against_is_only_a_warning(deploy):
    deploy.ingest(write_runs(deploys([1, 2], "shipit --legacy-auth")))
    report = deploy.propose(skill("deploy", BODY.replace("--legacy-auth", "--sso")))
    assert (report.verdict, problems(report, "warning")) == ("pass", ["regression"])


def test_a_skill_that_was_never_loaded_gets_a_better_description_and_no_longer_body(hub):
    merge(hub, skill("db-helper", "Run `migrate --safe`.", description="Helps with storage."))
    calls = [fails("migrate", "Error: the table is locked"), shell("migrate --safe")]
    runs = [run(number, calls, task=f"Add a column to the {WORDS[number]} table") for number in range(6)]
    [(report, _)] = hub.learn(write_runs(runs)).proposals
    hub.approve(report.proposal.id)
    expected = page(
        "db-helper", "Run `migrate --safe`.", "Helps with storage. Also use it for tasks about column and table."
    )
    assert git(hub, "show", "main:library/skills/db-helper/SKILL.md") == expected.strip()
    assert (hub.recall("Drop a column").hits[0].doc.name, hub.learn().proposals) == ("db-helper", [])


def test_the_same_body_under_a_second_name_is_refused_naming_the_first(deploy):
    report = deploy.propose(skill("ship", BODY.replace("# Deploy", "# Ship") + "\n"))
    assert (problems(report), report.findings[0].message) == (["duplicate"], "ship has the same body as deploy.")
