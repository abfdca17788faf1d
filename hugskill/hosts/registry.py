"""The list of agent hosts."""

from importlib import import_module

from hugskill.errors import BadInput
from hugskill.hosts.host import Host
from hugskill.text import listed

NAMES = ["claude-code", "codex", "openclaw", "hermes", "copilot", "gemini", "opencode", "cursor"]
"""Each has a module in this package. Their readers are tried on a transcript in this order."""


def module_name(name: str) -> str:
    """Return the name of a host's module, both here and in `transcripts/readers`."""
    return name.replace("-", "_")


def host_named(name: str) -> Host:
    """Return the host of this name, and load no other."""
    if name not in NAMES:
        raise BadInput(f"{name} is not a host.", f"Use one of: {', '.join(sorted(NAMES))}.")
    host: Host = import_module(f"hugskill.hosts.{module_name(name)}").HOST
    return host


def all_hosts() -> list[Host]:
    """Return every host, in the order of `NAMES`."""
    return [host_named(name) for name in NAMES]


def hosts_with_hooks() -> list[str]:
    """Return the names of the hosts in which `connect` installs the hook, sorted."""
    return sorted(host.name for host in all_hosts() if host.hooked_events)


def index_files() -> dict[str, str]:
    """Return each folder from which a host reads Skills, with the instructions file that lists them."""
    return {host.skills_folder: host.instruction_files[0] for host in reversed(all_hosts())}


def choices(names: list[str]) -> str:
    """Return hosts' names as a sentence for a command's help."""
    return f"{listed(sorted(names), 'or')}."
