import re
import shutil
import time
from pathlib import Path

import pytest

from hugskill import BadInput, Refused
from tests.support import TOKEN, branch, cli, commit, git, merge, mistaken_runs, page, skill, write_runs, write_tree
from tests.team.github import URL


def learn(hub, start=0):
    return [report.proposal.id for report, _ in hub.learn(write_runs(mistaken_runs(6, start))).proposals]


def story(hub):
    return [(event.action, event.id) for event in reversed(hub.log())]


def skills(hub):
    return sorted(path.parent.name for path in hub.path.glob("library/skills/*/SKILL.md"))


def test_two_clones_learn_one_lesson_one_squashes_it_and_the_other_rolls_it_back(github):
    github.protect()
    ann, bob = github.clone("ann"), github.clone("bob")
    [name], [same] = learn(ann), learn(bob, start=3)
    assert (name, ann.pr(name).state, bob.pr(name).state, len(github.pulls)) == (same, "opened", "theirs", 1)
    assert [report.proposal.id for report in bob.proposals()] == [name]

    github.methods = {"squash"}
    ann.approve(name, pull_request=True)
    assert [event.id for event in bob.sync().events] == [name]
    for hub in (ann, bob):
        assert (skills(hub), hub.proposals(), learn(hub), git(hub, "branch", "--list", "hugskill/*")) == (
            [name],
            [],
            [],
            "",
        )

    assert bob.rollback(name, "jest is installed now", pull_request=True).pull_request.endswith("/pull/2")
    [report] = bob.proposals()
    assert (report.proposal.kind, report.verdict, skills(bob)) == ("rollback", "pass", [name])
    github.merge(2, "squash")
    for hub in (ann, bob):
        hub.sync()
        assert story(hub) == [("approved", name), ("rolled back", name)]
        assert (skills(hub), hub.proposals(), learn(hub), git(hub, "status", "--porcelain")) == ([], [], [], "")
    assert (ann.log()[0].reason, sum(case.shared for case in bob.cards())) == ("jest is installed now", 2)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("merge", None),
        ("merge", "{title} (#{number})"),
        ("squash", None),
        ("squash", "{title} (#{number})"),
        ("squash", "{title} (#{number})\n\n{body}"),
        ("squash", "Reworded by the maintainer"),
        ("rebase", None),
    ],
)
def test_log_and_rollback_work_in_a_fresh_clone_after_any_merge(github, hub, method, message):
    [name] = learn(hub)
    hub.edit(name, lambda paths: paths[0].write_text(paths[0].read_text() + "\nAsk in the channel.\n"))
    pull = github.pull(hub.pr(name).number)
    github.merge(1, method, message and message.format(**pull))
    fresh = github.clone("fresh")
    assert story(fresh) == [("approved", name)]
    pull = github.pull(fresh.rollback(name, pull_request=True).pull_request[-1])
    github.merge(2, method, message and message.format(**pull))
    for clone in (github.clone("later"), fresh, hub):
        clone.sync()
        assert (story(clone), skills(clone)) == ([("approved", name), ("rolled back", name)], [])
        assert (clone.proposals(), learn(clone)) == ([], [])


def test_a_commit_that_a_person_added_is_rolled_back_with_a_rebase_merge(github, hub, monkeypatch):
    [name] = learn(hub)
    git(hub, "switch", "-q", f"hugskill/{name}")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-01T00:00:00Z")
    commit(hub, {f"library/skills/{name}/more.md": "More."})
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    git(hub, "switch", "-q", "main")
    github.merge(hub.pr(name).number, "rebase")
    fresh = github.clone("fresh")
    fresh.rollback(name)
    assert not (fresh.path / "library/skills").exists()


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_persons_own_branch_is_known_by_its_pull_request(github, hub, method):
    hub.pr(branch(hub, {"library/skills/deploy/SKILL.md": page("deploy")}))
    github.merge(1, method, "Add deploy (#1)")
    hub.sync()
    assert (story(hub), hub.rollback("#1").files) == ([("approved", "pr-1")], ["library/skills/deploy/SKILL.md"])


def test_a_squash_with_plain_git_settles_the_branch(hub):
    name = hub.propose(skill("deploy")).proposal.id
    git(hub, "merge", "-q", "--squash", f"hugskill/{name}")
    git(hub, "commit", "-qm", "Whatever")
    assert (story(hub), hub.proposals()) == ([("approved", name)], [])
    hub.rollback(name)
    assert (skills(hub), hub.proposals()) == ([], [])


