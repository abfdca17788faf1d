"""The public API. Each method imports what it needs, so that a caller pays only for what it uses."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from hugskill.hosts.places import hub_around
from hugskill.progress import Progress, no_progress

if TYPE_CHECKING:
    from hugskill.engines.health import Health
    from hugskill.evolution.blame import Attributed
    from hugskill.evolution.casebook import Ingested
    from hugskill.evolution.decide import Decided
    from hugskill.evolution.gating import Answer, Audit
    from hugskill.evolution.importing import Imported
    from hugskill.evolution.inspection import Shown
    from hugskill.evolution.intake import Intake
    from hugskill.evolution.learn import Learned
    from hugskill.evolution.ledger import Event
    from hugskill.evolution.memory import Remembered
    from hugskill.evolution.recalling import Recalled
    from hugskill.evolution.replaying import Evaluated, Replayed
    from hugskill.evolution.report import Report
    from hugskill.evolution.signoffs import Review
    from hugskill.evolution.undo import Undo
    from hugskill.findings import Finding
    from hugskill.hosts.export import Exported
    from hugskill.hosts.github.actions import Checked
    from hugskill.hosts.github.pulls import Pull
    from hugskill.hosts.github.remote import Outgoing
    from hugskill.hosts.github.sync import Synced
    from hugskill.hosts.setup.connect import Wired
    from hugskill.hosts.setup.doctor import Check
    from hugskill.hosts.setup.start import Started
    from hugskill.library.cards import Card
    from hugskill.library.cases import Case
    from hugskill.library.evals import Tool
    from hugskill.library.notes import Note
    from hugskill.library.store import Store
    from hugskill.ontology.pack_lint import ExampleResult
    from hugskill.replay.agent.results import Made

T = TypeVar("T")
Location = str | os.PathLike[str]
Locations = Location | Iterable[Location]


def _paths(locations: Locations) -> list[Path]:
    return [Path(location) for location in ([locations] if isinstance(locations, str | os.PathLike) else locations)]


class Hub:
    """The hub at `path`, else at HUGSKILL_HUB, else around the current directory or connected to its project.

    Whatever a user could have got wrong raises a `hugskill.HugskillError`. Each result's `to_json()` is
    what the command of the same name prints with `--json`.
    """

    def __init__(self, path: Location | None = None, progress: Progress = no_progress) -> None:
        self.path = Path(path or os.environ.get("HUGSKILL_HUB") or hub_around(".") or ".").expanduser().absolute()
        self._progress = progress

    @cached_property
    def _store(self) -> Store:
        from hugskill.library.store import Store

        return Store.open(self.path)

    @property
    def _optional_store(self) -> Store | None:
        from hugskill.library.store import NoHub

        with suppress(NoHub):
            return self._store
        return None

    def init(self, workflows: Sequence[str] = (), github: bool = True, action: str | None = None) -> Started:
        """Make the hub. `workflows` are the optional ones, and `action` is hugskill's repository as OWNER/REPO@REF."""
        from hugskill.hosts.setup.start import start

        return start(self.path, workflows, github, action)

    def _take_in(
        self,
        paths: Locations,
        project: str | None,
        outcome: str | None = None,
        outcomes: Location | None = None,
        whole: bool = False,
    ) -> Intake:
        from hugskill.evolution.intake import Source, take_in

        return take_in(
            Source(_paths(paths), project, outcome, Path(outcomes) if outcomes else None), self._progress, whole
        )

    def ingest(
        self, paths: Locations, project: str | None = None, outcome: str | None = None, outcomes: Location | None = None
    ) -> Ingested:
        """Read transcripts into the inbox as Cases."""
        from hugskill.evolution.casebook import ingest
        from hugskill.hosts.capture import with_offers

        store = self._store
        intake = with_offers(store, self._take_in(paths, project, outcome, outcomes).require_runs())
        return self._kept_up(ingest(store, intake, self._progress))

    def record(self, run: Mapping[str, Any]) -> Card:
        """Keep one Run, given in hugskill's own format, as a Case."""
        from hugskill.hosts.capture import record

        return self._kept_up(record(self._store, run))

    def cards(self, project: str | None = None) -> list[Card]:
        """What `hugskill cases` lists: a few facts of each Case, oldest first."""
        from hugskill.evolution.casebook import archive_of

        cards = archive_of(self._store, self._progress).cards.values()
        return [card for card in cards if project in (None, card.project)]

    def cases(self, project: str | None = None) -> list[Case]:
        """With all their calls, so a large hub's take much memory."""
        from hugskill.evolution.casebook import archive_of

        archive = archive_of(self._store, self._progress)
        return list(archive.each(card.id for card in archive.cards.values() if project in (None, card.project)))

    def outcome(self, case: str, outcome: str) -> Card:
        """Record what a person says of a Case."""
        from hugskill.evolution.casebook import set_outcome

        return self._kept_up(set_outcome(self._store, case, outcome))

    def learn(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcome: str | None = None,
        outcomes: Location | None = None,
        dry_run: bool = False,
        again: bool = False,
    ) -> Learned:
        """Ingest, then propose what all the hub's Cases teach.

        With no paths it reads what the hooks have queued, and the current project's transcripts. `again` also
        proposes lessons that were rejected or rolled back. A dry run writes nothing, and needs no hub.
        """
        from hugskill.evolution.intake import Source
        from hugskill.hosts.capture import learn_from

        source = Source(_paths(paths), project, outcome, Path(outcomes) if outcomes else None)
        learned = learn_from(self._optional_store if dry_run else self._store, source, dry_run, again, self._progress)
        return learned if dry_run else self._kept_up(learned)

    def attribute(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcomes: Location | None = None,
        ask_model: bool = False,
    ) -> Attributed:
        """Who answers for each of these Runs, which needs no hub, or else for the hub's Cases. Nothing is stored."""
        from hugskill.evolution.blame import attribute

        if given := _paths(paths):
            return attribute(
                self._optional_store, self._take_in(given, project, None, outcomes).require_runs(), project, ask_model
            )
        return attribute(self._store, None, project, ask_model)

    def overrule(self, case: str, owner: str, call: int | None = None, reason: str = "") -> Case:
        """Record who a person says answers for a Case."""
        from hugskill.evolution.blame import overrule

        return overrule(self._store, case, owner, call, reason)

    def retire(self, names: str | Iterable[str]) -> Report:
        """Propose taking Skills or Workflows out of the library."""
        from hugskill.evolution.propose import retire

        return retire(self._store, [names] if isinstance(names, str) else list(names))

    def propose(self, paths: Locations) -> Report:
        """Propose Skill folders, packs or the config, new or edited."""
        from hugskill.evolution.propose import propose

        return self._reviewed(propose(self._store, _paths(paths)))

    def propose_text(self, name: str, description: str, body: str, project: str | None = None) -> Report:
        """Propose a Skill that is not on disk."""
        from hugskill.evolution.propose import propose_text

        return self._reviewed(propose_text(self._store, name, description, body, project))

    def propose_as_own(self, proposal: str) -> Report:
        """Take on a learned Proposal that is short of evidence, so that it can be merged as unproven."""
        from hugskill.evolution.propose import propose_as_own

        return propose_as_own(self._store, proposal)

    def proposal_ids(self) -> list[str]:
        """Of the open Proposals, without checking them."""
        from hugskill.evolution.proposals import open_proposals

        return [proposal.id for proposal in open_proposals(self._store)]

    def proposals(self) -> list[Report]:
        """The open Proposals, each checked on the current base."""
        from hugskill.evolution.check import Judge
        from hugskill.evolution.proposals import open_proposals

        judge = Judge.of(self._store, self._progress)
        return [judge.check_branch(proposal) for proposal in self._progress(open_proposals(self._store), "Checking")]

    def check(self, proposal: str) -> Report:
        """Check a Proposal, or any branch that changes the hub."""
        from hugskill.evolution.check import check

        return self._reviewed(check(self._store, proposal))

    def approve(
        self, proposal: str, confirm: Callable[[Report], bool] | None = None, pull_request: bool | None = None
    ) -> Decided:
        """Merge a Proposal that passes on the current base. `confirm` can look at the report first.

        With `pull_request`, which the config can make the default, this and the next two happen on GitHub.
        """
        from hugskill.evolution.decide import approve
        from hugskill.hosts.github.pulls import merge_pull

        merge = merge_pull if self._is_by_pull(pull_request) else approve
        return self._followed(
            merge(self._store, proposal, confirm and (lambda report: confirm(self._reviewed(report))))
        )

    def reject(self, proposal: str, reason: str = "", pull_request: bool | None = None) -> Decided:
        from hugskill.evolution.decide import reject
        from hugskill.hosts.github.pulls import close_pull

        if self._is_by_pull(pull_request):
            return close_pull(self._store, proposal, reason)
        return reject(self._store, proposal, reason)

    def rollback(
        self,
        proposal: str,
        reason: str = "",
        confirm: Callable[[Undo], bool] | None = None,
        pull_request: bool | None = None,
    ) -> Decided:
        """Revert a merged Proposal. Its Cases stay."""
        from hugskill.evolution.decide import rollback
        from hugskill.hosts.github.pulls import rollback_by_pull

        undo = rollback_by_pull if self._is_by_pull(pull_request) else rollback
        return self._followed(undo(self._store, proposal, reason, confirm))

    def edit(self, proposal: str, change: Callable[[list[Path]], None]) -> Report:
        """Let `change` edit copies of a Proposal's files, commit that on its branch, and check it again."""
        from hugskill.evolution.editing import edit

        return edit(self._store, proposal, change)

    def pr(self, proposal: str, confirm: Callable[[Outgoing], bool] | None = None) -> Pull:
        """Push a Proposal, and open or update its pull request. `confirm` is shown which Cases would leave."""
        from hugskill.hosts.github.pulls import open_pull

        pull = open_pull(self._store, proposal, confirm)
        self._follow()
        return pull

    def sync(
        self,
        push: bool = False,
        publish: bool | Sequence[str] = False,
        project: str | None = None,
        confirm: Callable[[Outgoing], bool] | None = None,
    ) -> Synced:
        """Catch up with the remote. `push` sends decisions made here, and `publish` these Cases of the inbox or all."""
        from hugskill.hosts.github.sync import sync

        cases = ([] if publish else None) if isinstance(publish, bool) else publish or None
        synced = sync(self._store, push, cases, project, confirm)
        synced.warnings += self._follow()
        return synced

    def ci(self, results: Location | None = None, shard: tuple[int, int] | None = None) -> Checked | Replayed:
        """Check the pull request of a GitHub Actions job, or with `shard` make that share of its agent replay."""
        from hugskill.hosts.github.actions import run_job

        return run_job(self.path, Path(results) if results else None, shard)

    def render(self, report: Report, form: str) -> str:
        """A Proposal's report as `markdown` or `html`."""
        from hugskill.hosts.github.api import Repository
        from hugskill.hosts.github.pulls import report_text
        from hugskill.reports.html import html_of

        return html_of(report) if form == "html" else report_text(report, Repository.of(self._store.repo))

    def report(self, shared: bool = False) -> str:
        """One HTML page about the hub. With `shared`, it draws on no private Case."""
        from hugskill.library.store import Store
        from hugskill.reports.html import page_of
        from hugskill.reports.overview import overview_of

        store = Store(self._store.repo, self._store.base().commit) if shared else self._store
        return page_of(overview_of(store, self._progress))

    def log(self) -> list[Event]:
        """Approvals, rejections and rollbacks, newest first."""
        from hugskill.evolution.ledger import events

        return events(self._store)

    def show(self, name: str, level: str = "full") -> Shown | Report:
        """A Skill, a Workflow or a Case as its page; an open Proposal as its report."""
        from hugskill.evolution.inspection import show

        return show(self._store, name, level)

    def load(self, name: str, level: str = "full") -> Shown:
        """A merged Skill or Workflow."""
        from hugskill.evolution.inspection import load

        return load(self._store, name, level)

    def lint(self, paths: Locations = (), fix: bool = False) -> list[Finding]:
        """Lint files as they are on disk: these, which needs no hub, or else the hub's."""
        from hugskill.evolution.inspection import lint

        return lint(_paths(paths) or [self._store.repo.root if self._optional_store else self.path], fix)

    def examples(self, paths: Locations = ()) -> dict[str, list[ExampleResult]]:
        """Run the examples of these packs, or else of the hub's, as they are on disk."""
        from hugskill.evolution.inspection import examples

        return examples(_paths(paths) or [self._store.repo.root])

    def gate(self, request: Mapping[str, Any]) -> Answer:
        """Judge `{project, task, user_messages, history}` with a `call` or an `output` by the base's Rules."""
        from hugskill.evolution.gating import ask

        return ask(self._store, request)

    def audit(self, paths: Locations, project: str | None = None) -> Audit:
        """Run the gate over transcripts. Nothing is stored."""
        from hugskill.evolution.gating import audit

        return audit(self._store, self._take_in(paths, project, whole=True).require_runs())

    def reviews(self) -> list[Review]:
        """The calls that the gate holds for review."""
        from hugskill.evolution.signoffs import waiting

        return list(waiting(self._store).values())

    def sign_off(self, review: str) -> Review:
        """Sign a held call as the current git identity."""
        from hugskill.evolution.signoffs import sign

        return sign(self._store, review)

    def recaller(
        self,
        k: int | None = None,
        project: str | None = None,
        budget: int | None = None,
        tools: Sequence[str] = (),
        versions: Mapping[str, str] | None = None,
        embeddings: str | None = None,
    ) -> Callable[[str], Recalled]:
        """A function that answers many queries from the hub as it stands now.

        `embeddings` is a model's name or folder, else HUGSKILL_EMBEDDINGS. With neither, no model is used.
        """
        from hugskill.evolution.recalling import Recaller, Request

        recaller = Recaller(self._store, embeddings or os.environ.get("HUGSKILL_EMBEDDINGS"), self._progress)
        return partial(recaller.recall, request=Request(k, project, budget, tools, versions or {}))

    def recall(
        self, text: str, k: int | None = None, project: str | None = None, budget: int | None = None, **options: Any
    ) -> Recalled:
        """What fits a text, with a context of at most `budget` tokens. `options` are those of `recaller`."""
        return self.recaller(k, project, budget, **options)(text)

    def import_skills(self, folders: Locations) -> Imported:
        """Propose every Skill below these folders."""
        from hugskill.evolution.importing import import_skills

        return import_skills(self._store, _paths(folders), self._progress)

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
        """Keep a Note. `ask` says whether it replaces one that is in doubt; without it both are kept."""
        from hugskill.evolution import memory

        if by_agent:
            return memory.request(
                self._store, "remember", text=text, project=project, supersedes=supersedes, share=share, pin=pin
            )
        return memory.remember(self._store, text, project, supersedes, share, pin, ask)

    def forget(self, note: str, by_agent: bool = False) -> Remembered:
        from hugskill.evolution import memory

        return memory.request(self._store, "forget", name=note) if by_agent else memory.forget(self._store, note)

    def notes(self, project: str | None = None, user: str | None = None) -> list[Note]:
        from hugskill.evolution.memory import notes

        me = self._store.repo.identity[1]
        held = [note for note in notes(self._store) if note.applies_to(project)]
        return [note for note in held if user is None or (note.user in (None, user) if note.shared else user == me)]

    def requests(self) -> dict[str, dict[str, Any]]:
        """What agents have asked to remember or forget, by id."""
        from hugskill.evolution.memory import requests

        return requests(self._store)

    def answer(self, request: str, accept: bool) -> Remembered:
        from hugskill.evolution.memory import answer

        return answer(self._store, request, accept)

    def health(self) -> list[Health]:
        from hugskill.evolution.upkeep import health

        return health(self._store)

    def connect(
        self,
        host: str,
        folder: Location = ".",
        project: str | None = None,
        adopt: bool | Callable[[list[str]], bool] = False,
    ) -> Wired:
        """Put the hooks, the MCP server and the Skills into a project. `adopt` can look at the project's own first."""
        from hugskill.hosts.setup.connect import connect

        adopts = adopt if callable(adopt) else lambda _: adopt
        return connect(self._store, host, Path(folder), project, adopts, self._progress)

    def disconnect(self, host: str, folder: Location = ".") -> Wired:
        from hugskill.hosts.setup.connect import disconnect

        return disconnect(host, Path(folder))

    def doctor(self, folder: Location = ".") -> list[Check]:
        from hugskill.hosts.setup.doctor import examine

        return examine(Path(folder).absolute(), self.path)

    def export(
        self,
        folder: Location,
        project: str | None = None,
        index: Location | bool = True,
        budget: int | None = None,
    ) -> Exported:
        """Write the Skills and Workflows into a skills folder, or those of a project's hosts.

        `index` is the file to list them in. True means the host's own, where the folder is a host's.
        """
        from hugskill.hosts.destinations import export_at

        return export_at(self._store, Path(folder), project, index if isinstance(index, bool) else Path(index), budget)

    def replay(
        self,
        proposal: str,
        confirm: Callable[[str], bool] | None = None,
        tell: Callable[[Made], None] = lambda _: None,
        out: Location | None = None,
        collect: Locations = (),
        **caps: Any,
    ) -> Replayed:
        """Run the configured agent on a Proposal's evals, with it and without.

        `confirm` is told the plan first. `caps` are `jobs`, `runs`, `minutes`, `cost`, and `shard` as (I, N).
        """
        from hugskill.evolution.proposals import find_proposal
        from hugskill.evolution.replaying import replay

        found = find_proposal(self._store, proposal)
        return replay(self._store, found, caps, confirm, tell, Path(out) if out else None, _paths(collect))

    def evals(self, agent: bool = False, confirm: Callable[[str], bool] | None = None) -> Evaluated:
        """Run the merged library's tests again, and with `agent` its evals too."""
        from hugskill.evolution.replaying import evaluate

        return evaluate(self._store, agent, confirm)

    def draft_eval(self, case: str, into: Location | None = None) -> dict[str, Any]:
        """An eval that starts from a Case. `into` is a Skill's folder to add it to."""
        from hugskill.evolution.forging import draft_eval

        return draft_eval(self._store, case, Path(into) if into else None)

    def tools(self, skill: str) -> list[Tool]:
        from hugskill.evolution.forging import kit_of

        return list(kit_of(self._store, skill).tools.values())

    def run(self, skill: str, tool: str, given: Any) -> Any:
        """Call a merged Skill's tool in the sandbox, with both its schemas checked."""
        from hugskill.evolution.forging import run_tool

        return run_tool(self._store, skill, tool, given)

    def propose_tool(self, skill: str, name: str, source: str, suffix: str = ".py", **manifest: Any) -> Report:
        """`manifest` is its `description`, `input_schema`, `output_schema` and `tests`."""
        from hugskill.evolution.forging import propose_tool

        return self._reviewed(propose_tool(self._store, skill, name, source, suffix, {"description": name, **manifest}))

    def _reviewed(self, report: Report) -> Report:
        from hugskill.evolution.consulting import reviewed

        return reviewed(self._store, report)

    def _is_by_pull(self, asked: bool | None) -> bool:
        from hugskill.evolution.decide import review_setting

        return review_setting(self._store, "pull_requests") if asked is None else asked

    def _followed(self, decided: Decided) -> Decided:
        from dataclasses import replace

        return replace(decided, warnings=(*decided.warnings, *self._follow()))

    def _follow(self) -> list[str]:
        """After the base has moved. Gives the warnings."""
        from hugskill.hosts.following import follow

        return list(follow(self._kept_up(self._store)))

    def _kept_up(self, result: T) -> T:
        from hugskill.evolution.indexing import keep_up

        if keep_up(self._store):
            from hugskill.hosts.following import follow

            follow(self._store)
        return result
