"""`python -m fuzz TARGET [libFuzzer options and corpus folders]`. A fault's input is saved in `.fuzz/`."""

import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

_DEFAULTS = ("-max_total_time=60", "-timeout=10", "-rss_limit_mb=1024", "-max_len=400000", "-len_control=0")


def main(words: list[str]) -> int:
    with atheris.instrument_imports(include=["hugskill"]):
        # hugskill imports lazily, and only what is imported here gives coverage.
        for module in pkgutil.walk_packages(import_module("hugskill").__path__, "hugskill."):
            if module.name.split(".")[1] not in ("__main__", "cli", "mcp_server"):
                import_module(module.name)
    from fuzz.mutation import mutated
    from fuzz.targets import TARGETS

    if not words or words[0] not in TARGETS:
        print(f"Name a target: {', '.join(TARGETS)}.", file=sys.stderr)
        return 2
    target, folder = TARGETS[words[0]], Path(".fuzz", words[0]).absolute()
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    given = [word if word.startswith("-") else os.path.abspath(word) for word in words[1:]]
    corpus = [] if any(map(os.path.isfile, given)) else [str(folder / "corpus")]

    def mutate(data: bytes, size: int, seed: int) -> bytes:
        return (mutated(data, target.syntax, Random(seed)) or atheris.Mutate(data, min(size, len(data) + 64)))[:size]

    _leave_home(tempfile.mkdtemp(prefix="home-", dir=folder))
    options = [sys.argv[0], *_DEFAULTS, f"-artifact_prefix={folder}/", *corpus, *given]
    atheris.Setup(options, target.start(), custom_mutator=mutate)
    atheris.Fuzz()
    return 0


def _leave_home(folder: str) -> None:
    """The hook must find no hub and no agent but the target's own."""
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=folder, GIT_CONFIG_NOSYSTEM="1")
    Path(folder, ".gitconfig").write_text("[user]\nname = Fuzzer\nemail = fuzzer@example.com\n")
    os.chdir(folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
