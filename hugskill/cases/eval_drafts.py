"""Start an eval from a Case."""

import json
from pathlib import Path
from typing import Any

from hugskill.cases.casebook import archive_of
from hugskill.decoding import decode
from hugskill.disk import write_whole
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.library.config import read_config
from hugskill.library.evals import EVALS
from hugskill.library.skills import PAGE
from hugskill.text import code, one_line


def draft_eval(store: Store, name: str, into: Path | None) -> dict[str, Any]:
    """Draft an eval from a Case, and add it to the Skill in `into` if that is given.

    Its check is the project's configured one, or none: a command from a transcript is only ever quoted.
    """
    case = archive_of(store).require(name)
    lessons = [
        (failure, remedy.setup or remedy.step)
        for failure in case.failures
        for remedy in [remedy for remedy in failure.remedies.values() if remedy.sure][:1]
        if not failure.noise and not failure.is_about_code
    ]
    assertions = [
        *(f"It uses {code(fix.text)}, and does not meet {code(failure.error.line)}." for failure, fix in lessons),
        *(f"It heeds: {one_line(said.text, 200)}" for said in case.run.user_messages[:3]),
    ]
    draft = {
        "id": case.id,
        "prompt": case.run.task,
        "expected_output": one_line(str(case.run.output or ""), 400) if case.outcome == "success" else "",
        "files": [],
        "assertions": list(dict.fromkeys(assertions)),
        "check": read_config(store.base()).checks.get(case.project),
    }
    if into:
        _add_eval(into, draft)
    return draft


def _add_eval(folder: Path, draft: dict[str, Any]) -> None:
    if not (folder / PAGE).is_file():
        raise BadInput(f"{folder} has no {PAGE}.", "Name a Skill's folder.")
    path = folder / EVALS
    try:
        whole: Any = json.loads(decode(path.read_bytes())) if path.exists() else {"skill_name": folder.resolve().name}
        if any(known.get("id") == draft["id"] for known in whole.setdefault("evals", [])):
            raise BadInput(f"{path} has the eval {draft['id']} already.")
        whole["evals"].append(draft)
    except (ValueError, AttributeError):
        raise BadInput(f"{path} is not an object with a list of `evals`.", "Mend it, and try again.") from None
    write_whole(path, json.dumps(whole, indent=2, ensure_ascii=False).encode() + b"\n")
