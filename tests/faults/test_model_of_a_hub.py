"""Random commands against a hub, and against a few sets that say what it should hold."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hugskill import Hub, Refused
from tests.conftest import IN_CI
from tests.support import git, mistaken_runs, page, skill, write_runs, write_tree

NAMES = st.sampled_from(["deploy", "ship"])
LESSON = "shop-use-tools-verify"


class HubModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.hub = Hub(Path(tempfile.mkdtemp(dir="."), "hub"))
        self.hub.init()
        self.runs, self.notes, self.edits, self.serial = set(), {}, {}, 0
        self.library, self.open, self.merged, self.log = {}, {}, {}, []
        """A Proposal is a Skill's name, with its text before and after."""
        self.lesson_was_decided = False

    @rule(start=st.integers(0, 5), size=st.integers(1, 4))
    def ingest(self, start, size):
        added = self.hub.ingest(write_runs(mistaken_runs(size, start))).added
        assert added == len(set(range(start, start + size)) - self.runs)
        self.runs |= set(range(start, start + size))

    @precondition(lambda self: len(self.runs) > 3)
    @rule()
    def learn(self):
        found = [report.proposal.id for report, _ in self.hub.learn().proposals]
        assert found == [LESSON] * (not self.lesson_was_decided)
        self.open |= dict.fromkeys(found, (LESSON, None, "tools/verify"))

    @rule(name=NAMES)
    def propose(self, name):
        self.serial += 1
        text = f"Version {self.serial} of {name}."
        self.open[self.hub.propose(skill(name, text)).proposal.id] = name, self.library.get(name), text

    def moves(self, name, before, after, command):
        if self.library.get(name) != before or name in self.edits:
            with pytest.raises(Refused):
                command()
            return False
        command()
        self.library = {key: text for key, text in {**self.library, name: after}.items() if text}
        return True

    @precondition(lambda self: self.open)
    @rule(data=st.data(), approves=st.sampled_from([True, True, True, False]))
    def decide(self, data, approves):
        proposal = data.draw(st.sampled_from(list(self.open)))
        if not approves:
            self.hub.reject(proposal)
        elif self.moves(*self.open[proposal], lambda: self.hub.approve(proposal)):
            self.merged[proposal] = self.open[proposal]
        else:
            return
        del self.open[proposal]
        self.log.append(("approved" if approves else "rejected", proposal))
        self.lesson_was_decided |= proposal == LESSON

    @precondition(lambda self: self.merged)
    @rule(data=st.data())
    def rollback(self, data):
        proposal = data.draw(st.sampled_from(list(self.merged)))
        name, before, after = self.merged[proposal]
        if self.moves(name, after, before, lambda: self.hub.rollback(proposal)):
            del self.merged[proposal]
            self.log.append(("rolled back", proposal))

    @rule(subject=st.sampled_from(["The wiki is in Notion", "Releases are on Fridays"]))
    def remember_or_forget(self, subject):
        if subject in self.notes:
            self.hub.forget(self.notes.pop(subject))
        else:
            self.notes[subject] = self.hub.remember(subject).id

    @rule(name=NAMES)
    def edit_or_discard(self, name):
        path = f"library/skills/{name}/SKILL.md"
        if self.edits.pop(name, None):
            write_tree(self.hub.path, {path: page(name, self.library[name]) if name in self.library else None})
        else:
            self.edits[name] = "mine"
            write_tree(self.hub.path, {path: "mine"})

    @rule()
    def delete_the_indexes(self):
        shutil.rmtree(self.hub.path / ".git/hugskill", ignore_errors=True)
        self.hub = Hub(self.hub.path)

    @invariant()
    def the_hub_is_as_the_model_says(self):
        pages = {path.parent.name: path.read_text() for path in self.hub.path.glob("library/skills/*/SKILL.md")}
        wanted = self.library | self.edits
        assert (pages.keys(), all(wanted[name] in pages[name] for name in pages)) == (wanted.keys(), True)
        assert sorted(card.run for card in self.hub.cards()) == sorted(f"r{number}" for number in self.runs)
        assert {note.text for note in self.hub.notes()} == self.notes.keys()
        assert sorted((event.action, event.id) for event in self.hub.log()) == sorted(self.log)
        assert {
            hit.doc.name for hit in self.hub.recall("thing jest", k=9).hits if hit.doc.kind == "skill"
        } == self.library.keys()

    def teardown(self):
        assert {report.proposal.id for report in self.hub.proposals()} == self.open.keys()
        assert git(self.hub, "fsck", "--strict", "--no-dangling") == ""


def test_random_commands_keep_to_the_model():
    run_state_machine_as_test(HubModel, settings=settings(max_examples=12 if IN_CI else 4, stateful_step_count=25))
