"""Add hugskill's part to a host's settings file, and take exactly that part out again."""

import io
import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hugskill.decoding import decode
from hugskill.errors import BadInput
from hugskill.hosts.host import USER_WIDE, Host, Part
from hugskill.library.marked import COMMENTS, with_block

_OUR_HOOK = rf"hugskill['\"]?(?: --hub .+)? hook [\w-]+(?: {USER_WIDE})?(?: \|\| true)?$"


def is_ours(value: Any) -> bool:
    """Say whether a hook's handler runs hugskill, also after a person has changed its path or its timeout."""
    command = value.get("command") if isinstance(value, dict) else None
    return isinstance(command, str) and bool(re.search(_OUR_HOOK, command))


def is_our_server(value: Any) -> bool:
    """Say whether an MCP server is one that `connect` wrote into a user's own settings."""
    return [word for word in value.get("args", ()) if word != "-P"][:3] == ["-m", "hugskill", "--hub"]


def _matches(item: Any, part: Part) -> bool:
    """Say whether an item is this part.

    A hook that is set up for a few tools only is not the one that judges every call.
    """
    if isinstance(item, dict) and item.get("matcher") not in (None, "", "*", ".*"):
        return False
    handlers = item.get("hooks") if isinstance(item, dict) else None
    return bool(item == part.value or is_ours(item) or (isinstance(handlers, list) and any(map(is_ours, handlers))))


