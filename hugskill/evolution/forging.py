"""Forged tools and evals: call a merged tool, propose one, and start an eval from a Case."""

import json
import re
from pathlib import Path
from typing import Any

from hugskill.disk import write_whole
from hugskill.errors import BadInput
from hugskill.evolution.casebook import archive_of
from hugskill.evolution.inspection import load
from hugskill.evolution.propose import propose_changes
from hugskill.evolution.report import Report
from hugskill.evolution.skill_lint import NAME_FIX, is_valid_name
from hugskill.library import frontmatter
from hugskill.library.config import read_config
from hugskill.library.evals import EVALS, INTERPRETERS, Kit, read_kit, tool_path
from hugskill.library.git import File
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE
from hugskill.library.store import Store
from hugskill.library.tree import SKILLS
from hugskill.replay.executable import call_tool
from hugskill.replay.sandbox.runner import Sandbox
from hugskill.text import code, one_line
from hugskill.transcripts.records import decode


def kit_of(store: Store, skill: str) -> Kit:
    return read_kit(store.base(), load(store, skill, "stub").details["path"].removesuffix(PAGE))


def run_tool(store: Store, skill: str, name: str, given: Any) -> Any:
    kit = kit_of(store, skill)
    if name not in kit.tools:
        raise BadInput(f"{skill} has no tool called {name}.", suggestion(name, kit.tools))
    return call_tool(Sandbox(read_config(store.base()).sandbox), kit, kit.tools[name], given)


def propose_tool(store: Store, skill: str, name: str, source: str, suffix: str, manifest: dict[str, Any]) -> Report:
    """Into a Skill that is there, or a new one that has only this tool."""
    if not is_valid_name(skill) or not re.fullmatch(r"\w[\w-]{0,63}", name, re.ASCII):
        raise BadInput("The name of the Skill or of the tool is refused.", NAME_FIX)
    if suffix not in INTERPRETERS:
        raise BadInput(f"A {suffix} script cannot be run.", suggestion(suffix, INTERPRETERS))
    with store.lock():
        base, folder, script = store.base(), f"{SKILLS}{skill}/", f"scripts/{name}{suffix}"
        about, old = one_line(manifest["description"], 300), base.file(folder + PAGE)
        page = decode(old.data) if old else frontmatter.render(skill, about, {"origin": "agent"}, f"# {skill}")
        usage = f"`hugskill run {skill} {name} --input JSON`"
        files = {
            PAGE: page if usage in page else f"{page.rstrip()}\n\n{usage}: {about}\n",
            script: source,
            tool_path(name): json.dumps({**manifest, "script": script}, indent=1, ensure_ascii=False) + "\n",
        }
        return propose_changes(
            store, base, {folder + path: File(text.encode(errors="replace")) for path, text in files.items()}
        )


def draft_eval(store: Store, name: str, into: Path | None) -> dict[str, Any]:
    """Its check is the project's configured one, or none: a command from a transcript is only ever quoted."""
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
