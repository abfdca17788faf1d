import pytest

from benchmarks.plants import shell, tool
from hugskill import Hub
from hugskill.demo.weekly_research import PROJECT, weeks
from tests.support import Session, cli, git, preview, run, text_of, write_runs

NAME = "market-watch-competitor-brief"


def playbooks(runs):
    found = preview(runs).proposals
    return [
        text_of(draft) for report, draft in found if draft.lessons[0].kind == "playbook" and report.verdict == "pass"
    ]


def test_a_weekly_job_with_no_outcomes_becomes_a_skill_with_what_its_runs_share(hub):
    [(report, draft)] = hub.learn(write_runs(weeks())).proposals
    git(".", "clone", "-q", hub.path, "clone")
    assert (report.proposal.id, Hub("clone").check(NAME).verdict) == (NAME, "pass")
    page = text_of(draft)
    in_order = [
        "## Hard rules\n\n- **Never quote a price without its date.**",
        "1. Read `notes/our-products.md`",
        "`<topic> pricing change`",
        "Fetch `https://tradepress.example.org/weekly`",
        "sub-agent `fact-checker`, with this task: `Check each claim about <topic> against its source",
        "`briefs/<date>-<topic>.md`",
        "`## What changed`, `## Pricing` and `## Sources`",
        "Do not fetch `insider.example.com`",
    ]
    assert sorted(in_order, key=page.index) == in_order
    assert "example.net" not in page
    hub.approve(NAME)
    assert (hub.recall("competitor brief on Ibis", project=PROJECT).hits[0].doc.name, hub.learn().proposals) == (
        NAME,
        [],
    )


def test_a_source_that_has_worked_once_is_not_called_dead():
    runs = weeks()
    runs[7]["calls"].append(tool("WebFetch", url="https://insider.example.com/halcyon"))
    assert "Do not fetch" not in playbooks(runs)[0]


def test_later_sessions_that_did_the_job_another_way_keep_it_out():
    runs = weeks()
    for later in runs[5:]:
        later["calls"] = [shell("make brief")]
    assert playbooks(runs) == []


def test_a_rejected_playbook_stays_rejected_when_more_sessions_come(hub):
    hub.learn(write_runs(weeks()[:6]))
    hub.reject(*hub.proposal_ids())
    assert hub.learn(write_runs(weeks())).proposals == []


def pushes(*options):
    return [
        run(
            number,
            [
                shell(f"git checkout -b topic-{word}"),
                shell(f"git commit -m 'Mend {word}'"),
                shell(f"git push -u origin topic-{word}"),
                shell(" ".join([f"gh pr create --title 'Mend {word}'", *options])),
            ],
            task="Commit and open a pull request. Always link the ticket in its text.",
        )
        for number, word in enumerate("cart tax mail search login export".split())
    ]


def test_everyday_git_is_a_playbook_only_with_something_of_the_projects_own():
    assert playbooks(pushes()) == []
    [page] = playbooks(pushes("--base staging"))
    assert ("--base staging" in page, page.partition("## Hard rules")[2].count("link the ticket")) == (True, 1)


def test_a_value_that_later_sessions_have_dropped_is_not_taught():
    [page] = playbooks([*pushes("--draft --base staging")[:4], *pushes("--draft --base next")[4:]])
    assert "--draft --base <name>" in page
    [page] = playbooks([*pushes("--draft --base staging")[:4], *pushes("--draft")[4:]])
    assert ("--draft" in page, "--base" in page) == (True, False)


def test_a_person_can_ask_for_one_from_too_few_sessions(hub):
    hub.ingest(write_runs(weeks()[:2]))
    proposal = cli("--hub", hub.path, "playbook", "week-1", hub.cards()[1].id, "--name", "brief", "--json")["proposal"]
    assert proposal["verdict"] == "pass"
    hub.approve(proposal["id"])
    page = hub.load("brief").to_json()["text"]
    assert ("`briefs/<date>-<topic>.md`" in page, "quote a price without its date" in page) == (True, True)


