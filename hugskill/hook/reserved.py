"""The commands that are a person's to run, and are refused to a connected agent's shell."""

import re

_DECISIONS = frozenset(
    {"approve", "connect", "disconnect", "outcome", "overrule", "pr", "reject", "review", "rollback", "signoff"}
)
_DECIDING_FLAGS = {
    "insights": {"--share"},
    "notes": {"--accept", "--decline", "--share"},
    "sync": {"--push", "--publish"},
}
_LAUNCHERS = frozenset({"--", "--command", "-c", "-m", "exec", "x", "pipx", "run", "uvx"})
_PUNCTUATION = str.maketrans("", "", "'\"\\")


def reserved_in(line: str) -> str | None:
    """Return the reason for refusing a command line that makes a person's decision, or None."""
    if "hugskill" not in line.translate(_PUNCTUATION):
        return None
    from hugskill.shell import parse
    from hugskill.shell.runners import perhaps_run_by

    for command in parse(line):
        if command.program in ("git", "grep", "rg"):
            continue
        for at in (at for at, word in enumerate(command.argv) if _is_hugskill(word)):
            before, args = command.argv[:at], command.argv[at + 1 :]
            is_run = at == 0 or command.argv[at].startswith("-m") or before[-1] in ("-m", "--")
            launchers = _LAUNCHERS.intersection(word.rpartition("/")[2] for word in before)
            if not is_run and not launchers and not any(one.argv[1:] == args for one in perhaps_run_by(command)):
                continue
            if "hook" in args and "remember" in line.lower():
                return "Only a person changes Notes. Run `hugskill remember --request`, and they will decide."
            if reason := _refusal(args, is_run or before[-1] in _LAUNCHERS):
                return reason
    return None


def _is_hugskill(word: str) -> bool:
    """Say whether a word names the program, perhaps with a folder, extras or a version as in `hugskill@latest`."""
    name = r"(?:-m|.*[/\\])?hugskill(?:\.exe|\.__main__|\.git)?(?:\[.*\])?(?:(?:@|[=~<>!]=|[<>]).*)?"
    return "hugskill" in word and bool(re.fullmatch(name, word[-500:]))


def _refusal(args: tuple[str, ...], is_surely_run: bool) -> str | None:
    """Return the reason for refusing these arguments. A variable may hide a decision, if they are hugskill's."""
    operands = [word for before, word in zip(("", *args), args, strict=False) if before != "--hub" and word[:1] != "-"]
    name, flags = next(iter(operands), ""), {word.partition("=")[0] for word in args}
    if args[-1:] == ("--help",) and len(operands) < 2:
        return None
    if name in ("remember", "forget") and "--request" not in flags:
        return f"Only a person changes Notes. Add --request to `hugskill {name}`, and they will decide."
    if name in _DECISIONS or ("$" in name and is_surely_run) or flags & _DECIDING_FLAGS.get(name, set()):
        return f"`hugskill {name}` is a person's decision. Ask the user to run it in their own terminal."
    return None
