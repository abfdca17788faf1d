import pytest

from benchmarks.plants import WORDS, shell
from benchmarks.preferences import changing_preferences, race
from hugskill import BadInput, Hub, Refused
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.ledger.receipts import Receipt, change_notes
from tests.support import TOKEN, all_objects, cli, commit, git, merge, mistaken_runs, page, run, skill, write_runs


def texts(hub, query, **options):
    return sorted(hit.doc.description for hit in hub.recall(query, **options).hits)


def learn_one(hub, runs=None):
    [(report, _)] = hub.learn(write_runs(runs) if runs else ()).proposals
    hub.approve(report.proposal.id)
    return report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I prefer tabs for indentation.", "For indentation, use spaces."),
        ("My editor is vim", "My editor is now helix"),
        ("The staging database is at db1.internal", "The staging database is at db2.internal"),
        ("I prefer npm", "I prefer pnpm over npm"),
        ("Always squash commits", "Never squash commits"),
        ("Wrap lines at 80 columns", "Wrap lines at 120 columns"),
    ],
)
def test_a_newer_preference_replaces_the_older_for_good(hub, old, new):
    first, second = hub.remember(old), hub.remember(new)
    assert ([note.id for note in second.superseded], texts(hub, f"{old} {new}")) == ([first.id], [new])
    hub.forget(second.id)
    assert texts(hub, f"{old} {new}") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs in Go files", "Use tabs in Makefiles"),
        ("Use pytest for tests", "Use ruff for linting"),
        ("The API is slow", "The API is public"),
    ],
)
def test_notes_on_other_subjects_both_stay(hub, one, other):
    hub.remember(one)
    assert (hub.remember(other).superseded, len(hub.notes())) == ([], 2)


def test_in_doubt_both_are_shown_unless_the_person_decides(hub):
    first, second = hub.remember("Always deploy on Monday"), hub.remember("Always deploy on Friday")
    assert ([note.id for note in second.doubts], hub.recall("deploy").context.count("in doubt")) == ([first.id], 2)
    hub.remember("Always deploy on Sunday", ask=lambda note: True)
    assert texts(hub, "deploy") == ["Always deploy on Sunday"]


def test_a_note_is_personal_redacted_and_scoped(hub):
    head = git(hub, "rev-parse", "main")
    hub.remember(f"I prefer tabs for indentation, says {TOKEN}", project="shop")
    hub.remember("I prefer spaces for indentation", project="blog")
    assert [len(texts(hub, "indentation", project=name)) for name in ("shop", "blog", "wiki")] == [1, 1, 0]
    assert (git(hub, "rev-parse", "main"), TOKEN.encode() in all_objects(hub)) == (head, False)
    assert (len(hub.notes(project="shop")), hub.notes(user="other@example.com")) == (1, [])


def test_a_shared_note_comes_and_goes_by_proposal(hub):
    shared = hub.remember("Our default region is eu-west", share=True)
    assert (shared.report.proposal.kind, texts(hub, "region")) == ("memory", [])
    hub.approve(shared.report.proposal.id)
    git(".", "clone", "-q", "hub", "clone")
    assert "git history still holds" in cli("--hub", hub.path, "forget", shared.id)
    assert [len(texts(place, "region")) for place in (hub, Hub("clone"))] == [0, 1]
    hub.approve(hub.proposals()[0].proposal.id)
    git("clone", "pull", "-q")
    assert texts(Hub("clone"), "region") == []


def test_an_agents_request_waits_for_a_person(hub):
    asked = cli("--hub", hub.path, "remember", "I prefer short answers", "--request", "--json")
    assert (asked["waiting"], hub.notes()) == (True, [])
    note = cli("--hub", hub.path, "notes", "--accept", asked["id"], "--json")["id"]
    hub.answer(hub.forget(note, by_agent=True).id, accept=False)
    assert ([kept.id for kept in hub.notes()], hub.requests()) == ([note], {})
    with pytest.raises(BadInput, match="no current Note"):
        hub.remember("x y", supersedes="note-0")


def test_a_receipt_is_for_one_change_and_is_spent_once(hub):
    store = Store.open(hub.path)
    with pytest.raises(Refused, match="another change"):
        change_notes(
            store,
            Receipt.issue(store, None, {"library/notes/a.md": File(b"a")}),
            {"library/notes/a.md": File(b"b")},
            "x",
        )
    assert race(hub, 4) == 1


def test_changing_preferences_never_bring_back_a_dead_note(hub):
    assert changing_preferences(hub, 30, seed=2)[:2] == (0, 0)


def test_a_preference_stated_in_two_sessions_becomes_a_note_and_no_skill(hub):
    def stating(number):
        return run(number, [shell("ls")], task=f"Fix bug {number}. I prefer small commits for refactoring.")

    assert hub.learn(write_runs([stating(1)])).proposals == []
    report = learn_one(hub, [stating(2)])
    assert (report.proposal.kind, len(report.proposal.cases), "small commits" in hub.recall("refactoring").context) == (
        "memory",
        2,
        True,
    )
    assert hub.learn().proposals == []