def test_a_closed_pull_request_is_a_rejection_everywhere_until_it_is_reopened(github, hub):
    [name] = learn(hub)
    hub.pr(name)
    github.close(1, "We are adding jest.")
    for clone in (hub, github.clone("fresh")):
        [event] = clone.sync().events
        assert (event.action, event.id, event.by, event.reason) == (
            "rejected",
            name,
            "maintainer",
            "We are adding jest.",
        )
        assert (clone.proposals(), learn(clone), clone.sync().events) == ([], [], [])
    git(github.bare, "branch", f"hugskill/{name}", "refs/pull/1/head")
    github.pulls[0] |= {"state": "open", "updated_at": "2026-03-03T00:00:00Z"}
    hub.sync()
    assert (story(hub), len(hub.proposals())) == ([], 1)


def test_a_fork_cannot_reject_a_lesson(github, hub):
    [name] = learn(hub)
    git(hub, "push", "-q", "origin", f"hugskill/{name}")
    github.close(github.open("Mine", "", f"hugskill/{name}", repository=2)["number"])
    assert (hub.sync().events, len(hub.proposals())) == ([], 1)


def test_with_pull_requests_in_the_config_decisions_are_made_on_github(github, hub):
    commit(hub, {"hugskill.yaml": "format: 1\nreview: {pull_requests: true, separate_approver: true}\n"})
    git(hub, "push", "-q")
    github.protect()
    good, bad = (hub.propose(skill(name, f"Do {name}.")).proposal.id for name in ("deploy", "wipe"))
    assert len(cli("--hub", hub.path, "pr", "--all", "--json")["pull_requests"]) == 2
    with pytest.raises(Refused, match="someone else to approve"):
        hub.approve(good)
    ann = github.clone("ann")
    ann.approve(good)
    ann.reject(bad, "Too risky, @sam")
    assert (github.pulls[0]["reviews"], skills(ann)) == (["APPROVE"], ["deploy"])
    assert {(event.action, event.reason) for event in hub.sync().events} == {
        ("approved", ""),
        ("rejected", "Too risky, @sam"),
    }


def test_the_user_sees_which_cases_leave_and_the_body_quotes_no_other(github, hub):
    [name] = learn(hub)
    brought = hub.check(name).proposal.cases
    shown = cli("--hub", hub.path, "pr", name, stdin="n\n", code=1)
    assert sorted(case.id for case in hub.cases() if case.id in shown) == brought
    assert (git(github.bare, "branch"), github.pulls) == ("* main", [])
    cli("--hub", hub.path, "pr", name, stdin="y\n")
    body, private = github.pulls[0]["body"], [case for case in hub.cases() if case.id not in brought]
    assert len(private) == 4
    assert not any(case.id in body or case.run.task in body for case in private)
    tip = github.pulls[0]["head"]["sha"]
    linked = set(re.findall(rf"/team/hub/blob/{tip}/(library/cases/[\w/.-]+)", body))
    assert linked
    assert linked <= set(git(github.bare, "ls-tree", "-r", "--name-only", tip).split())
    assert git(hub, "check-attr", "linguist-generated", "library/cases/ab/x/run.json").endswith("true")


def test_a_second_pr_updates_the_first_but_never_overwrites_a_teammate(github, hub):
    [name] = learn(hub)
    hub.pr(name)
    learn(hub, start=6)
    assert (hub.pr(name).state, github.pull(1)["head"]["sha"]) == ("updated", git(hub, "rev-parse", f"hugskill/{name}"))
    ann = github.clone("ann")
    ann.edit(name, lambda paths: paths[0].write_text(paths[0].read_text() + "\nBy Ann.\n"))
    ann.pr(name)
    learn(hub, start=12)
    with pytest.raises(Refused, match=r"ann@example\.com"):
        hub.pr(name)
    assert "By Ann." in github.pull(1)["body"]


def test_a_failing_proposal_is_not_pushed(github, hub):
    with pytest.raises(Refused, match="secret"):
        hub.pr(branch(hub, {"library/skills/deploy/SKILL.md": page("deploy", f"Use {TOKEN}")}))
    assert git(github.bare, "branch") == "* main"


