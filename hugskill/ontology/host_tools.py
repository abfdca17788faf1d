"""What the hosts' own tools read, write and fetch. Hosts name the same arguments in different ways."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hugskill.ontology.globs import choices_in
from hugskill.runs import Call, names_of
from hugskill.shell.files import FileUse

_EDITORS = ("str_replace_based_edit_tool", "str_replace_editor")
_PATCHERS = ("apply_patch", "patch")
_SEARCHES = tuple("Grep grep grep_files grep_search rg search_file_content search_files".split())
_MANY = ("read_many_files", "read_multiple_files")
_WRITERS = "Edit MultiEdit NotebookEdit Write create create_file delete_file edit edit_file move_file multiedit replace"
_READERS = "NotebookRead Read read read_file read_media_file read_text_file view view_file view_image"
_FETCHERS = "WebFetch browser browser_navigate fetch navigate_page web_extract web_fetch web_search webfetch"
TOOLS = {
    "writes": (*_WRITERS.split(), "str_replace", "write", "write_file", *_PATCHERS, *_EDITORS),
    "reads": (*_READERS.split(), *_SEARCHES, *_MANY, *_EDITORS),
    "fetches": tuple(_FETCHERS.split()),
}
"""The tools that each key of a Rule covers, besides the shell. An MCP server's tool of the same name counts too."""
_PATHS = (
    "file_path filePath path notebook_path absolute_path target_file file filename file_name filepath"
    " paths source destination"
)
_TEXTS = ("content", "file_text", "new_string", "newString", "new_str", "newText", "new_source", "insert_text")


def files_in(call: Call) -> Iterator[FileUse]:
    """Yield what a call of a file tool reads and writes."""
    tool, args = names_of(call.tool)[-1], call.args
    paths = _strings(args, _PATHS)
    if tool in _SEARCHES:
        names = [name for glob in _strings(args, "glob include include_pattern file_glob") for name in choices_in(glob)]
        names = [name.removeprefix("**/") for name in names if name[0:1] != "!" and name not in ("*", "**/*")]
        for path in (paths or _strings(args, "dir_path") or ["."]) if args.get("target") != "files" else ():
            yield from (FileUse(path, is_deep=not names), *(FileUse(f"{path}/{name}") for name in names))
    elif tool in _MANY:
        globs = (name for glob in (*paths, *_strings(args, "include")) for name in choices_in(glob))
        yield from (FileUse(glob, is_deep=True) for glob in globs)
    elif tool in TOOLS["reads"] and (tool not in _EDITORS or args.get("command") == "view"):
        yield from map(FileUse, paths)
    elif tool in _PATCHERS and (patches := _strings(args, "command input patch patchText")):
        from hugskill.shell.patches import changed_by

        yield from (FileUse(path, True, added, True) for path, added in changed_by("\n".join(patches)).items())
        yield from (FileUse(path, True, _written(args), True) for path in paths if args.get("mode") != "patch")
    elif tool in TOOLS["writes"]:
        yield from (FileUse(path, True, _written(args), tool != "move_file", tool == "move_file") for path in paths)


def takes_globs(call: Call) -> bool:
    """Say whether a `*` in a tool's paths is a wildcard."""
    return names_of(call.tool)[-1] in (*_SEARCHES, *_MANY)


def addresses_in(call: Call) -> list[str]:
    """Return the addresses that a call of a web tool goes to. Gemini CLI finds them in a prompt."""
    if names_of(call.tool)[-1] not in TOOLS["fetches"]:
        return []
    named = _strings(call.args, "url urls targetUrl")
    found = re.findall(r"(?i)https?://[^\s'\"`<>]+", " ".join([] if named else _strings(call.args, "prompt")))
    return named or [url.rstrip(".,;:!?)") for url in found]


def _strings(args: Mapping[str, Any], keys: str) -> list[str]:
    values = (args.get(key) for key in keys.split())
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str) and item]


def _written(args: Mapping[str, Any]) -> str:
    """Return the new text of an edit, or of each in a list of edits."""
    edits = args["edits"] if isinstance(args.get("edits"), list) else []
    parts = (part for part in (args, *edits) if isinstance(part, dict))
    return "\n\n".join(part[key] for part in parts for key in _TEXTS if isinstance(part.get(key), str))
