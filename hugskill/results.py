"""The types that the methods of `Hub` return or pass to a callback. Programs import them from `hugskill`."""

from hugskill.attribution.attribute import Attributed, Judged
from hugskill.attribution.owners import Attribution
from hugskill.cases.cards import Card
from hugskill.cases.case import Case
from hugskill.cases.casebook import Ingested
from hugskill.check.agent_replay import Evaluated, Replayed
from hugskill.check.report import Report
from hugskill.check.undo import Undo
from hugskill.connect.connecting import Wired
from hugskill.connect.doctor import Check
from hugskill.connect.new_hub import Started
from hugskill.connect.setting_up import SetUp
from hugskill.export.skills_folder import Exported
from hugskill.findings import Finding
from hugskill.github.actions import Checked
from hugskill.github.pulls import Pull
from hugskill.github.remote import Outgoing
from hugskill.github.sync import Synced
from hugskill.insights.backtest import Backtest
from hugskill.insights.costs import Loss, Spent
from hugskill.insights.insights import Insights
from hugskill.insights.payoff import Payoff
from hugskill.learning.learn import Learned
from hugskill.ledger.decisions import LogEntry
from hugskill.ledger.open_proposals import Proposal
from hugskill.lessons.drafts import Declined, Draft, Frequency
from hugskill.library.evals import Tool
from hugskill.library.lessons import Lesson
from hugskill.library.notes import Note
from hugskill.notes.remembering import Remembered
from hugskill.ontology.gate import Decision
from hugskill.ontology.hub_gate import Answer, Audit
from hugskill.ontology.pack_lint import ExampleResult
from hugskill.ontology.signoffs import Review
from hugskill.private.elsewhere import Copy
from hugskill.private.moving import Moved
from hugskill.private.purge import Purged, PurgedItem
from hugskill.proposals.decide import Decided
from hugskill.proposals.importing import Imported
from hugskill.ranking.postings import Hit
from hugskill.recall.loading import Shown
from hugskill.recall.recalling import Recalled
from hugskill.reflection.briefs import Brief
from hugskill.replay.agent.standing import FinishedRun
from hugskill.runs import Call, Run, Usage, UserMessage
from hugskill.transcripts.files import Skipped
from hugskill.upkeep.health import Health

__all__ = [
    "Answer",
    "Attributed",
    "Attribution",
    "Audit",
    "Backtest",
    "Brief",
    "Call",
    "Card",
    "Case",
    "Check",
    "Checked",
    "Copy",
    "Decided",
    "Decision",
    "Declined",
    "Draft",
    "Evaluated",
    "ExampleResult",
    "Exported",
    "Finding",
    "FinishedRun",
    "Frequency",
    "Health",
    "Hit",
    "Imported",
    "Ingested",
    "Insights",
    "Judged",
    "Learned",
    "Lesson",
    "LogEntry",
    "Loss",
    "Moved",
    "Note",
    "Outgoing",
    "Payoff",
    "Proposal",
    "Pull",
    "Purged",
    "PurgedItem",
    "Recalled",
    "Remembered",
    "Replayed",
    "Report",
    "Review",
    "Run",
    "SetUp",
    "Shown",
    "Skipped",
    "Spent",
    "Started",
    "Synced",
    "Tool",
    "Undo",
    "Usage",
    "UserMessage",
    "Wired",
]
