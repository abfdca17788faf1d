"""Print the lower bounds in pyproject.toml as exact versions, for use as constraints.

A resolver that is asked for the lowest versions quietly takes a higher one when a bound cannot be installed. With these
constraints it fails, and names the bound.
"""

import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
    package, separator, marker = requirement.partition(";")
    if ">=" in package:
        print(package.replace(">=", "==") + separator + marker)
