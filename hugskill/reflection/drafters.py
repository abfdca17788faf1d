"""Who can be asked for drafts: the user's installed agent, or the hub's configured model."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from hugskill.decoding import decode
from hugskill.disk import write_whole
from hugskill.errors import BadInput
from hugskill.hook.main import SWITCH
from hugskill.hosts.host import Host
from hugskill.hosts.registry import all_hosts
from hugskill.model.asking import TEXT, TEXTS, Model, shape
from hugskill.model.backends import ModelFault
from hugskill.reflection.briefs import ROOM, Briefing
from hugskill.reflection.drafts_file import records_in
from hugskill.text import code, digest, listed, one_line, parsed
from hugskill.transcripts.redaction import Redactor

MODEL = "model"
"""What `--with` calls the configured model."""
USE = "contrast"
"""The entry of `model.uses` that lets the configured model draft."""
SECONDS = 900

_SCHEMA = shape(
    drafts={"type": "array", "items": shape(kind=TEXT, text=TEXT, quotes=TEXTS, guard=TEXT, name=TEXT, replaces=TEXT)}
)
_AS_AN_OBJECT = (
    'Put that list under "drafts" in one object. Write a guard as a string of JSON, and "" for any unused field.'
)
_NO_LOGIN = re.compile(r"(?i)\b401\b|log(?:ged)? ?in|unauthori[sz]ed|authenticat|api.key|environment variable")
_NO_QUOTA = re.compile(
    r"(?i)\b(?:402|429)\b|quota|credit|billing|(?:usage|rate|your|weekly|session).limit|limit reached"
)
_BY_HAND = "Or give the text of `hugskill reflect --brief` to any agent, and its answer to `hugskill reflect --drafts`."


class Drafts(NamedTuple):
    """One answer to a brief."""

    records: list[Any]
    model: str


class Drafter(Protocol):
    """Answers a project's brief with drafts."""

    name: str
    room: int
    """How many characters of recorded text it is sent at most."""

    def drafts_for(self, briefing: Briefing) -> Drafts:
        """Ask for drafts. Raises BadInput with the cause and the next step."""


class InstalledAgent:
    """An agent host on this machine, with the user's own login. Its last reply on each project is kept in `replies`."""

    room = ROOM

    def __init__(self, host: Host, program: str, seconds: float, replies: Path) -> None:
        self.name, self._host, self._program, self._seconds, self._replies = host.name, host, program, seconds, replies

    def drafts_for(self, briefing: Briefing) -> Drafts:
        """Start the agent with the brief as its only message."""
        command = self._host.question_command(lambda arguments: self._run(arguments, "")[0])
        output, errors = self._run(command, f"{briefing.how_to_answer}\n{briefing.material(self.room)}\n")
        reply = self._host.reply_in([parsed(line) for line in output.split("\n")])
        if not reply.text:
            raise self._fault(reply.error or errors[-600:] or output[-600:] or "it printed nothing")
        kept = self._replies / f"{digest(briefing.project.name)}.txt"
        write_whole(kept, Redactor().text(reply.text).encode(errors="replace"), 0o600)
        try:
            return Drafts(records_in(reply.text, f"The reply of {self.name}"), reply.model or self.name)
        except BadInput as error:
            mend = f"Run this again, or mend the reply and run `hugskill reflect --drafts {kept}`."
            raise BadInput(error.message, mend) from None

    def _run(self, arguments: list[str], question: str) -> tuple[str, str]:
        """Return the program's output and errors. An empty folder and no hooks keep it from making a Case."""
        with tempfile.TemporaryDirectory(prefix="hugskill-reflect-") as folder:
            try:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    env={**os.environ, SWITCH: "off"},
                    start_new_session=True,
                )
            except OSError as error:
                raise BadInput(f"{self._program} cannot be started: {error.strerror}.", "Install it again.") from None
            with process:
                try:
                    output, errors = process.communicate(question.encode(errors="replace"), self._seconds)
                except subprocess.TimeoutExpired:
                    hint = "Run this again with more --seconds, or check that the agent works by itself."
                    raise BadInput(f"{self.name} timed out after {self._seconds:g} seconds.", hint) from None
                finally:
                    # A launcher's child would otherwise go on spending tokens.
                    with suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)
        return decode(output), decode(errors)

    def _fault(self, error: str) -> BadInput:
        said = one_line(Redactor().text(error), 300)
        if _NO_QUOTA.search(error):
            hint = "Run this again when the quota is back, or choose another agent with --with."
            return BadInput(f"The quota of {self.name} is spent: {said}", hint)
        if _NO_LOGIN.search(error):
            return BadInput(f"{self.name} has no login: {said}", f"{self._host.how_to_log_in} Then run this again.")
        return BadInput(f"{self.name} gave no answer: {said}", f"Check that it works by itself. {_BY_HAND}")


class ConfiguredModel:
    """The model of the hub's config. A brief and its answer are longer than its other questions."""

    def __init__(self, model: Model, seconds: float = SECONDS) -> None:
        self._model = model.with_defaults(max_tokens=8000, max_characters=200_000, seconds=seconds)
        self.name, self.room = model.name, self._model.room

    def drafts_for(self, briefing: Briefing) -> Drafts:
        """Send the brief. If it is too long for the model, a shorter one is sent."""
        task, about = f"{briefing.how_to_answer}\n{_AS_AN_OBJECT}", f"drafts for {briefing.project.name}"
        records = self._model.ask(task, briefing.material, _SCHEMA, about, _records)
        if records is None:
            fault = self._model.warnings[-1].removesuffix(" Going on without it.")
            raise BadInput(fault, "Check `model` in hugskill.yaml, and run `hugskill reflect` again.")
        return Drafts(records, self.name)


def _records(text: str) -> list[Any]:
    try:
        return records_in(text, "its reply")
    except BadInput as error:
        raise ModelFault(error.message.rstrip(".")) from None


def drafter_named(name: str | None, model: Model | None, seconds: float, replies: Path) -> Drafter:
    """Return the drafter of this name. The default is a model that may draft, or else an installed agent."""
    programs = {host: host.program for host in all_hosts() if host.program}
    if name not in (names := [*(host.name for host in programs), MODEL]) and name:
        raise BadInput(f"{code(name, 60)} cannot be asked for drafts.", f"Use {listed(names, 'or')}. {_BY_HAND}")
    if model and model.does(USE) and name in (None, MODEL):
        return ConfiguredModel(model, seconds)
    if name == MODEL:
        hint = f"Set `model` in hugskill.yaml, with `{USE}` among its `uses`, and do not set HUGSKILL_MODEL=off."
        raise BadInput("The hub has no model that may draft.", hint)
    wanted = {host: program for host, program in programs.items() if name in (None, host.name)}
    for host, program in wanted.items():
        if path := shutil.which(program):
            return InstalledAgent(host, os.path.abspath(path), seconds, replies)
    missing = listed(map(code, wanted.values()), "or")
    raise BadInput(f"No agent is installed: there is no {missing} on the PATH.", f"Install one. {_BY_HAND}")
