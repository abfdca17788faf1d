"""Propose a script as a forged tool of a Skill."""

import json
import re
from typing import Any

from hugskill.check.report import Report
from hugskill.check.skill_lint import NAME_FIX, is_valid_name
from hugskill.decoding import decode
from hugskill.errors import BadInput
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS
from hugskill.library import frontmatter
from hugskill.library.evals import INTERPRETERS, tool_path
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE
from hugskill.proposals.propose import propose_changes
from hugskill.text import one_line


def propose_tool(store: Store, skill: str, name: str, source: str, suffix: str, manifest: dict[str, Any]) -> Report:
    """Propose a script as a tool of a Skill that is there, or of a new one that has only this tool."""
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