class Settings:
    """A host's settings file in JSON, YAML or TOML, which is written back in its own layout.

    If it `may_have_comments`, it is read as JSON5 too. Such a file is not `is_plain`, and writing it would lose them.
    """

    def __init__(self, path: Path, data: bytes | None = None, may_have_comments: bool = False) -> None:
        self.path, self.is_plain, self._may_have_comments = path, True, may_have_comments
        self.text = decode(path.read_bytes() if data is None and path.exists() else data or b"")
        self._write: Callable[[], str] = self._as_json
        try:
            self.value: Any = self._read()
        except ValueError as error:
            raise BadInput(f"{path} cannot be read: {error}.", "Mend it, and try again. Nothing was changed.") from None
        if not isinstance(self.value, dict):
            raise BadInput(f"{path} does not hold a mapping of settings.", "Mend it, and try again.")

    def _read(self) -> Any:
        if self.path.suffix == ".toml":
            self._write = self._as_toml
            return tomllib.loads(self.text)
        if self.path.suffix != ".yaml":
            try:
                return json.loads(self.text) if self.text.strip() else {}
            except ValueError:
                if not self._may_have_comments:
                    raise
            import json5

            self.is_plain = False
            return json5.loads(self.text)
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        self._write, self._yaml = self._as_yaml, YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        if re.search(r"(?m)^( *)\S.*:\s*\n\1 +- ", self.text):
            self._yaml.indent(mapping=2, sequence=4, offset=2)
        try:
            value = self._yaml.load(self.text)
        except YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from None
        self._preamble = self.text if value is None else ""
        return {} if value is None else value

    def _holders(self, part: Part) -> list[Any]:
        """Return the mappings on the way to a part, as far as they are there."""
        nodes = [self.value]
        for key in part.keys[:-1]:
            if isinstance(nodes[-1].get(key), dict):
                nodes.append(nodes[-1][key])
            else:
                break
        return nodes

    def at(self, part: Part) -> Any:
        """Return what the file has where this part belongs, or None."""
        nodes = self._holders(part)
        return nodes[-1].get(part.keys[-1]) if len(nodes) == len(part.keys) else None

    def has(self, part: Part) -> bool:
        """Say whether the file has this part already."""
        found = self.at(part)
        return isinstance(found, list) and any(_matches(item, part) for item in found) if part.is_item else bool(found)

    def lacks(self, part: Part) -> bool:
        """Say whether the file needs this part added."""
        return not self.has(part) and (not part.only_extends or bool(self.at(part)))

    def handlers(self, part: Part) -> list[dict[str, Any]]:
        """Return what the file has for a part that runs hugskill: the handlers of a hook, or an MCP server."""
        found = self.at(part)
        if not part.is_item:
            return [found] if isinstance(found, dict) and "command" in found else []
        groups = [item for item in found if isinstance(item, dict) and _matches(item, part)] if self.has(part) else []
        return [handler for group in groups for handler in group.get("hooks", [group]) if is_ours(handler)]

    def renew(self, part: Part) -> bool:
        """Bring up to date a command that an earlier hugskill wrote, or one from another place. Say if there was one.

        A command that a person has worded in their own way stays.
        """
        before = repr(self.at(part))
        for found in self.handlers(part):
            if part.is_item:
                old, new = found["command"], part.value["hooks"][0]["command"]
                if f"{old} || true" == new or all(" -P -m hugskill " in command for command in (old, new)):
                    found["command"] = new
            elif "-m" in part.value.get("args", ()) and is_our_server(found):
                found.update(part.value)
        return repr(self.at(part)) != before

    def add(self, part: Part) -> None:
        """Add a part, with the mappings on the way to it."""
        node = self.value
        for at, key in enumerate(part.keys):
            is_last = at == len(part.keys) - 1
            fresh = {} if not is_last else [] if part.is_item else part.value
            if not node.get(key):
                node[key] = fresh
            elif is_last and part.is_item and isinstance(node[key], str):
                node[key] = [node[key]]
            elif not isinstance(node[key], type(fresh)):
                where = ".".join(part.keys[: at + 1])
                raise BadInput(f"In {self.path}, {where} has an unexpected shape.", "Mend it, and try again.")
            node = node[key]
        if part.is_item:
            node.append(part.value)

    def remove(self, part: Part) -> None:
        """Remove a part, and the lists and mappings that this leaves empty. Another handler in a hook's group stays."""
        nodes = self._holders(part)
        found = nodes[-1][part.keys[-1]]
        for item in [item for item in found if _matches(item, part)] if part.is_item else ():
            others = (
                [handler for handler in item.get("hooks", ()) if not is_ours(handler)] if isinstance(item, dict) else []
            )
            if others:
                item["hooks"] = others
            else:
                found.remove(item)
        if not part.is_item or not found:
            for node, key in reversed(list(zip(nodes, part.keys, strict=True))):
                del node[key]
                if node:
                    break

    def data(self) -> bytes:
        """Return the file's new bytes, with the line ends that it had."""
        text = self._write().replace("\r\n", "\n")
        return (text.replace("\n", "\r\n") if "\r\n" in self.text else text).encode()

    def _as_json(self) -> str:
        indent = re.search(r"(?m)^[ \t]+(?=\S)", self.text)
        return json.dumps(self.value, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"

    def _as_yaml(self) -> str:
        stream = io.StringIO()
        self._yaml.dump(self.value, stream)
        return self._preamble + ("\n" if self._preamble.strip() else "") + stream.getvalue()

    def _as_toml(self) -> str:
        """Write the one table that is ours, in a marked block, and leave the rest of the text as it is."""
        server = self.value.get("mcp_servers", {}).get("hugskill", {})
        lines = ["[mcp_servers.hugskill]", *(f"{key} = {json.dumps(value)}" for key, value in server.items())]
        text = with_block(self.text, COMMENTS, "\n".join(lines) if server else "")
        try:
            if tomllib.loads(text) == self.value:
                return text
        except ValueError:
            pass
        raise BadInput(f"{self.path} cannot be changed safely.", "Edit [mcp_servers.hugskill] in it by hand.")


def setting(path: str | Path, *keys: str) -> Any:
    """Return what a settings file has under these keys, or None. With no keys, return all of it."""
    settings = Settings(Path(path), may_have_comments=True)
    return settings.at(Part(keys, None)) if keys else settings.value


def has_plugin(host: Host, root: Path) -> bool:
    """Say whether hugskill's plugin is switched on in a host, and so brings the hooks and the MCP server."""
    found = [Settings(path).at(Part(keys, None)) for path, keys in host.plugin_switches(root)]
    return next((value is True for value in reversed(found) if value is not None), False)


def without_empties(value: Any) -> Any:
    """Return settings without their empty lists and mappings, for comparing."""
    if not isinstance(value, dict):
        return value
    pruned = {key: without_empties(item) for key, item in value.items()}
    return {key: item for key, item in pruned.items() if item not in ({}, [], None)}
