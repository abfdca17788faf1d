"""How to get an optional dependency."""

import shlex
import sys
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """Return the command that installs an extra.

    It names the packages themselves, since hugskill may have come from a checkout or a git address.
    """
    from importlib.metadata import requires

    wanted = (line.partition(";") for line in requires("hugskill") or ())
    packages = [name.strip() for name, _, marker in wanted if extra in marker.replace('"', "'").split("'")]
    pip = (
        [sys.executable, "-m", "pip", "install"]
        if find_spec("pip")
        else ["uv", "pip", "install", "--python", sys.executable]
    )
    return shlex.join([*pip, *packages])


def has_mcp() -> bool:
    """Say whether the package that the MCP server needs is installed."""
    return find_spec("mcp") is not None