def test_near_duplicates_are_merged_and_nothing_is_lost(hub):
    body = "\n".join(f"Check the {word} service and note what it says." for word in WORDS)
    commit(
        hub,
        {
            "library/skills/a/SKILL.md": page("a", body + "\nThen tell the whole team."),
            "library/skills/b/SKILL.md": page("b", body + "\nThen rest."),
        },
    )
    learn_one(hub)
    assert [
        (path.parent.name, "Then rest." in path.read_text()) for path in hub.path.glob("library/skills/*/SKILL.md")
    ] == [("a", True)]
    commit(
        hub, {"library/notes/one.md": "Use pnpm for installs.", "library/notes/two.md": "Always use pnpm for installs"}
    )
    learn_one(hub)
    assert len(hub.notes()) == 1


def test_a_skill_fades_only_by_being_passed_over_and_stays_in_git(hub):
    merge(
        hub,
        [
            skill("ignored", "One."),
            skill("rare", "Two."),
            skill("pinned", "Three.", pinned="true"),
            skill("used", "Four."),
        ],
    )
    offers = [
        run(number, [], offered=["ignored", "pinned", "used"], skills=["used"] * (number == 15), outcome="success")
        for number in range(25)
    ]
    learn_one(hub, offers)
    assert {item.name: item.status for item in hub.health()} == {
        "ignored": "faded",
        "rare": "ok",
        "pinned": "ok",
        "used": "ok",
    }
    assert (hub.recall("ignored").hits, "One." in hub.show("ignored").text, hub.learn().proposals) == ([], True, [])


def test_an_old_note_fades_unless_it_is_pinned(hub):
    old = "---\nmetadata:\n  time: 2015-01-01\n{}---\n{}\n"
    commit(
        hub,
        {
            "library/notes/a.md": old.format("", "The fax is upstairs."),
            "library/notes/b.md": old.format("  pinned: true\n", "The fax number ends in 7."),
        },
    )
    learn_one(hub)
    assert texts(hub, "fax") == ["The fax number ends in 7."]


def test_a_skill_whose_uses_fail_is_stale_is_kept_from_prompts_and_is_retired(hub):
    merge(hub, skill("deploy"))
    uses = [
        run(number, [shell("ls")], skills=["deploy"], outcome="failure" if number else "success") for number in range(4)
    ]
    hub.ingest(write_runs(uses[:3]))
    assert "Do the thing" in hub.recall("deploy").context
    hub.ingest(write_runs(uses))
    [health], recalled = cli("--hub", hub.path, "health", "--json")["skills"], hub.recall("deploy").to_json()
    assert [health[key] for key in ("status", "loaded", "succeeded", "failed", "last_confirmed")] == [
        "stale",
        4,
        1,
        3,
        "2026-03-01T00:00:00.000Z",
    ]
    assert (recalled["results"][0]["stale"], recalled["context"]) == ("its last 3 uses failed", "")
    assert learn_one(hub).proposal.title.startswith("Retire deploy")


def test_health_says_whether_a_mistake_came_back_and_a_guard_on_a_call_that_now_works_is_retired(hub, learned):
    hub.approve(learned)
    hub.ingest(write_runs([*mistaken_runs(1, start=10), run(11, [shell("tools/verify")])]))
    assert "came back in 1 of 2 later sessions" in cli("--hub", hub.path, "health")
    assert "started to work" in learn_one(hub, [run(number, [shell("jest")]) for number in (20, 21)]).proposal.title
    assert hub.health() == []
    assert "The library has no Skills yet" in cli("--hub", hub.path, "health")


@pytest.mark.parametrize(
    ("older", "newer", "how"),
    [
        ("Use Postgres in production", "Use HTTPS in production", "doubt"),
        ("Tests must be fast", "Tests must be deterministic", "doubt"),
        ("Never touch migration 0042", "Never touch migration 0057", None),
        ("Note: staging needs the VPN", "Note: invoices are in euros", None),
        ("Use gtest for C++ tests", "Use xunit for C# tests", None),
        ("I prefer tabs", "I prefer spaces", "doubt"),
        ("I live in Berlin", "I live in Paris", "replaces"),
        ("Call me Sam", "Call me Alex", "replaces"),
        ("Use Jest for tests", "We moved from Jest to Vitest", "replaces"),
        ("Indent with 4 spaces", "Indent with 2 spaces", "replaces"),
    ],
)
def test_a_note_replaces_another_only_where_that_is_plain(hub, older, newer, how):
    hub.remember(older)
    done = hub.remember(newer)
    assert (bool(done.superseded), bool(done.doubts)) == (how == "replaces", how == "doubt")


def test_a_pinned_note_is_not_replaced_unasked_and_a_request_says_what_it_would_take(hub):
    hub.remember("Use yarn for installs", pin=True)
    hub.remember("Use jest for tests")
    assert hub.remember("Use bun for installs").superseded == []
    hub.remember("Use mocha for tests", by_agent=True)
    assert "It takes away: Use jest for tests" in cli("--hub", hub.path, "notes")


def test_what_was_forgotten_is_not_learned_again(hub):
    hub.forget(hub.remember("I prefer yarn for installs").id)
    assert (
        hub.learn(write_runs([run(n, [], task="Set up. I prefer yarn for installs.") for n in range(3)])).proposals
        == []
    )


def test_skills_that_differ_in_a_command_are_not_merged(hub):
    text = " ".join(f"Step {number} of the usual rollout is done with care." for number in range(30))
    commit(
        hub,
        {
            f"library/skills/{name}/SKILL.md": page(name, f"{text}\n\n`kubectl --context {name} apply`")
            for name in ("prod", "staging")
        },
    )
    assert hub.learn().proposals == []
