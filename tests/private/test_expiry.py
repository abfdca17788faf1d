from datetime import UTC, datetime, timedelta

import pytest

from hugskill import BadInput, Hub
from hugskill.git.repository import File
from hugskill.git.store import Store
from tests.private.traces import SECRET, damage, private_run, runs_in, settled, traces
from tests.support import commit, git, run, write_runs, write_tree


def aged(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def keep_for(hub, days):
    commit(hub, {"hugskill.yaml": f"format: 1\nkeep_cases_days: {days}\n"})


@pytest.fixture
def transcript():
    return settled([private_run(time=aged(40)), run(1, [], time=aged(20))])


def test_cases_are_kept_for_good_by_default(hub):
    hub.learn(write_runs([private_run(time=aged(4000))]))
    assert runs_in(hub) == ["r0"]


@pytest.mark.parametrize("command", ["ingest", "learn"])
def test_an_expired_case_leaves_the_store_and_notes_stay(hub, transcript, command):
    hub.learn(transcript)
    hub.remember("Always use pnpm")
    keep_for(hub, 30)
    done = getattr(hub, command)(transcript)
    assert "Purged 1 Case" in done.to_json()["warnings"][0]
    assert traces(hub) == []
    assert damage(hub) == ""
    assert runs_in(hub) == ["r1"]
    assert len(hub.notes()) == 1


def test_an_expired_case_stays_away_when_the_setting_goes(hub, transcript):
    hub.ingest(transcript)
    keep_for(hub, 30)
    hub.record(run(2, [], time=aged(0)))
    keep_for(hub, "null")
    hub.ingest(transcript)
    assert runs_in(hub) == ["r1", "r2"]


def test_a_run_that_is_too_old_is_never_stored(hub, transcript):
    keep_for(hub, 30)
    assert hub.learn(transcript).ingested.left_out == 1
    assert traces(hub) == []


def test_a_dry_run_purges_nothing(hub, transcript):
    hub.ingest(transcript)
    keep_for(hub, 30)
    hub.learn(transcript, dry_run=True)
    assert runs_in(hub) == ["r0", "r1"]


def test_a_published_case_does_not_expire(hub, transcript):
    hub.ingest(transcript)
    git(hub, "checkout", "refs/hugskill/inbox", "--", "library/cases")
    git(hub, "commit", "-qm", "Publish")
    keep_for(hub, 30)
    assert hub.ingest(transcript).warnings == []
    assert runs_in(hub) == ["r0", "r1"]


def test_a_run_with_no_time_counts_from_when_it_was_first_seen(hub):
    keep_for(hub, 30)
    hub.ingest(path := write_runs([private_run(time=None)]))
    [card], store = hub.cards(), Store.open(hub.path)
    [noted] = store.inbox().paths("undated/")
    store.write_inbox(store.inbox(), {noted: None, f"undated/{aged(31)[:10]}/{card.id}": File(b"")}, "Age\n")
    hub.learn(path)
    assert traces(hub, SECRET) == []


def test_no_days_is_refused(hub, transcript):
    keep_for(hub, 0)
    with pytest.raises(BadInput, match="keep_cases_days"):
        hub.ingest(transcript)


def test_nothing_expires_once_a_rollback_of_the_setting_is_fetched(hub, transcript):
    git(".", "clone", "-q", hub.path, "other")
    (other := Hub("other")).ingest(transcript)
    keep_for(hub, 10)
    git(other, "pull", "-q")
    git(hub, "revert", "--no-edit", "HEAD")
    git(other, "fetch", "-q")
    other.learn()
    assert runs_in(other) == ["r0", "r1"]


def test_the_report_on_the_setting_says_how_many_cases_would_go(hub, transcript):
    hub.ingest(transcript)
    report = hub.propose(write_tree("new", {"hugskill.yaml": "format: 2\nkeep_cases_days: 30\n"}) / "hugskill.yaml")
    [warning] = report.findings
    assert (report.verdict, "This one has 1 Case of that age" in warning.message) == ("pass", True)
