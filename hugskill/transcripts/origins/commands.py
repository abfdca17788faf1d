"""Find the credentials that a command line asked for and printed."""

import re
from collections.abc import Iterator, Sequence

from hugskill.runs import Call
from hugskill.shell import Command
from hugskill.transcripts.origins.outputs import (
    could_be_secret,
    decoded,
    lines_of,
    values_alone,
    values_stored,
)
from hugskill.transcripts.origins.wording import READS, STORES, WRITES, is_secret_file, mentions_a_secret, words_in
from hugskill.transcripts.secrets.names import names_a_secret

ECHOES = ("echo", "printf", "Write-Output", "Write-Host")
_SHOW_A_FILE = frozenset("cat head tail less more bat type base64 Get-Content gc".split())
_PICK_A_FIELD = frozenset("printenv jq yq".split())
_SILENT = frozenset("cd export set source . test [ [[ true sleep unset mkdir chmod".split())
_NEVER_ASK = frozenset("grep rg ag find fd ls wc sed awk git go pytest mv cp rm touch stat diff which".split())
"""Their arguments are patterns, paths and names of tests. In a pipeline, one can still pick a credential out."""
_PROGRAMS_OF_A_STORE = re.compile(
    r"(?:go)?pass (?!ls|list|find|grep|git|insert|rm|init)|op (?:read|item get)|bw get|lpass show|secret-tool lookup"
    r"|(?:sops|gpg2?|age|openssl) (?:\S+ )*?(?:-d|-?-?decrypt)\b|.* --with-decryption|\S+ kms decrypt"
    r"|az (?:\S+ ){1,3}(?:keys|credential) (?:list|show)|rails credentials:show"
)
_PUBLIC_FIELD = re.compile(r"(?i)(?:[./]|field[= ]|fields? (?:label=)?)(?:user(?:name)?|host|port|name)\W*(?: |$)")
_WANTED = re.compile(r"(?:[a-z]+-)?(?:token|password)")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::?-[^}]*)?\}|\$(?:env:)?(\w+)")
_LONGEST_LINE, _SUBCOMMANDS = 4096, 4


def printed_by(call: Call, commands: Sequence[Command]) -> Iterator[str]:
    """Yield the credentials in the output of a shell call, going by what its commands asked for."""
    if call.result is None or call.blocked:
        return
    shown = [command for command in commands if not command.piped and not command.writes]
    speaking = [command for command in shown if command.program not in _SILENT and command.args + command.reads]
    sources = [source for command in shown for source in _sources_of(command)]
    for command in shown:
        if command.program in ECHOES:
            yield from _echoed(command, call)
    is_stored = any(map(_reads_a_store, sources))
    if is_stored:
        yield from values_stored(call.result)
    if (is_stored or any(map(_asks_for_one, sources))) and not any(map(_picks_a_public_field, sources)):
        is_all = call.ok and len({command.argv[-1] for command in speaking if command.args != ("",)}) <= 1
        for value in values_alone(call.result, is_all):
            yield value
            yield from decoded(value)
    elif any(mentions_a_secret(word) for command in commands if _may_print(command) for word in _parts_of(command)):
        yield from values_alone(call.result, is_all=call.ok, is_asked_for=False)


def _sources_of(command: Command) -> list[Command]:
    """Return a command with those whose output it passes on. A count or a hash of a credential is none."""
    if command.program in ("wc", "curl", "md5sum", "sha256sum", "shasum") or "login" in command.args:
        return []
    return [command, *(Command(argv, {}) for argv in command.fed_by if argv)]


def leading_words(command: Command) -> set[str]:
    """Return the words of a command's program and subcommands, which come before the names that it works on."""
    leading = [word for word in command.operands if re.fullmatch(r"[a-z:-]+", word)][:_SUBCOMMANDS]
    return {word for one in (command.program, *leading) for word in words_in(one)}


def _verbs_of(command: Command) -> set[str]:
    """Return a command's leading words, and those of its options that act as a verb."""
    return leading_words(command) | {flag[2:] for flag in command.flags if flag in ("--get", "--show", "--reveal")}


