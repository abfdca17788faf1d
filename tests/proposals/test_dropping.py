import pytest

from benchmarks.plants import fails, shell
from hugskill import BadInput
from tests.support import cli, git, run, write_runs

NAME = "shop-cargo-pitfalls"
OFFLINE = [fails("cargo build", "error: network is unreachable"), shell("cargo build --offline")]
DOCS = [fails("cargo doc", "error: DOCS_DIR is not set"), shell("DOCS_DIR=out cargo doc")]


@pytest.fixture
def two_lessons(hub):
    [(report, draft)] = hub.learn(write_runs([run(number, [*OFFLINE, *DOCS]) for number in range(5)])).proposals
    assert (report.proposal.id, "--offline" in draft.lessons[0].summary) == (NAME, True)
    return hub


def test_a_dropped_lesson_leaves_no_trace_and_the_rest_can_be_merged(two_lessons):
    cli("--hub", two_lessons.path, "reject", NAME, "--lesson", "1", "--reason", "We are online now")
    two_lessons.approve(NAME)
    files = "".join(path.read_text() for path in (two_lessons.path / "library/skills" / NAME).iterdir())
    assert ("offline" in files, "DOCS_DIR" in files) == (False, True)
    assert "offline" not in git(two_lessons, "log", "-1", "--format=%B")


def test_it_is_remembered_with_its_reason_until_it_is_asked_for_again(two_lessons):
    two_lessons.drop_lesson(NAME, 1, "We are online now")
    learned = two_lessons.learn()
    assert [(report.proposal.id, len(draft.lessons)) for report, draft in learned.proposals] == [(NAME, 1)]
    assert "We are online now" in learned.declined[0].reason
    assert [len(draft.lessons) for _, draft in two_lessons.learn(again=True).proposals] == [2]


def test_dropping_the_last_lesson_rejects_the_proposal(two_lessons):
    two_lessons.drop_lesson(NAME, 2)
    two_lessons.drop_lesson(NAME, 1)
    assert (two_lessons.proposals(), two_lessons.learn().proposals) == ([], [])


def test_a_wrong_number_lists_the_lessons_and_changes_nothing(two_lessons):
    refs = git(two_lessons, "for-each-ref")
    with pytest.raises(BadInput, match=r"no lesson 3. It has:\n  1\. Run `cargo build`"):
        two_lessons.drop_lesson(NAME, 3)
    assert git(two_lessons, "for-each-ref") == refs


def test_the_console_drops_a_lesson_and_shows_the_report_again(two_lessons):
    output = cli("--hub", two_lessons.path, "review", stdin="d\n2\nNot ours\na\n")
    assert "1 approved" in output
    assert "DOCS_DIR" not in (two_lessons.path / "library/skills" / NAME / "SKILL.md").read_text()
