"""How to get an optional dependency."""

import shlex
import sys


def install_command(extra: str) -> str:
    """It names the packages themselves, since hugskill may have come from a checkout or a git address."""
    from importlib.metadata import requires
    from importlib.util import find_spec

    wanted = (line.partition(";") for line in requires("hugskill") or ())
    packages = [name.strip() for name, _, marker in wanted if extra in marker.replace('"', "'").split("'")]
    pip = (
        [sys.executable, "-m", "pip", "install"]
        if find_spec("pip")
        else ["uv", "pip", "install", "--python", sys.executable]
    )
    return shlex.join([*pip, *packages])
