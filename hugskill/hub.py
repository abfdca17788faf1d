"""The public API: one class, whose methods hand the work to the package that does it.

Each method imports what it needs, so that a caller pays only for what it uses.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hugskill.connections import hub_around
from hugskill.progress import Progress, no_progress

if TYPE_CHECKING:
    from hugskill.cases.intake import Intake, TranscriptSource
    from hugskill.git.store import Store
    from hugskill.results import (
        Answer,
        Attributed,
        Audit,
        Brief,
        Card,
        Case,
        Check,
        Checked,
        Decided,
        Evaluated,
        ExampleResult,
        Exported,
        Finding,
        FinishedRun,
        Health,
        Imported,
        Ingested,
        Insights,
        Learned,
        LogEntry,
        Moved,
        Note,
        Outgoing,
        Pull,
        Purged,
        Recalled,
        Remembered,
        Replayed,
        Report,
        Review,
        Run,
        SetUp,
        Shown,
        Started,
        Synced,
        Tool,
        Undo,
        Wired,
    )
    from hugskill.sessions.rules_in_force import RulesInForce
    from hugskill.sessions.session import Session

Location = str | os.PathLike[str]
Locations = Location | Iterable[Location]


class Hub:
    """A hub: the git repository that holds a team's Skills, Rules and Cases.

    Without `path` it is the one that HUGSKILL_HUB names, or else the one that the current folder is in or is
    connected to. `progress` wraps the items of each long step, as `tqdm` does.
    """

    def __init__(self, path: Location | None = None, progress: Progress = no_progress) -> None:
        named = path or os.environ.get("HUGSKILL_HUB")
        self.path = Path(named or hub_around(".") or ".").expanduser().absolute()
        self._is_named = bool(named)
        self._progress = progress

    # Set up

    def init(self, workflows: Sequence[str] = (), github: bool = True, action: str | None = None) -> Started:
        """Make the hub, with the GitHub workflow that checks pull requests unless `github` is false.

        `workflows` names optional ones to add, and `action` is hugskill's own repository as OWNER/REPO@REF.
        """
        from hugskill.connect.new_hub import start

        return start(self.path, workflows, github, action)

    def connect(
        self,
        host: str,
        folder: Location = ".",
        project: str | None = None,
        adopt: bool | Callable[[list[str]], bool] = False,
    ) -> Wired:
        """Put the hooks, the MCP server and the Skills into the project in `folder`.

        With `adopt`, the project's own Skills are proposed for the hub. It can be a function that gets their names.
        """
        from hugskill.connect.connecting import connect
        from hugskill.hosts.registry import host_named

        adopts = adopt if callable(adopt) else lambda _: adopt
        return connect(self._store, host_named(host), Path(folder), project, adopts, self._progress)

    def set_up(
        self,
        folder: Location = ".",
        host: str | None = None,
        project: str | None = None,
        team: str | None = None,
        clone: bool | Callable[[str], bool] = False,
        adopt: bool | Callable[[list[str]], bool] = False,
    ) -> SetUp:
        """Connect a project to its hub in `host`, or in every host that is installed. This object then is that hub.

        Unless a hub was named, it is the one that the project names as its team's, if `clone` agrees to its address;
        or the one that the project has; or, with no `host`, a personal one. `team` is an address to name and to use.
        """
        from hugskill.connect.setting_up import set_up
        from hugskill.hosts.registry import host_named

        done = set_up(
            Path(folder),
            host_named(host) if host else None,
            self.path if self._is_named else None,
            project,
            team,
            clone if callable(clone) else lambda _: clone,
            adopt if callable(adopt) else lambda _: adopt,
            self._progress,
        )
        self.path = done.hub.path
        vars(self).pop("_store", None)
        vars(self).pop("_in_force", None)
        return done

    def disconnect(self, host: str, folder: Location = ".") -> Wired:
        """Take out of a project what `connect` put there. This needs no hub."""
        from hugskill.connect.connecting import disconnect
        from hugskill.hosts.registry import host_named

        return disconnect(host_named(host), Path(folder))

    def doctor(self, folder: Location = ".") -> list[Check]:
        """Try each piece of a project's connection as its host would use it."""
        from hugskill.connect.doctor import examine

        return examine(Path(folder).absolute(), self.path)

    def export(
        self,
        folder: Location,
        project: str | None = None,
        index: Location | bool = True,
        budget: int | None = None,
    ) -> Exported:
        """Write the Skills and Workflows into a skills folder, or into those of a project's hosts.

        `index` is the file to list them in. True means the host's own, if the folder is a host's.
        """
        from hugskill.export.destinations import export_at

        return export_at(self._store, Path(folder), project, index if isinstance(index, bool) else Path(index), budget)

    # Run your own agent

    def session(self, task: str, project: str | None = None, **fields: Any) -> Session:
        """Begin one task of your own agent. The Run is kept on leaving `with` or `async with`.

        `project` is by default that of the working directory. `fields` are the Run's `id`, `session`, `parent`,
        `host`, `model`, `system_prompt`, `asked_by` and `cwd`. Give all tasks of one conversation the same `session`.
        """
        from hugskill.sessions.keeping import begun
        from hugskill.sessions.session import Session

        return Session(self._store, self._in_force, begun(task, project, fields), self._keep)

    # Learn from Runs

    def learn(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcome: str | None = None,
        outcomes: Location | None = None,
        dry_run: bool = False,
        again: bool = False,
        queued: bool = False,
        use_model: bool = True,
    ) -> Learned:
        """Read transcripts as `ingest` does, and then propose what all the hub's Cases teach.

        With no paths it reads what the hooks have queued, and unless `queued` the current project's transcripts.
        `again` also proposes lessons that were rejected or rolled back. A dry run writes nothing, and needs no hub.
        Without `use_model`, the hub's model is not asked even if it has one.
        """
        from hugskill.learning.learn import learn

        store = self._optional_store if dry_run else self._store
        source = _source(paths, project, outcome, outcomes)
        expired = [] if dry_run else self._expire()
        learned = learn(store, source, dry_run, again, self._progress, queued, use_model)
        if not dry_run:
            from dataclasses import replace

            from hugskill.hook.news import note_unproven
            from hugskill.reflection.asking import with_model_drafts

            if use_model:
                learned = with_model_drafts(self._store, learned, again, self._progress)
            note_unproven(
                self._store.state_dir, (one.proposal.tip for one, _ in learned.proposals if one.verdict != "pass")
            )
            self._update_index(shared_too=not queued)
            self._pack()
            learned = replace(learned, ingested=_with_warnings(learned.ingested, expired))
        return learned

    def insights(self, paths: Locations = (), project: str | None = None) -> Insights:
        """Say where sessions lose calls, tokens and time, what hugskill would have caught, and which lessons have paid.

        With no paths it looks at the current project's transcripts and the hub's Cases, or at those of `project`.
        Nothing is stored, and no hub is needed.
        """
        from hugskill.insights.insights import insights

        return insights(self._optional_store, _source(paths, project), self._progress)

    def share_counts(self, unattended: bool = False) -> int:
        """Push the payoff counts of this clone's private sessions, with no text. Return for how many lessons.

        With `unattended`, it fails rather than ask for a login.
        """
        from hugskill.github.remote import Remote
        from hugskill.insights.insights import own_counts

        remote, counts = Remote(self._store), own_counts(self._store, self._progress)
        remote.share_counts(counts, unattended)
        return len(counts)

    def ingest(
        self, paths: Locations, project: str | None = None, outcome: str | None = None, outcomes: Location | None = None
    ) -> Ingested:
        """Read transcripts, and keep each Run in them as a private Case.

        `project` and `outcome` are given to all these Runs. `outcomes` is a CSV file with an outcome for each.
        """
        from hugskill.cases.casebook import ingest
        from hugskill.learning.offers import with_offers

        store = self._store
        intake = with_offers(store, self._read(_source(paths, project, outcome, outcomes)))
        ingested = _with_warnings(ingest(store, intake, self._progress), self._expire())
        self._update_index()
        self._pack()
        return ingested

    def record(self, run: Mapping[str, Any]) -> Card:
        """Keep one Run, given in hugskill's own format, as a private Case. One that was purged is refused."""
        from hugskill.cases.recording import run_of
        from hugskill.private.expiry import require_keepable

        return self._keep(require_keepable(self._store, run_of(run)))

    def cards(self, project: str | None = None) -> list[Card]:
        """List a few facts about each Case, oldest first, as `hugskill cases` does."""
        from hugskill.cases.casebook import archive_of

        cards = archive_of(self._store, self._progress).cards.values()
        return [card for card in cards if project in (None, card.project)]

    def cases(self, project: str | None = None) -> list[Case]:
        """Load every Case in full. For a large hub use `cards`, which needs far less memory."""
        from hugskill.cases.casebook import archive_of

        archive = archive_of(self._store, self._progress)
        return list(archive.each(card.id for card in archive.cards.values() if project in (None, card.project)))

    def outcome(self, case: str, outcome: str) -> Card:
        """Record that a Case ended in `success` or `failure`, or that this is `unknown`."""
        from hugskill.cases.casebook import set_outcome

        card = set_outcome(self._store, case, outcome)
        self._update_index()
        return card

    def attribute(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcomes: Location | None = None,
        ask_model: bool = False,
    ) -> Attributed:
        """Say who answers for each failure in these transcripts, or else in the hub's Cases.

        Nothing is stored, and with paths no hub is needed.
        """
        from hugskill.attribution.attribute import attribute

        source = _source(paths, project, outcomes=outcomes)
        if source.paths:
            return attribute(self._optional_store, self._read(source), project, ask_model)
        return attribute(self._store, None, project, ask_model)

    def overrule(self, case: str, owner: str, call: int | None = None, reason: str = "") -> Case:
        """Record who a person says answers for a Case, in place of what `attribute` found."""
        from hugskill.attribution.attribute import overrule

        return overrule(self._store, case, owner, call, reason)

    # Let an agent draft lessons

    def reflect(
        self,
        drafter: str | None = None,
        project: str | None = None,
        again: bool = False,
        confirm: Callable[[str], bool] | None = None,
        seconds: float | None = None,
    ) -> Learned:
        """Send the briefs to `claude-code`, `codex` or the configured `model`, and propose the drafts that hold.

        `confirm` is told first how much will be sent, and can say no. `seconds` limits the wait for each answer.
        """
        from hugskill.reflection.asking import reflect

        return reflect(self._store, drafter, project, again, confirm, seconds, self._progress)

    def briefs(self, project: str | None = None, again: bool = False) -> list[Brief]:
        """Write what an agent needs to draft lessons. It covers only what is new, unless `again` is given."""
        from hugskill.reflection.reflect import briefs

        return briefs(self._store, project, again, self._progress)

    def prove(self, drafts: Sequence[Any], model: str = "", project: str | None = None, again: bool = False) -> Learned:
        """Test an agent's drafts on the Cases, propose those that hold, and say why each other does not.

        Each has a `project`, a `kind`, a `text`, `quotes` and perhaps a `guard`. `model` names who wrote them.
        """
        from hugskill.reflection.reflect import prove

        return prove(self._store, drafts, model, project, again, self._progress)

    def playbook(self, sessions: str | Iterable[str], name: str | None = None) -> Report:
        """Propose as your own a playbook of what these sessions or Cases did, however few they are."""
        from hugskill.learning.named_playbook import propose_playbook

        names = [sessions] if isinstance(sessions, str) else list(sessions)
        return self._with_model_review(propose_playbook(self._store, names, name, self._progress))

    # Propose a change

    def propose(self, paths: Locations) -> Report:
        """Propose new or edited Skill folders, packs of Rules, or the config."""
        from hugskill.proposals.propose import propose

        return self._with_model_review(propose(self._store, _paths(paths)))

    def propose_text(self, name: str, description: str, body: str, project: str | None = None) -> Report:
        """Propose a Skill that is given as text, and is not on disk."""
        from hugskill.proposals.propose import propose_text

        return self._with_model_review(propose_text(self._store, name, description, body, project))

    def propose_as_own(self, proposal: str) -> Report:
        """Make a learned Proposal that is short of evidence your own, so that it can be merged as unproven."""
        from hugskill.proposals.propose import propose_as_own

        return propose_as_own(self._store, proposal)

    def propose_tool(self, skill: str, name: str, source: str, suffix: str = ".py", **manifest: Any) -> Report:
        """Propose a script as a tool of a Skill.

        `manifest` is its `description`, `input_schema`, `output_schema` and `tests`.
        """
        from hugskill.proposals.forged_tools import propose_tool

        report = propose_tool(self._store, skill, name, source, suffix, {"description": name, **manifest})
        return self._with_model_review(report)

    def import_skills(self, folders: Locations) -> Imported:
        """Propose every Skill below these folders, as one Proposal."""
        from hugskill.proposals.importing import import_skills

        return import_skills(self._store, _paths(folders), self._progress)

    def retire(self, names: str | Iterable[str]) -> Report:
        """Propose taking Skills or Workflows out of the library."""
        from hugskill.proposals.propose import retire

        return retire(self._store, [names] if isinstance(names, str) else list(names))

    # Review and decide

    def proposal_ids(self) -> list[str]:
        """List the ids of the open Proposals, without checking them."""
        from hugskill.ledger.open_proposals import open_proposals

        return [proposal.id for proposal in open_proposals(self._store)]

    def proposals(self) -> list[Report]:
        """Check each open Proposal on the current base branch."""
        from hugskill.check.judge import Judge
        from hugskill.ledger.open_proposals import open_proposals

        judge = Judge.of(self._store, self._progress)
        return [judge.check_branch(proposal) for proposal in self._progress(open_proposals(self._store), "Checking")]

    def check(self, proposal: str) -> Report:
        """Check one Proposal, or any branch that changes the hub."""
        from hugskill.check.judge import check

        return self._with_model_review(check(self._store, proposal))

    def edit(self, proposal: str, change: Callable[[list[Path]], None]) -> Report:
        """Let `change` edit copies of a Proposal's files, commit that on its branch, and check it again."""
        from hugskill.proposals.editing import edit

        return edit(self._store, proposal, change)

    def approve(
        self, proposal: str, confirm: Callable[[Report], bool] | None = None, pull_request: bool | None = None
    ) -> Decided:
        """Merge a Proposal that passes on the current base branch. `confirm` gets the report first, and can say no.

        With `pull_request` it is merged on GitHub. The default is the config's `review.pull_requests`.
        """
        from hugskill.github.pulls import merge_pull
        from hugskill.proposals.decide import approve

        merge = merge_pull if self._uses_pull_requests(pull_request) else approve
        decided = merge(self._store, proposal, confirm and (lambda report: confirm(self._with_model_review(report))))
        return self._delivered(decided)

    def reject(self, proposal: str, reason: str = "", pull_request: bool | None = None) -> Decided:
        """Close a Proposal. Its lessons are not proposed again. `pull_request` is as for `approve`."""
        from hugskill.github.pulls import close_pull
        from hugskill.proposals.decide import reject

        close = close_pull if self._uses_pull_requests(pull_request) else reject
        return close(self._store, proposal, reason)

    def drop_lesson(self, proposal: str, lesson: str | int, reason: str = "") -> Decided:
        """Take one lesson out of a Proposal, by its number in the report or its id. It is not proposed again."""
        from hugskill.proposals.dropping import drop_lesson

        return drop_lesson(self._store, proposal, str(lesson), reason)

    def rollback(
        self,
        proposal: str,
        reason: str = "",
        confirm: Callable[[Undo], bool] | None = None,
        pull_request: bool | None = None,
    ) -> Decided:
        """Revert a merged Proposal, and keep its Cases. `confirm` and `pull_request` are as for `approve`."""
        from hugskill.github.pulls import rollback_by_pull
        from hugskill.proposals.decide import rollback

        undo = rollback_by_pull if self._uses_pull_requests(pull_request) else rollback
        return self._delivered(undo(self._store, proposal, reason, confirm))

    def log(self) -> list[LogEntry]:
        """List the approvals, rejections and rollbacks, newest first."""
        from hugskill.ledger.decisions import events

        return events(self._store)

    def unsynced(self) -> list[LogEntry]:
        """List the team's decisions that agents have from a background fetch, and that `sync` has yet to bring in."""
        from hugskill.ledger.decisions import only_fetched

        return only_fetched(self._store)

    # Test Skills by running them

    def replay(
        self,
        proposal: str,
        confirm: Callable[[str], bool] | None = None,
        tell: Callable[[FinishedRun], None] = lambda _: None,
        out: Location | None = None,
        collect: Locations = (),
        **caps: Any,
    ) -> Replayed:
        """Run the configured agent on a Proposal's evals, with the Proposal and without it.

        `confirm` gets the plan first, and `tell` each run as it ends. `out` is a file to write the results to, and
        `collect` names such files to read. `caps` are `jobs`, `runs`, `minutes`, `cost`, and `shard` as (I, N).
        """
        from hugskill.check.agent_replay import replay
        from hugskill.ledger.open_proposals import find_proposal

        found = find_proposal(self._store, proposal)
        return replay(self._store, found, caps, confirm, tell, Path(out) if out else None, _paths(collect))

    def evals(self, agent: bool = False, confirm: Callable[[str], bool] | None = None) -> Evaluated:
        """Run the tests of the merged Skills again, and with `agent` also the evals that need an agent."""
        from hugskill.check.agent_replay import evaluate

        return evaluate(self._store, agent, confirm)

    def draft_eval(self, case: str, into: Location | None = None) -> dict[str, Any]:
        """Draft an eval from a Case. `into` is a Skill's folder to add it to."""
        from hugskill.cases.eval_drafts import draft_eval

        return draft_eval(self._store, case, Path(into) if into else None)

    # Hold agents to Rules

    def gate(self, request: Mapping[str, Any]) -> Answer:
        """Judge a `call` or an `output` by the merged Rules.

        The request may also have `project`, `task`, `user_messages` and `history`.
        """
        from hugskill.ontology.hub_gate import ask

        return ask(self._store, request, self._in_force.for_the_gate)

    def audit(self, paths: Locations, project: str | None = None) -> Audit:
        """Show which calls in these transcripts the Rules would have held. Nothing is stored."""
        from hugskill.ontology.hub_gate import audit

        return audit(self._store, self._read(_source(paths, project), whole=True))

    def reviews(self) -> list[Review]:
        """List the calls that the gate holds until people sign them off."""
        from hugskill.ontology.signoffs import waiting

        return list(waiting(self._store).values())

    def sign_off(self, review: str) -> Review:
        """Sign off a held call, as the current git identity."""
        from hugskill.ontology.signoffs import sign

        return sign(self._store, review)

    def lint(self, paths: Locations = (), fix: bool = False) -> list[Finding]:
        """Lint these files as they are on disk, which needs no hub, or else the hub's. `fix` mends what it can."""
        from hugskill.check.files_on_disk import lint

        return lint(
            _paths(paths) or [self._store.repo.root if self._optional_store else self.path], fix, self._optional_store
        )

    def examples(self, paths: Locations = ()) -> dict[str, list[ExampleResult]]:
        """Run the examples in these packs of Rules, or else in the hub's, as they are on disk."""
        from hugskill.check.files_on_disk import examples

        return examples(_paths(paths) or [self._store.repo.root])

    # Use the library

    def recall(
        self, text: str, k: int | None = None, project: str | None = None, budget: int | None = None, **options: Any
    ) -> Recalled:
        """Find the `k` Skills and Notes that fit a text best, and word them in at most `budget` tokens.

        `options` are those of `recaller`.
        """
        return self.recaller(k, project, budget, **options)(text)

    def recaller(
        self,
        k: int | None = None,
        project: str | None = None,
        budget: int | None = None,
        tools: Sequence[str] = (),
        versions: Mapping[str, str] | None = None,
        embeddings: str | None = None,
    ) -> Callable[[str], Recalled]:
        """Return a function that does `recall` for many texts, on the hub as it stands now.

        `tools` and `versions` are what the agent has; a Skill that needs something else is left out. `embeddings`
        is a model's name or folder, by default from HUGSKILL_EMBEDDINGS. With neither, no model is used.
        """
        from hugskill.recall.recalling import Recaller, Request

        recaller = Recaller(self._store, embeddings or os.environ.get("HUGSKILL_EMBEDDINGS"), self._progress)
        return partial(recaller.recall, request=Request(k, project, budget, tools, versions or {}))

    def load(self, name: str, level: str = "full") -> Shown:
        """Return the text of a merged Skill or Workflow. `level` says how much of it."""
        from hugskill.recall.loading import load

        return load(self._store, name, level)

    def show(self, name: str, level: str = "full") -> Shown | Report:
        """Return the page of a Skill, a Workflow or a Case, or the report of an open Proposal."""
        from hugskill.reports.showing import show

        return show(self._store, name, level)

    def tools(self, skill: str) -> list[Tool]:
        """List the tools of a merged Skill."""
        from hugskill.recall.calling_tools import skill_tests_of

        return list(skill_tests_of(self._store, skill).tools.values())

    def run(self, skill: str, tool: str, given: Any) -> Any:
        """Call a merged Skill's tool in the sandbox. Its input and its result are checked against its schemas."""
        from hugskill.recall.calling_tools import run_tool

        return run_tool(self._store, skill, tool, given)

    def health(self) -> list[Health]:
        """Say for each Skill how often it is used, how its Runs end, and whether it has gone stale."""
        from hugskill.upkeep.health import health

        return health(self._store)

    # Keep Notes

    def remember(
        self,
        text: str,
        project: str | None = None,
        supersedes: str | None = None,
        share: bool = False,
        pin: bool = False,
        by_agent: bool = False,
        ask: Callable[[Note], bool] | None = None,
    ) -> Remembered:
        """Keep a Note. `share` proposes it to the team, and `pin` keeps it from fading.

        `ask` gets an older Note that may say the opposite, and says whether this replaces it. Without `ask` both
        are kept. With `by_agent` it is only a request, which waits for `answer`.
        """
        from hugskill.notes import remembering

        if by_agent:
            return remembering.request(
                self._store, "remember", text=text, project=project, supersedes=supersedes, share=share, pin=pin
            )
        return remembering.remember(self._store, text, project, supersedes, share, pin, ask)

    def forget(self, note: str, by_agent: bool = False) -> Remembered:
        """Remove a private Note, or propose removing a shared one. `by_agent` is as for `remember`."""
        from hugskill.notes import remembering

        if by_agent:
            return remembering.request(self._store, "forget", name=note)
        return remembering.forget(self._store, note)

    def share(self, note: str) -> Remembered:
        """Propose one of your own Notes to the team."""
        from hugskill.notes.remembering import share

        return share(self._store, note)

    def notes(self, project: str | None = None, user: str | None = None) -> list[Note]:
        """List the Notes that hold in a project. `user` is a git mail address, and keeps only those that bind them."""
        from hugskill.notes.remembering import notes

        me = self._store.repo.identity[1]
        held = [note for note in notes(self._store) if note.applies_to(project)]
        return [note for note in held if user is None or (note.user in (None, user) if note.shared else user == me)]

    def requests(self) -> dict[str, dict[str, Any]]:
        """Return what agents have asked to remember or forget, by the request's id."""
        from hugskill.notes.remembering import requests

        return requests(self._store)

    def answer(self, request: str, accept: bool) -> Remembered:
        """Accept or decline an agent's request to remember or forget."""
        from hugskill.notes.remembering import answer

        return answer(self._store, request, accept)

    # Look after private data

    def purge(
        self,
        names: str | Iterable[str] = (),
        matching: str | None = None,
        confirm: Callable[[Purged], bool] | None = None,
    ) -> Purged:
        """Remove for good the private Cases and Notes with these ids, and all that have the text `matching`.

        They leave git's objects, the caches and the logs, and are not ingested again. `confirm` is shown first what
        would go, and can say no. The result's `copies` say what was shared already, and so is out of reach.
        """
        from hugskill.private.purge import purge

        return purge(self._store, [names] if isinstance(names, str) else list(names), matching, confirm)

    def backup(self, file: Location) -> Moved:
        """Write to one file what a clone lacks: private Cases and Notes, rejections, sign-offs, and what was purged."""
        from hugskill.private.moving import back_up

        return back_up(self._store, Path(file).expanduser().absolute())

    def restore(self, source: Location) -> Moved:
        """Add a backup, or what another clone holds, to this hub's own. What either side has purged is purged."""
        from hugskill.private.moving import restore

        moved = restore(self._store, Path(source).expanduser().absolute())
        moved.warnings.extend(self._expire())
        self._update_index()
        self._pack()
        return moved

    # Work as a team

    def pr(self, proposal: str, confirm: Callable[[Outgoing], bool] | None = None) -> Pull:
        """Push a Proposal, and open or update its pull request. `confirm` is shown which Cases would leave."""
        from hugskill.github.pulls import open_pull

        pull = open_pull(self._store, proposal, confirm)
        self._deliver()
        return pull

    def sync(
        self,
        push: bool = False,
        publish: bool | Sequence[str] = False,
        project: str | None = None,
        confirm: Callable[[Outgoing], bool] | None = None,
    ) -> Synced:
        """Catch up with the remote.

        `push` sends the decisions made here. `publish` sends the private Cases with these ids, or all if it is true.
        """
        from hugskill.github.sync import sync

        cases = ([] if publish else None) if isinstance(publish, bool) else publish or None
        synced = sync(self._store, push, cases, project, confirm)
        synced.warnings += self._deliver()
        return synced

    def fetch(self) -> None:
        """Let agents have what the team has merged and rolled back, with no login prompt and no branch moved.

        A session's start does this in the background. `sync` brings the clone itself up to date.
        """
        from hugskill.connect.refreshing import follow
        from hugskill.github.remote import Remote

        before = self._store.in_force().commit
        Remote(self._store).fetch_unattended()
        if self._store.in_force().commit != before:
            self._update_index(shared_too=False)
            follow(self._store, shared_too=False)
        self._pack()

    def ci(self, results: Location | None = None, shard: tuple[int, int] | None = None) -> Checked | Replayed:
        """Check the pull request of a GitHub Actions job, or with `shard` make that share of its agent replay.

        `results` is the folder through which the shards hand their results to the check.
        """
        from hugskill.github.actions import run_job

        return run_job(self.path, Path(results) if results else None, shard)

    def render(self, report: Report, form: str) -> str:
        """Write a Proposal's report as `markdown` or `html`."""
        from hugskill.github.api import Repository
        from hugskill.github.pulls import report_text
        from hugskill.reports.html import html_of

        return html_of(report) if form == "html" else report_text(report, Repository.of(self._store.repo))

    def report(self, shared: bool = False) -> str:
        """Write one HTML page about the hub. With `shared`, it draws on no private Case."""
        from hugskill.git.store import Store
        from hugskill.reports.html import page_of
        from hugskill.reports.overview import overview_of

        store = Store(self._store.repo, self._store.base().commit) if shared else self._store
        return page_of(overview_of(store, self._progress))

    @cached_property
    def _store(self) -> Store:
        from hugskill.git.store import Store

        return Store.open(self.path)

    @cached_property
    def _in_force(self) -> RulesInForce:
        from hugskill.sessions.rules_in_force import RulesInForce

        return RulesInForce(self._store)

    @property
    def _optional_store(self) -> Store | None:
        from hugskill.git.store import NoHub

        with suppress(NoHub):
            return self._store
        return None

    def _read(self, source: TranscriptSource, whole: bool = False) -> Intake:
        from hugskill.cases.intake import take_in

        return take_in(source, self._progress, whole).require_runs()

    def _keep(self, run: Run) -> Card:
        from hugskill.cases.recording import record

        card = record(self._store, run)
        self._expire()
        self._update_index()
        self._pack()
        return card

    def _expire(self) -> list[str]:
        from hugskill.private.expiry import expire

        return expire(self._store)

    def _pack(self) -> None:
        from hugskill.private.packing import pack_if_due

        pack_if_due(self._store)

    def _with_model_review(self, report: Report) -> Report:
        from hugskill.check.model_review import reviewed

        return reviewed(self._store, report)

    def _uses_pull_requests(self, asked: bool | None) -> bool:
        from hugskill.proposals.decide import review_setting

        return review_setting(self._store, "pull_requests") if asked is None else asked

    def _update_index(self, shared_too: bool = True) -> None:
        """Bring recall's index level with the hub, and the projects too if a Skill has become stale or recovered."""
        from hugskill.recall.indexing import keep_up

        if keep_up(self._store):
            from hugskill.connect.refreshing import follow

            follow(self._store, shared_too)

    def _deliver(self) -> list[str]:
        """Bring recall and every connected project level with a base branch that has moved. Return the warnings."""
        from hugskill.connect.refreshing import follow

        if "_in_force" in vars(self):
            self._in_force.distrust()
        self._update_index()
        return follow(self._store)

    def _delivered(self, decided: Decided) -> Decided:
        from dataclasses import replace

        return replace(decided, warnings=(*decided.warnings, *self._deliver()))


def _with_warnings(ingested: Ingested, more: list[str]) -> Ingested:
    from dataclasses import replace

    return replace(ingested, warnings=[*ingested.warnings, *more])


def _paths(locations: Locations) -> list[Path]:
    return [Path(location) for location in ([locations] if isinstance(locations, str | os.PathLike) else locations)]


def _source(
    paths: Locations, project: str | None, outcome: str | None = None, outcomes: Location | None = None
) -> TranscriptSource:
    from hugskill.cases.intake import TranscriptSource

    return TranscriptSource(_paths(paths), project, outcome, Path(outcomes) if outcomes else None)
