"""Recognise credentials in text.

Each pattern runs only where one of its keywords occurs, which is what keeps ingest fast. Hashes, UUIDs
and other ids are deliberately not secrets here, since Rules bind them.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class _Pattern(NamedTuple):
    kind: str
    keywords: tuple[bytes, ...]
    regex: re.Pattern[str]
    """Its last matched group, if any, is the secret, and the rest is context."""
    accepts: Callable[[re.Match[str]], bool] | None = None


_PLACEHOLDER = re.compile(
    r"""(?ix) [$%<{\[(*#~/.].* | .*(?:\{|\$\(|\.\.\.|…|x{4}|\*{3}).*
    | (?:your|my|the|some|new|old)[-_ ]?[a-z_ -]* | .*[-_]here
    | (?:test|testing|dummy|fake|sample|example|placeholder|changeme|redacted|secret|pass|passwd|password
        |token|key|api|user|admin|postgres|root|none|null|true|false|string|str|required|optional|[-_ ])+\d?"""
)
_SECRET_NAME = re.compile(
    r"""(?ix) (?:pass(?:word|wd|phrase)|(?<![a-z])pass|(?<![a-z])pwd|secret|credentials?
    | (?<!publickey)(?<!page_)(?<!page)(?<!next_)(?<!next)token
    | (?:api|access|secret|private|signing|encryption|account|master|license|auth|app|client)
      [-_]?key(?:[-_]?(?:base|data))?
    | authorization | cookie | _auth)$"""
)
_PASSWORD_NAME = re.compile(r"(?i)pass|pwd|secret")
_CODE = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Za-z]+\d?(?:_[A-Za-z]+\d?)+|[A-Za-z]+\d?")


def is_secret_field(name: str, value: str) -> bool:
    """Whether a value is a credential because of the name that it is stored under."""
    if len(value) < 4 or not _SECRET_NAME.search(name) or _is_placeholder(value):
        return False
    if _PASSWORD_NAME.search(name):
        return True
    return len(value) >= 16 or (len(value) >= 8 and any(character.isdigit() for character in value))


def _is_placeholder(value: str) -> bool:
    # A real password may start with punctuation; a variable or a path is not that varied.
    varied = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")) and not re.search(r"[\s/{<(]", value)
    return not varied and bool(_PLACEHOLDER.fullmatch(value))


def _is_assigned_secret(found: re.Match[str]) -> bool:
    value, quoted = found[found.lastindex or 0], found["bare"] is None
    before = found.string[max(0, found.start() - 40) : found.start()]
    name = re.split(r"[^\w-]", before)[-1] + found["name"]
    is_test_result = name.lower() == "pass" and not quoted and ":" in found["sign"]
    if is_test_result or not is_secret_field(name, value):
        return False
    if quoted:
        return " " not in value or (bool(_PASSWORD_NAME.search(name)) and value[0].islower())
    is_setting = found["sign"] == "=" and (name.isupper() or name.startswith("--"))
    follows = found.string[found.end() : found.end() + 1]
    return follows not in ("(", "[") and (is_setting or not _CODE.fullmatch(value) or _is_random(value))


def _is_random(value: str) -> bool:
    return value.isalnum() and (value[-1].isdigit() or len(value) >= 24) and not value.lower().startswith("pass")


def _is_literal(found: re.Match[str]) -> bool:
    return not _is_placeholder(found[found.lastindex or 0])


def _has_digit(found: re.Match[str]) -> bool:
    return bool(re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", found[found.lastindex or 0]))


def _token(kind: str, keywords: str, regex: str, accepts: Callable[[re.Match[str]], bool] | None = None) -> _Pattern:
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"
    return _Pattern(kind, tuple(keywords.encode().split()), re.compile(f"{start}(?:{regex})", re.ASCII), accepts)


_ASSIGNED = re.compile(
    r"""(?x) (?P<name>(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key(?:[-_]?(?:base|data))?|_auth))
    \\?["']?\]? (?P<sign>[ \t]*(?:=>|:=|=|:)[ \t]*)
    (?: \\?"(?P<double>[^"\\\n]{4,512})\\?" | '(?P<single>[^'\n]{4,512})'
      | (?P<bare>[^\s"'`\\,;&<>(){}\[\]=][^\s"'`\\,;&<>(){}\[\]]{3,}) )"""
)

# Tokens that their issuer marks with a prefix.
_PREFIXED = (
    _token("aws-key", "akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_\w{20,}|github_pat_\w{20,}"),
    _token("gitlab-token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{18,}"),
    _token("api-key", "sk-", r"sk-[\w-]{20,}", _has_digit),
    _token("api-key", "sk-ant- sk-proj-", r"sk-(?:ant|proj)-[\w-]{20,}"),
    _token("stripe-key", "_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _token("slack-token", "xox xapp-", r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    _token("google-key", "aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"),
    _token("jwt", "eyj", r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
    _token(
        "registry-token",
        "npm_ pypi- dckr_pat_ rubygems_",
        r"(?:npm_|rubygems_)[A-Za-z0-9]{30,}|(?:pypi-Ag|dckr_pat_)[\w-]{20,}",
    ),
    _token("model-key", "hf_ gsk_ r8_ xai- pplx-", r"(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{30,}"),
    _token("sendgrid-key", "sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    _token("vault-token", "hvs. hvb.", r"hv[sb]\.[\w-]{20,}"),
    _token("age-key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    _token("telegram-token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{30,}"),
    _token(
        "service-token",
        "shpat_ shpss_ dop_v1_ dapi lin_api_ ntn_ sbp_ glsa_ sntrys_ pmak- atatt sq0 dp.pt. tskey-",
        r"(?:shpat_|shpss_|dop_v1_|dapi|lin_api_|ntn_|sbp_|glsa_|sntrys_|PMAK-|ATATT|sq0[a-z]{3}-|dp\.pt\.|tskey-)[\w=-]{22,}",
        _has_digit,
    ),
)
_IN_CONTEXT = (
    _Pattern(
        "private-key",
        (b"private key",),
        re.compile(
            r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
            r"(?:(?:(?!-----BEGIN).){16,16000}?-----END [A-Z ]*-----|(?:[\s\\]+[\w+/=]{16,})+)",
            re.DOTALL,
        ),
    ),
    _token("webhook", "hooks.slack.com /api/webhooks/", r"(?:hooks\.slack\.com/\w+|api/webhooks)/([\w/-]{20,})"),
    _Pattern("password", (b"://",), re.compile(r"://[^\s/:@\"']{0,64}:([^\s/\"']{3,256})@[\w\[]"), _is_literal),
    _token("signature", "sig= signature=", r"(?i:sig|signature)=([\w%+/=-]{24,})"),
    _token("authorization", "bearer", r"(?i:bearer) +([\w.~+/-]{16,}=*)", _has_digit),
    _token(
        "authorization",
        "authorization",
        r"(?i:authorization)\\?[\"']?[:=] *\\?[\"']?\w+ +([\w.~+/-]{8,}=*)",
        _is_literal,
    ),
    _token(
        "credential",
        "secret_ api_key _token _password",
        r"(?:secret(?:_access)?_key|api_key|(?<=_)token|(?<=_)password) +([\w/+=-]{16,})(?![\w(])",
        _has_digit,
    ),
    _token("password", "redis-cli", r"redis-cli\b[^\n|;&]{0,200}? (?:-a|--pass) +[\"']?([^\s\"']{4,})", _is_literal),
    _Pattern(
        "credential",
        (b"word>", b"secret>", b"token>", b"key>"),
        re.compile(r"(?i)<\w*(?:password|secret|token|apikey)>([^<\s]{4,512})</"),
        _is_literal,
    ),
    _token("cookie", "cookie:", r"(?i:cookie): *([\w.-]+=[^\s\"';]{12,}[^\n\"'\\]*)"),
    _token("password", "curl", r"curl\b[^\n]{0,300}? (?:-u|--user) *[\"']?[^\s:\"']+:([^\s\"']{4,})", _is_literal),
    _token(
        "password", "mysql sshpass", r"(?:mysql\w*\b[^\n|;&]{0,200}? -p|sshpass -p ?)[\"']?([^\s\"']{4,})", _is_literal
    ),
    _token(
        "password",
        "login",
        r"(?:login \S+\s+password|(?:docker|podman) login[^\n]{0,200}? -p) +([^\s\"']{6,})(?=[\"']?(?:\s*$|\n| +-|"
        r" +\S+\.))",
        _has_digit,
    ),
    _token(
        "password",
        "--password --token --api-key --secret",
        r"--(?:password|token|api-key|secret) +[\"']?([^\s\"'-][^\s\"']{5,})",
        _has_digit,
    ),
    _token(
        "password",
        "password",
        r"(?i:password is|identified by|with password):? +[\"']?([^\s\"']{5,}[^\s\"'.,;])",
        _has_digit,
    ),
)
_EXAMPLE = re.compile(r"(?i)example|your|test|fake|sample|abc1|123|xxx|\.\.\.|^\[|://|^[a-z]+(?:-[a-z]+){2}")
_SHORTEST = 9
_NAME_STARTS = (b"pass", b"pwd", b"secret", b"token", b"credential", b"key", b"_auth")
_WORD_MASK = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_.:=-" else " ") for byte in range(256))
_LONG_WORD = re.compile(b"x" * 15 + b"+")


def find_secrets(text: str, sure: bool = False) -> list[Secret]:
    """The credentials in a text, in order and without overlaps.

    Redaction takes out whatever might be one. With `sure`, what reads like an example is passed over.
    """
    found: list[Secret] = []
    candidates = (secret for secret in _candidates(text) if not sure or _looks_real(secret, text))
    for secret in sorted(candidates, key=lambda secret: (secret.start, -secret.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            found[-1] = found[-1]._replace(end=secret.end)
    return found


def _looks_real(secret: Secret, text: str) -> bool:
    value = text[secret.start : secret.end]
    if secret.kind not in ("credential", "password", "authorization", "cookie"):
        return len(set(value[-16:])) > 2 or secret.kind == "private-key"
    kinds = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return len(value) >= 10 and kinds > 1 and bool(re.search(r"\d\D+\d", value)) and not _EXAMPLE.search(value)


def _candidates(text: str) -> Iterator[Secret]:
    if len(text) < _SHORTEST:
        return
    # One byte a character, so that a position in it is a position in the text.
    lowered = text.encode("ascii", "replace").lower()
    long_words = b" ".join(lowered[slice(*word.span())] for word in _LONG_WORD.finditer(lowered.translate(_WORD_MASK)))
    for patterns, haystack in ((_PREFIXED, long_words), (_IN_CONTEXT, lowered)):
        for pattern in patterns if haystack else ():
            for keyword in pattern.keywords:
                if haystack.find(keyword) >= 0:
                    accepted = filter(pattern.accepts, pattern.regex.finditer(text))
                    yield from (Secret(pattern.kind, *match.span(match.lastindex or 0)) for match in accepted)
                    break
    for name in _NAME_STARTS:
        at = -1
        while (at := lowered.find(name, at + 1)) >= 0:
            if (match := _ASSIGNED.match(text, at)) and _is_assigned_secret(match):
                yield Secret("credential", *match.span(match.lastindex or 0))