def _reads_a_store(command: Command) -> bool:
    if command.program in _NEVER_ASK or command.program in ECHOES or command.program in _SHOW_A_FILE:
        return False
    if _PROGRAMS_OF_A_STORE.match(" ".join((command.program, *command.args))[:_LONGEST_LINE]):
        return True
    words = _verbs_of(command) | {word.partition("/")[0] for word in command.operands[:_SUBCOMMANDS] if "." not in word}
    only_names = "list" in words or "name" in command.options.get("-o", ())
    is_read = bool(words & READS) or command.argv[:2] == ("doppler", "secrets")
    return is_read and bool(words & STORES) and not only_names


def _asks_for_one(command: Command) -> bool:
    """Say whether a command's job is to print one credential."""
    program, operands = command.program, command.operands
    if program in _SHOW_A_FILE:
        return any(map(is_secret_file, [*operands, *command.reads]))
    if program in _PICK_A_FIELD:
        return any(mentions_a_secret(word) for word in operands[: None if program == "printenv" else 1])
    if program in ECHOES:
        names = (found[1] or found[2] for found in _VARIABLE.finditer(command.text or " ".join(operands)))
        return len(operands) == 1 and any(map(names_a_secret, names)) and bool(_VARIABLE.fullmatch(operands[0]))
    if program in _NEVER_ASK and command.argv[:2] != ("git", "config"):
        return False
    verbs = _verbs_of(command)
    if verbs & READS:
        return any(mentions_a_secret(word) for word in command.args if " " not in word and not _is_a_login(word))
    # As in `gh auth token`, where the last subcommand is the thing that is wanted.
    is_wanted = bool(verbs & {"auth", "create", "admin"}) and any(map(_WANTED.fullmatch, operands[:3]))
    return is_wanted and not verbs & (WRITES - {"create"})


def _is_a_login(word: str) -> bool:
    """Say whether an argument gives a command its own credential, or names a file of source code."""
    name = word.partition("=")[0]
    return (name.startswith("-") and mentions_a_secret(name)) or bool(re.search(r"\.(?:py|[jt]sx?|go|rs|md)$", word))


def _picks_a_public_field(command: Command) -> bool:
    line = " ".join(command.args)[:_LONGEST_LINE]
    return bool(_PUBLIC_FIELD.search(line)) and not re.search(r"(?i)passw|token", line)


def _may_print(command: Command) -> bool:
    """Say whether a command that names a credential could print it, as a script or `grep … | cut` can."""
    return command.program not in _NEVER_ASK or (command.piped and command.program in ("grep", "rg", "sed", "awk"))


def _parts_of(command: Command) -> list[str]:
    """Return a command's words, and the lines of a script that it is given. Its own login is not among them."""
    words = [word for word in command.argv if not word.startswith("-") and not word.startswith("Authorization")]
    return [line for word in (*words, command.stdin) for line in word[:_LONGEST_LINE].split("\n")]


def _echoed(command: Command, call: Call) -> Iterator[str]:
    """Yield what a variable with a credential's name stood for, in a line such as `echo "Using $API_KEY now"`."""
    words = command.operands
    if command.program == "printf" and words:
        template = words[0].replace("\\n", "\n")
        for word in words[1:]:
            template = template.replace("%s", word, 1)
    else:
        template = " ".join(words)
    for line in template[:_LONGEST_LINE].split("\n"):
        if pattern := _pattern_of(line.strip()):
            matches = (pattern.fullmatch(text.strip()) for text in lines_of(call.result) if len(text) < _LONGEST_LINE)
            yield from (value for found in matches if found for value in found.groups() if could_be_secret(value))


def _pattern_of(template: str) -> re.Pattern[str] | None:
    """Return a pattern for what a template prints, with a group for each credential, if it has words to know it by."""
    parts = _VARIABLE.split(template)
    texts, names = parts[::3], [braced or bare for braced, bare in zip(parts[1::3], parts[2::3], strict=True)]
    if not any(map(names_a_secret, names)) or not "".join(texts).strip():
        return None
    pattern = re.escape(texts[0])
    for name, text in zip(names, texts[1:], strict=True):
        value = rf"[^\s{re.escape(text[:1])}]*+"
        pattern += (f"({value})" if names_a_secret(name) else value) + re.escape(text)
    return re.compile(pattern)
