"""Gemini CLI: a folder of chats for each project."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hugskill.connections import text_at
from hugskill.hosts.host import Host, SessionStart, StartReader, home_folder, mcp_name

if TYPE_CHECKING:
    from pathlib import Path


class Gemini(Host):
    """Google's Gemini CLI."""

    name = "gemini"
    own_tools = frozenset(
        "activate_skill enter_plan_mode get_internal_docs google_web_search grep_search invoke_agent list_directory"
        " read_many_files replace save_memory search_file_content update_topic write_todos".split()
    )
    instruction_files = ("GEMINI.md",)

    def tool_named(self, name: str) -> str:
        """Read `mcp_SERVER_TOOL`. Gemini itself takes a server's name to end at the first underscore."""
        server, _, tool = name.removeprefix("mcp_").partition("_")
        return mcp_name(server, tool) if name.startswith("mcp_") and server and tool else name

    def transcripts_folder(self) -> "Path":
        """Return `~/.gemini/tmp`. GEMINI_CLI_HOME stands for the home folder."""
        return home_folder("GEMINI_CLI_HOME", "") / ".gemini" / "tmp"

    def logs(self, roots: "list[Path]", start_of: StartReader) -> "Iterator[tuple[Path, SessionStart]]":
        """Yield each chat with the folder that a file beside it names. Older versions name it only by its hash."""
        from hashlib import sha256

        hashes = {sha256(bytes(root)).hexdigest(): str(root) for root in roots}
        for folder in sorted(self.transcripts_folder().glob("*")):
            start = SessionStart(text_at(f"{folder}/.project_root").strip() or hashes.get(folder.name))
            yield from ((log, start) for log in sorted(folder.glob("chats/**/*.json*")))


HOST = Gemini()