def test_one_session_is_enough_and_its_tasks_count_as_one_job(hub):
    session = Session().user("Cut the release").bash("make dist").says("Built.").user("Now publish it to the mirror")
    hub.ingest(session.bash("tools/upload --mirror eu").says("Done.").save("s1.jsonl"))
    hub.approve(hub.playbook("s1", "release").proposal.id)
    assert "1. Run `make dist`.\n2. Run `tools/upload --mirror eu`." in hub.load("release").to_json()["text"]


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["week-9"], "no session or Case"),
        (["week-1", "r1"], "of one project"),
        (["r1"], "fewer than two steps"),
        (["week-1", "--name", "No Way"], "is refused"),
    ],
)
def test_sessions_that_give_no_playbook_are_an_error(hub, names, why):
    hub.ingest(write_runs([weeks()[0], run(1, [shell("make")])]))
    assert why in cli("--hub", hub.path, "playbook", *names, code=2)


def test_an_agent_can_write_a_better_one_which_takes_its_place(hub):
    hub.learn(write_runs(weeks()))
    steps = [
        "Read `notes/our-products.md`, so that you compare like with like.",
        "Search with `WebSearch` for launches and prices.",
        "Have the `fact-checker` check each claim.",
    ]
    text = "\n".join(["Write the weekly competitor brief.", *(f"{at}. {step}" for at, step in enumerate(steps, 1))])
    quotes = ["this week's competitor brief", "do the competitor brief", "the weekly competitor brief"]
    [(report, draft)] = hub.prove(
        [{"kind": "playbook", "name": "rival brief", "text": text, "quotes": quotes}]
    ).proposals
    assert (report.verdict, "like with like" in text_of(draft)) == ("pass", True)
    kinds = [one.lesson.kind for opened in hub.proposals() for one in opened.replay.benefits]
    assert kinds.count("playbook") == 1


def digest(week):
    calls = [
        shell("tools/render-digest --latest"),
        shell("tools/check-links digest.html"),
        shell("tools/send-digest --list sales"),
    ]
    time = week["time"].replace("T09", "T10")
    return {**week, "id": f"{week['id']}-digest", "time": time, "task": "Mail the digest to sales", "calls": calls}


def test_playbooks_that_sessions_keep_doing_in_turn_make_a_workflow(hub):
    briefs = [{**week, "session": week["id"], "user_messages": []} for week in weeks()]
    for report, _ in hub.learn(write_runs([*briefs, *map(digest, briefs)])).proposals:
        hub.approve(report.proposal.id)
    [(report, draft)] = hub.learn().proposals
    assert (report.verdict, next(iter(draft.changes)).startswith("library/workflows/")) == ("pass", True)
    assert f"1. Follow the Skill `{NAME}`.\n2. Unless it was asked for already, offer" in text_of(draft)


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Looks good, thanks!", "success"),
        ("lgtm", "success"),
        ("Perfect. Now add a test for the coupon code.", "success"),
        ("ok", "unknown"),
        ("Thanks", "unknown"),
        ("Looks good, but the total is off.", "unknown"),
        ("Perfect squares are the next thing to handle", "unknown"),
        ("That works?", "unknown"),
    ],
)
def test_a_persons_plain_acceptance_is_an_outcome(hub, said, outcome):
    hub.ingest(Session().user("Mend the cart").bash("make cart").says("Mended.").user(said).save("s1.jsonl"))
    assert hub.cards()[0].outcome == outcome


def test_agreeing_to_a_plan_is_no_outcome(hub):
    session = Session().user("Mend the cart").bash("make cart").says("Shall I go on?").user("Looks good")
    hub.ingest(session.bash("make install").says("Done.").save("s1.jsonl"))
    assert [card.outcome for card in hub.cards()] == ["unknown"]