def test_cases_are_published_only_on_request_and_two_clones_can_publish_the_same(github):
    github.protect()
    ann, bob = github.clone("ann"), github.clone("bob")
    ann.ingest(write_runs([*mistaken_runs(3), *mistaken_runs(1, 9, project="private")]))
    bob.ingest(write_runs(mistaken_runs(3, 2)))
    assert (ann.sync().published, git(github.bare, "branch")) == ([], "* main")
    with pytest.raises(Refused, match="Nothing was pushed"):
        ann.sync(publish=True, confirm=lambda _: False)
    assert ann.proposals() == []
    published = [ann.sync(publish=True, project="shop"), bob.sync(publish=True)]
    assert [(len(one.published), one.pull_request.verdict) for one in published] == [(3, "pass"), (3, "pass")]
    github.merge(1, "squash", f"{github.pulls[0]['title']} (#1)")
    github.merge(2, "merge")
    ann.sync()
    assert (ann.proposals(), [case.shared for case in ann.cards()]) == ([], [True] * 5 + [False])


def test_decisions_made_in_two_clones_meet_through_a_plain_remote(github):
    ann, bob = github.clone("ann"), github.clone("bob")
    for clone, start in ((ann, 0), (bob, 3)):
        git(clone, "remote", "set-url", "origin", github.bare)
        clone.approve(*learn(clone, start))
    merge(bob, skill("deploy"))
    bob.rollback(merge(bob, skill("wipe", "Wipe it.")))
    ann.sync(push=True)
    assert len(bob.sync(push=True).pushed) == 1
    ann.sync()
    assert skills(ann) == skills(bob) == ["deploy", "shop-use-tools-verify"]
    assert (git(ann, "rev-parse", "main"), bob.proposals()) == (git(bob, "rev-parse", "main"), [])


def test_a_local_approval_is_open_again_where_main_is_protected(github, hub):
    github.protect()
    name = merge(hub, skill("deploy"))
    assert "is ahead" in hub.sync().warnings[0]
    assert f"hugskill pr {name}" in hub.sync(push=True).warnings[0]
    assert (skills(hub), git(hub, "status", "--porcelain"), hub.pr(name).state) == ([], "", "opened")


def test_a_persons_own_commits_are_never_pushed_or_dropped(github, hub):
    commit(hub, {"app.c": "mine"})
    name, mine = hub.propose(skill("deploy")).proposal.id, git(hub, "rev-parse", "main")
    for send in (lambda: hub.sync(push=True), lambda: hub.pr(name)):
        with pytest.raises(Refused, match="1 commit of your own"):
            send()
    assert (git(hub, "rev-parse", "main"), git(github.bare, "branch")) == (mine, "* main")


def without_gh(github, monkeypatch):
    Path("bin/gh").unlink()
    Path("bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))


def refusing_pushes(github, monkeypatch):
    (github.bare / "hooks/pre-receive").write_text("#!/bin/sh\necho 'over quota'; exit 1\n")
    (github.bare / "hooks/pre-receive").chmod(0o755)


def rate_limited(github, monkeypatch):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1210)}
    github.fault = "POST", 403, {"message": "API rate limit exceeded for user ID 1."}, headers


@pytest.mark.parametrize(
    ("spoil", "cause", "step"),
    [
        (without_gh, "not installed", "cli.github.com"),
        (lambda _, monkeypatch: monkeypatch.delenv("GH_TOKEN"), "not logged in", "gh auth login"),
        (lambda _, monkeypatch: monkeypatch.setenv("GH_TOKEN", "expired"), "not logged in", "gh auth login"),
        (lambda *_: git("hub", "remote", "remove", "origin"), "no remote", "git remote add"),
        (lambda *_: git("hub", "remote", "set-url", "origin", "/nowhere"), "Cannot fetch", "the address"),
        (refusing_pushes, "over quota", "run this again"),
        (rate_limited, "rate limit", "again in 20 min"),
    ],
)
def test_trouble_gives_the_cause_and_the_next_step_and_loses_nothing(github, hub, monkeypatch, spoil, cause, step):
    name = hub.propose(skill("deploy")).proposal.id
    with monkeypatch.context() as spoiled:
        spoil(github, spoiled)
        with pytest.raises((BadInput, Refused), match=cause) as error:
            hub.pr(name)
    assert step in error.value.hint
    assert [report.proposal.id for report in hub.proposals()] == [name]
    if spoil is rate_limited:
        github.fault = None
        assert (hub.pr(name).state, git(hub, "config", "remote.origin.url")) == ("opened", URL)


def test_sync_without_a_login_still_brings_the_base_and_says_what_it_missed(github, hub, monkeypatch):
    ann = github.clone("ann")
    merge(hub, skill("deploy"))
    hub.sync(push=True)
    monkeypatch.delenv("GH_TOKEN")
    assert ("gh auth login" in ann.sync().warnings[0], skills(ann)) == (True, ["deploy"])


