"""The POSIX command that does what a cmdlet of PowerShell does, so that one Rule covers both."""

from hugskill.shell.command import Command

_POSIX = {
    "cat": "get-content gc type cat import-csv",
    "cd": "set-location sl chdir",
    "cp": "copy-item copy cpi cp",
    "curl": "invoke-webrequest invoke-restmethod iwr irm start-bitstransfer",
    "echo": "write-output write-host",
    "eval": "invoke-expression iex",
    "grep": "select-string sls",
    "ls": "get-childitem gci dir get-item gi test-path resolve-path get-acl",
    "mkdir": "md",
    "mv": "move-item move mi mv rename-item ren rni",
    "popd": "pop-location",
    "pushd": "push-location",
    "rm": "remove-item ri del erase rd rmdir rm",
    "tee": "set-content add-content ac out-file tee-object export-csv",
    "touch": "new-item ni",
    "truncate": "clear-content clc",
}
CMDLETS = {name: program for program, names in _POSIX.items() for name in names.split()}
_PARAMETERS = (
    "path literalpath filepath uri source destination newname name value pattern filter include outfile itemtype"
    " exclude encoding erroraction totalcount head tail first last method headers body contenttype inputobject depth"
    " context delimiter timeoutsec useragent infile width ea type".split()
)
"""Those that take a value. A parameter may be cut short, and then stands for the first that begins so."""
_SWITCHES = ("recurse", "force", "whatif", "file", "directory", "raw", "append")


def posix_for(command: Command) -> Command | None:
    """Return the POSIX command for a cmdlet or one of its aliases, or None for anything else."""
    name = command.program.lower()
    if not (program := CMDLETS.get(name)):
        return None
    named, loose = _parameters(command.args)
    if "whatif" in named:
        return None
    given = [path for key in ("path", "literalpath", "filepath", "uri", "source") for path in named.get(key, ())]
    pattern = named.get("pattern") or ([loose.pop(0)] if program == "grep" and loose else [])
    if program in ("echo", "eval"):
        return command._replace(argv=(program, *command.args))
    paths = [part for word in given or loose[:1] for part in word.replace("\\", "/").split(",")]
    rest = loose if given else loose[1:]
    words, stdin = [*paths, *rest], command.stdin
    match program:
        case "rm":
            words = [*(f"-{switch[0]}" for switch in ("recurse", "force") if switch in named), *words]
        case "cp" | "mv":
            target = (named.get("destination") or named.get("newname") or rest or ["."])[0]
            beside = "".join(paths[0].rpartition("/")[:2]) if paths and name.startswith(("ren", "rni")) else ""
            words = [*(["-r"] if "recurse" in named else []), *paths, beside + target]
        case "tee" | "touch":
            stdin = "\n".join(named.get("value") or named.get("inputobject") or rest) or stdin
            words = ["/".join([path, *named.get("name", ())]) for path in paths or ["."]]
            is_folder = (named.get("itemtype") or named.get("type") or [""])[0].lower().startswith("d")
            program = "mkdir" if is_folder else "tee" if stdin else program
        case "grep":
            words = ["-e", *pattern[:1], *words]
        case "curl":
            words = [*paths, *(word for file in named.get("outfile", ()) for word in ("-o", file))]
        case "ls" if names := named.get("filter") or named.get("include") or rest:
            program, words = "find", [*(paths or ["."]), "-name", names[0]]
    return command._replace(argv=(program, *words), stdin=stdin)


def _parameters(args: tuple[str, ...]) -> tuple[dict[str, list[str]], list[str]]:
    """Return the values of the named parameters, and the other words."""
    named: dict[str, list[str]] = {}
    loose, words = [], iter(args)
    for word in words:
        short, colon, value = word[1:].partition(":")
        if word.lower() in ("/s", "/q", "/f", "/y"):
            named |= {"recurse": []} if word.lower() == "/s" else {}
        elif not word.startswith("-") or not short:
            loose.append(word)
        elif short in ("rf", "fr"):
            named |= {"recurse": [], "force": []}
        elif switch := next((name for name in _SWITCHES if name.startswith(short.lower())), None):
            named |= {} if value.lower() == "$false" else {switch: []}
        elif key := next((name for name in _PARAMETERS if name.startswith(short.lower())), None):
            named[key] = [value if colon else next(words, "")]
    return named, loose
