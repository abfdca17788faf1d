import pytest

from tests.support import TOKEN, all_objects, cli, git, skill, write_tree


def review(hub, answers, editor="true"):
    write_tree(".", {"editor.sh": editor})
    return cli("--hub", hub.path, "review", stdin=answers, GIT_EDITOR="sh editor.sh")


def test_each_proposal_is_approved_rejected_or_skipped(hub):
    names = [hub.propose(skill(name, f"Do {name}.")).proposal.id for name in ("aa", "bb", "cc", "dd")]
    output = review(hub, "what?\na\nr\n\nreject\nNot ours\ns\n")
    assert [(event.action, event.id, event.reason) for event in sorted(hub.log(), key=lambda event: event.id)] == [
        ("approved", names[0], ""),
        ("rejected", names[1], "Not ours"),
    ]
    assert ("+Do dd." in output, "1 approved, 1 rejected, 2 left." in output) == (True, True)


def test_an_edit_is_checked_again_and_can_be_mended(hub, learned):
    editor = """if grep -q force "$1"; then sed -i 's/Run.*force.*/Ask first./' "$1"
    else echo 'Run `git push --force origin main`.' >>"$1"; fi"""
    output = review(hub, "e\na\ne\na\n", editor)
    assert "its verdict is fail" in output
    assert (hub.path / f"library/skills/{learned}/SKILL.md").read_text().endswith("Ask first.\n")
    hub.rollback(learned)
    assert (git(hub, "ls-files", "library/skills"), git(hub, "status", "--porcelain")) == ("", "")


@pytest.mark.parametrize("editor", ["true", 'echo half >"$1"; exit 1'])
def test_an_edit_that_is_given_up_changes_nothing(hub, learned, editor):
    tip = git(hub, "rev-parse", f"hugskill/{learned}")
    review(hub, "e\nq\n", editor)
    assert git(hub, "rev-parse", f"hugskill/{learned}") == tip


def test_a_secret_in_an_edit_fails_and_stays_out_of_git(hub, learned):
    assert "error secret" in review(hub, "e\n", f'echo {TOKEN} >>"$1"')
    assert TOKEN.encode() not in all_objects(hub)
