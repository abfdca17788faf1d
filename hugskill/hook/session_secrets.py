"""The secrets that a session has shown so far, which the hook must know again in a later process and never stores."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from hugskill.runs import Call
from hugskill.text import map_strings
from hugskill.transcripts.redaction import Redactor, texts_in
from hugskill.transcripts.secrets.fingerprints import Fingerprint, fingerprints_of, recognised_in
from hugskill.transcripts.secrets.known import SHORTEST, Known

_FILE = "fingerprints"


class SessionSecrets:
    """Redacts what goes into a session's log, and keeps a fingerprint of each secret in the session's folder.

    `open_file` opens one of the session's files for writing.
    """

    def __init__(self, folder: str, open_file: Callable[[str, int], int]) -> None:
        self._folder, self._open = folder, open_file

    def call(self, call: Call, earlier: Iterable[Call]) -> Call:
        """Return a call without the secrets that it asked for, handed over, or repeats from the session."""
        from hugskill.transcripts.origins import disclosed_by

        args, result = self._redacted([call.args, call.result], disclosed_by(call, earlier))
        return call._replace(args=args, result=result)

    def words(self, text: str) -> str:
        """Return what a person or the agent said, without the secrets that it gives or repeats."""
        from hugskill.transcripts.origins.sentences import said_in

        return str(self._redacted([text], list(said_in(text)))[0])

    def _redacted(self, values: list[Any], shown: list[str]) -> list[Any]:
        kept = self._fingerprints()
        repeated = recognised_in("\n".join(texts_in(values)), kept, self._folder) if kept else set()
        redactor = Redactor(known=Known([*shown, *repeated]))
        safe = list(map(redactor.value, values))
        if new := {value for value in (*shown, *redactor.found) if len(value) >= SHORTEST} - repeated:
            self._remember(Known(new))
            safe = list(map(Redactor(known=Known(new)).value, safe))
        return safe

    def _fingerprints(self) -> list[Fingerprint]:
        with suppress(FileNotFoundError), open(os.path.join(self._folder, _FILE), "rb") as file:
            return [Fingerprint(*json.loads(line)) for line in file.read().split(b"\n") if line.endswith(b"]")]
        return []

    def _remember(self, secrets: Known) -> None:
        lines = "".join(f"\n{json.dumps(one)}" for one in fingerprints_of(secrets.kinds, self._folder))
        with open(self._open(_FILE, os.O_APPEND), "ab", buffering=0) as file:
            file.write(lines.encode())
        self._blot_out(secrets)

    def _blot_out(self, secrets: Known) -> None:
        """Overwrite these secrets in the records so far. Each keeps its length, so others can append meanwhile."""

        def blotted(text: str) -> str:
            for value in secrets.values_in(text):
                text = text.replace(value, "*" * len(value))
            return text

        with suppress(FileNotFoundError), open(os.path.join(self._folder, "log"), "r+b", buffering=0) as log:
            end = -1
            for line in log.read().split(b"\n"):
                end += len(line) + 1
                fields = line[:-1].rpartition(b"\t")[2]
                if line.endswith(b"]\t") and any(secrets.spans_in(fields.decode(errors="replace"))):
                    safe = json.dumps(map_strings(json.loads(fields), blotted)).encode()
                    log.seek(end - 1 - len(fields))
                    log.write(safe[:-1].ljust(len(fields) - 1) + b"]")
