"""Recognise a line of PowerShell, and respell it so that the grammar of bash reads the same commands.

A call does not say which shell it is for, so the line itself has to show that.
"""

import re

from hugskill.shell.cmdlets import CMDLETS

_TOKEN = re.compile(
    r"""(?P<here>@(?P<quote>['"])\r?\n(?s:.*?)(?:\r?\n(?P=quote)@|\Z))|(?P<single>'(?:[^']|'')*+')"""
    r"""|(?P<double>"(?:[^"`]|`(?s:.)|"")*+"?)|(?P<joined>`\r?\n)|(?P<escaped>`.)"""
    r"|(?P<comment>(?<!\S)#.*)|(?P<bracket>[$@]?\(|@?\{|[)}])|(?P<comma>,\s*)"
    r"""|(?P<plain>(?:\$\{[^}\n]*\}|(?![$@][({]|@['"])[^'"`(){},\s])++|(?s:.))"""
)
_QUOTED = r"""'[^']*+'|"(?:[^"\\]|\\(?s:.))*+"?|(?<!\S)#.*"""
_SIGNS = (
    r"\$(?i:env):\w|(?<!\S)-Recurse\b|(?<!\S)(?:~|\.\.?|[A-Za-z]:|\$HOME)\\(?:[\w*]|\.\w|\s|$)"
    r"| [\w.-]+(?:\\[\w.-]+)*\\[\w*-]+\.\w+(?!\S)|(?:^|[;|&\n])[ \t]*(?:del|rd|copy|move|type) [^\n;|&\\]*\w\\"
    r"|(?:^|[;|&\n])[ \t]*(?:(?:ri|rd) [^\n;|&]*(?<= )[-/]|(?:del|gc|iex|irm|iwr) +[^\s=]|type ~)"
)
_STATEMENT = r"(?:^|[;|&({=\n])[ \t]*([A-Za-z]+-[A-Za-z]+)(?![\w./-])"
_HOME = r"(?i)\$env:(?:USERPROFILE|HOME)\b|\$\{env:(?:USERPROFILE|HOME)\}|\$HOME\b|%USERPROFILE%"


def is_powershell(line: str) -> bool:
    """Say whether a line has, outside its quotes, a cmdlet, `$env:` or a path with backslashes."""
    if re.search(r"""(?m)@['"]\r?$""", line) and re.search(r"""(?m)^['"]@""", line) and "<<" not in line.split("@")[0]:
        return True
    if re.match(r"""[^'<]*(?<!\\)\$env:[A-Za-z]""", line):
        return True
    bare = re.sub(_QUOTED, "''", line.partition("<<")[0])
    names = re.findall(_STATEMENT, bare)
    has_cmdlet = any(name.lower() in CMDLETS or re.fullmatch(r"[A-Z][a-z]+-[A-Z][a-z]\w+", name) for name in names)
    return has_cmdlet or bool(re.search(_SIGNS, bare))


def as_bash(line: str) -> str:
    """Return a line of PowerShell in the quoting of bash, with `/` in paths and each block on lines of its own."""
    parts, closers = [], []
    for token in _TOKEN.finditer(line):
        text = token[0]
        match token.lastgroup:
            case "here":
                parts.append(_quoted(text[2:-2].strip("\r\n") + "\n"))
            case "single":
                parts.append(_quoted(text[1:-1].replace("''", "'")))
            case "double":
                inner = _with_variables(text[1:-1])
                inner = inner.replace("\\", "/") if re.match(r"(?:\$HOME|[~.]|[A-Za-z]:)\\", inner) else inner
                inner = inner.replace("\\", "\\\\").replace('""', '`"').replace("`n", "\n")
                parts.append('"' + re.sub(r"(?s)`(.)", r"\\\1", inner) + '"')
            case "escaped":
                parts.append(f"\\{text[1]}")
            case "bracket" if text[-1] in "({":
                closers.append(")" if text == "$(" else "\n")
                parts.append(text if text == "$(" else "\n")
            case "bracket":
                parts.append(closers.pop() if closers else "\n")
            case "comma":
                parts.append(",")
            case "joined" | "comment":
                parts.append(" ")
            case _:
                parts.append(_with_variables(text).replace("\\", "/").replace("$null", "/dev/null").replace("*>", "&>"))
    return _statements("".join(parts))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def _with_variables(text: str) -> str:
    return re.sub(r"(?i)\$env:", "$", re.sub(_HOME, "$HOME", text)) if "$" in text or "%" in text else text


def _statements(script: str) -> str:
    """Respell how statements begin: assignments, the call operator, a value that is piped, and keywords."""
    pieces = re.split(r"""('[^']*+'|"(?:[^"\\]|\\(?s:.))*+"?)""", f"\n{script}")
    for at in range(0, len(pieces), 2):
        text = re.sub(r"([;\n][ \t]*)\$(\w+)[ \t]*=[ \t]*(?=[A-Za-z&])", r"\1", pieces[at])
        text = re.sub(r"([;\n][ \t]*)\$(\w+)[ \t]*=[ \t]*", r"\1\2=", text)
        if at + 1 < len(pieces):
            text = re.sub(r"([;\n][ \t]*)\Z", r"\1echo ", text)
        text = re.sub(r"([;\n|][ \t]*|&& *)& +", r"\1", text)
        text = re.sub(r"(?i)([;\n][ \t]*)(?:if|elseif|else|for|foreach|while|do|try|catch|finally)\b", r"\1:", text)
        pieces[at] = re.sub(r"\n[ \t]*(?=[|;>]|&&)", "\n: ", text)
    return "".join(pieces)[1:]
