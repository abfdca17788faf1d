"""The commands that are a person's to run, and are refused to a connected agent's shell."""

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

    for command in parse(line):
        names = [word.rpartition("/")[2].removesuffix(".exe").removeprefix("-m") or word for word in command.argv]
        at = names.index("hugskill") if "hugskill" in names else None
        is_run = (
            at is not None
            and command.program not in ("git", "grep", "rg")
            and (at == 0 or command.argv[at] == "-mhugskill" or _LAUNCHERS.intersection(names[:at]))
        )
        if at is not None and is_run and "hook" in command.argv[at:] and "remember" in line.lower():
            return "Only a person changes Notes. Run `hugskill remember --request`, and they will decide."
        if at is not None and is_run and (reason := _refusal(command.argv[at + 1 :])):
            return reason
    return None


def _refusal(args: tuple[str, ...]) -> str | None:
    operands = [word for before, word in zip(("", *args), args, strict=False) if before != "--hub" and word[:1] != "-"]
    name, flags = next(iter(operands), ""), {word.partition("=")[0] for word in args}
    if args[-1:] == ("--help",) and len(operands) < 2:
        return None
    if name in ("remember", "forget") and "--request" not in flags:
        return f"Only a person changes Notes. Add --request to `hugskill {name}`, and they will decide."
    if name in _DECISIONS or "$" in name or flags & _DECIDING_FLAGS.get(name, set()):
        return f"`hugskill {name}` is a person's decision. Ask the user to run it in their own terminal."
    return None
