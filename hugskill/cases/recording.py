"""Keep a Run that a program hands over directly, with no transcript."""

from collections.abc import Mapping
from typing import Any

from hugskill.cases import casebook, identity, projects
from hugskill.cases.cards import Card
from hugskill.cases.intake import Arrival, Intake
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.runs import Run
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.python_values import as_json
from hugskill.transcripts.readers.native import run_from_json
from hugskill.transcripts.redaction import Redactor


def run_of(fields: Mapping[str, Any]) -> Run:
    """Read one Run that is given in hugskill's own format. A value that JSON lacks, such as a date, becomes text."""
    try:
        return run_from_json(as_json(fields))
    except BadInput as error:
        raise BadInput(f"This is not a Run: {error.message}.", error.hint) from None


def made_safe(run: Run) -> Run:
    """Return a Run as it can be kept: placed in its checkout, redacted and clipped."""
    return clip_run(Redactor().run(projects.placed(run)._replace(project=run.project or projects.UNKNOWN)))


def record(store: Store, run: Run) -> Card:
    """Redact one Run, and keep it as a private Case."""
    safe = made_safe(run)
    arrivals = [Arrival(safe._replace(calls=(), system_prompt=None), lambda: safe.calls, run.project, False)]
    prompts = {safe.project: safe.system_prompt} if safe.project and safe.system_prompt else {}
    casebook.ingest(store, Intake(arrivals, system_prompts=prompts))
    archive = casebook.archive_of(store)
    return archive.cards[identity.cases_of(arrivals, archive)[0]]