def test_a_rollback_that_the_remote_has_overtaken_is_named(github, hub):
    name = merge(hub, skill("deploy"))
    hub.sync(push=True)
    ann = github.clone("ann")
    ann.rollback(name)
    merge(hub, skill("deploy", "Changed."))
    hub.sync(push=True)
    assert f"{name} is in force again" in ann.sync(push=True).warnings[0]


def test_work_that_was_amended_into_an_approval_is_the_users_own(github, hub):
    ann = github.clone("ann")
    merge(ann, skill("deploy"))
    git(ann, "add", write_tree(ann.path, {"mine.txt": "Mine."}) / "mine.txt")
    git(ann, "commit", "-q", "--amend", "--no-edit")
    merge(hub, skill("ship", "Ship it."))
    hub.sync(push=True)
    with pytest.raises(Refused, match="of your own"):
        ann.sync()


def test_an_edit_that_the_merge_lacks_stays_open(github, hub):
    [name] = learn(hub)
    hub.pr(name)
    hub.edit(name, lambda paths: paths[0].write_text(paths[0].read_text() + "\nNot pushed.\n"))
    github.merge(1, "squash")
    hub.sync()
    assert [report.proposal.id for report in hub.proposals()] == [name]


def test_commits_that_the_base_has_dropped_do_not_leave_with_a_proposal(github, hub):
    commit(hub, {"app.c": "mine"})
    name = hub.propose(skill("deploy")).proposal.id
    git(hub, "reset", "-q", "--hard", "origin/main")
    hub.pr(name)
    assert git(github.bare, "diff", "--name-only", "main", f"hugskill/{name}") == "library/skills/deploy/SKILL.md"


def test_a_teammate_with_the_same_lesson_approves_what_the_pull_request_holds(github, hub):
    ann = github.clone("ann")
    [name], _ = learn(hub), learn(ann, start=3)
    head = github.pull(hub.pr(name).number)["head"]["sha"]
    github.pulls[0]["base"]["ref"] = "release"
    with pytest.raises(Refused, match="not into main"):
        ann.approve(name, pull_request=True)
    github.pulls[0]["base"]["ref"] = "main"
    ann.approve(name, pull_request=True)
    assert (git(ann, "rev-parse", "main^2"), ann.proposals()) == (head, [])


def test_pr_neither_reopens_a_closed_lesson_nor_pushes_the_same_again(github, hub, monkeypatch):
    [name] = learn(hub)
    head = github.pull(hub.pr(name).number)["head"]["sha"]
    git(hub, "branch", "-D", f"hugskill/{name}")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 5)
    learn(hub)
    assert github.pull(hub.pr(name).number)["head"]["sha"] == head
    github.close(1)
    with pytest.raises(BadInput, match="rejected"):
        hub.pr(name)


def test_a_rollback_takes_only_its_own_share_of_a_squash(hub):
    names = [hub.propose(skill(name, f"Do {name}.")).proposal.id for name in ("deploy", "ship")]
    git(hub, "switch", "-qc", "feature")
    for name in names:
        git(hub, "merge", "-q", "--no-edit", f"hugskill/{name}")
    commit(hub, {"app.c": "1"})
    git(hub, "switch", "-q", "main")
    git(hub, "merge", "-q", "--squash", "feature")
    git(hub, "commit", "-q", "--no-edit")
    git(hub, "add", write_tree(hub.path, {"more.c": "2"}) / "more.c")
    git(hub, "commit", "-qm", f"A follow-up to [hugskill/{names[0]}] (#9)")
    assert sorted(story(hub)) == [("approved", name) for name in names]
    assert hub.rollback(names[0]).files == ["library/skills/deploy/SKILL.md"]


def test_any_commit_that_changed_the_hub_can_be_rolled_back(hub):
    commit(hub, {"library/skills/deploy/SKILL.md": page("deploy"), "app.c": "1"})
    sha = git(hub, "rev-parse", "HEAD")
    assert (hub.rollback(sha).files, story(hub)) == (["library/skills/deploy/SKILL.md"], [("rolled back", sha[:10])])
    with pytest.raises(Refused, match="already"):
        hub.rollback(sha)


def test_pr_also_names_a_rollback_that_the_remote_has_overtaken(github, hub):
    name = merge(hub, skill("deploy"))
    hub.sync(push=True)
    ann = github.clone("ann")
    other = ann.propose(skill("ship", "Ship it.")).proposal.id
    ann.rollback(name)
    merge(hub, skill("deploy", "Changed."))
    hub.sync(push=True)
    with pytest.raises(Refused, match=f"{name} is in force again"):
        ann.pr(other)
    assert ann.pr(other).state == "opened"
