"""Describe what programs can rely on: the API, the commands and their JSON.

`python -m tests.release.record` stores this description of a release. The tests compare it with today's.
"""

import dataclasses
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import typer

import hugskill
from hugskill import Hub
from hugskill.cli.app import app_for
from tests.support import cli, mistake, mistaken_runs, run, skill, write_runs

RETURNED_TYPES = """
    engines.drafts.Declined engines.drafts.Draft engines.drafts.Seen engines.attribution.verdicts.Verdict
    evolution.account.Account evolution.blame.Attributed evolution.blame.Judged evolution.casebook.Ingested
    evolution.decide.Decided evolution.importing.Imported evolution.learn.Learned evolution.ledger.Event
    evolution.proposals.Proposal evolution.report.Report evolution.trace_replay.Replay evolution.undo.Undo
    findings.Finding library.cards.Card library.cases.Case library.lessons.Lesson library.lessons.Trigger
    library.notes.Note ontology.gate.Decision replay.benefits.Benefit replay.evidence.Trial replay.quotes.Quote
    runs.Call runs.Run runs.UserMessage transcripts.files.Skipped
""".split()


def methods():
    """The parameters of each public method of Hub, as [name, kind, default]."""
    return {
        name: [[one.name, one.kind.name, _default_of(one)] for one in inspect.signature(method).parameters.values()]
        for name, method in inspect.getmembers(Hub, inspect.isfunction)
        if name == "__init__" or not name.startswith("_")
    }


def _default_of(parameter):
    if parameter.default is parameter.empty:
        return None
    return "a function" if callable(parameter.default) else repr(parameter.default)


def attributes():
    """The public names of the package, and of each type that Hub returns."""
    found = {"hugskill": sorted(hugskill.__all__)}
    for path in RETURNED_TYPES:
        module, _, name = path.rpartition(".")
        kind = getattr(import_module(f"hugskill.{module}"), name)
        fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
        found[path] = sorted({one for one in (*dir(kind), *fields) if not one.startswith("_")} - set(dir(tuple)))
    return found


def commands():
    """The flags of each command."""
    program = typer.main.get_command(app_for())
    return {
        name: sorted(flag for one in command.params for flag in (*one.opts, *one.secondary_opts) if flag[0] == "-")
        for name, command in {"": program, **program.commands}.items()
    }


def json_keys():
    """The keys that each command prints, on a hub that is made in the working folder."""
    found = {}

    def note(name, *args, **options):
        answer = cli("--hub", "hub", name, *args, "--json", **options)
        found[name] = sorted({*found.get(name, ()), *_paths_in(answer)})
        return answer

    found["init"] = sorted(_paths_in(cli("init", "hub", "--json")))
    runs = write_runs([*mistaken_runs(6), *mistaken_runs(2, start=10, project="blog")])
    note("ingest", runs, write_runs([{"task": "No calls"}], "broken.jsonl"))
    case = note("cases")["cases"][0]["id"]
    note("outcome", case, "success")
    note("attribute", runs)
    learned = note("learn")["proposals"][0]["id"]
    note("proposals")
    note("check", learned)
    note("approve", learned, "--yes")
    note("gate", stdin=json.dumps({"project": "shop", "call": mistake(1)[0]}))
    note("audit", write_runs([run(20, mistake(20))], "later.jsonl"))
    note("recall", "run jest", "--project", "shop")
    note("show", case)
    note("health")
    note("lint")
    note("overrule", case, "environment")
    note("reject", note("propose", skill("greet"))["proposal"]["id"])
    note("import", Path(skill("wave")))
    remembered = note("remember", "I prefer tabs")["id"]
    note("notes")
    note("forget", remembered)
    note("export", "exported")
    note("rollback", learned, "--yes")
    note("log")
    return found


def _paths_in(value, above=""):
    if isinstance(value, list):
        return {path for item in value for path in _paths_in(item, f"{above}[]")}
    if not isinstance(value, dict):
        return set()
    named = {f"{above}.{key}": item for key, item in value.items() if re.fullmatch("[a-z_]+", key)}
    return {*named, *(path for name, item in named.items() for path in _paths_in(item, name))}
