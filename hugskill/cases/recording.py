"""Keep a Run that a program hands over directly, with no transcript."""

from collections.abc import Mapping
from typing import Any

from hugskill.cases import casebook, identity, projects
from hugskill.cases.cards import Card
from hugskill.cases.intake import Arrival, Intake
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.readers.native import run_from_json
from hugskill.transcripts.redaction import Redactor


def record(store: Store, fields: Mapping[str, Any]) -> Card:
    """Redact one Run, given in hugskill's own format, and keep it as a private Case."""
    try:
        run = run_from_json(dict(fields))
    except BadInput as error:
        raise BadInput(f"This is not a Run: {error.message}.", error.hint) from None
    safe = clip_run(Redactor().run(projects.placed(run)._replace(project=run.project or projects.UNKNOWN)))
    arrivals = [Arrival(safe._replace(calls=()), lambda: safe.calls, run.project, False)]
    casebook.ingest(store, Intake(arrivals))
    archive = casebook.archive_of(store)
    return archive.cards[identity.cases_of(arrivals, archive)[0]]
