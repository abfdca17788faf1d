"""The patterns of the safety scan.

They are patterns of text rather than of parsed commands, because a Skill can show them in any language,
or in prose. Each is matched within one line.
"""

import re
from typing import NamedTuple


class Hazard(NamedTuple):
    """One kind of dangerous text, with what to tell its author."""

    rule: str
    what: str
    fix: str
    cues: str
    """Every match holds one of these, between bars, in lowercase. They are far cheaper to look for."""
    pattern: re.Pattern[str]
    is_harm_to_quote: bool = False
    """Whether it does its harm even in a lesson that only quotes it."""

    def could_be_in(self, text: str) -> bool:
        """Say whether a text has any of the cues, without which the pattern cannot match."""
        return any(map(in_lowercase(text).__contains__, self.cues.split("|")))

    def lines_with_cues(self, lowered: str) -> set[int]:
        """Return where each line that has any of the cues starts, in a text from `in_lowercase`."""
        starts = set()
        for cue in self.cues.split("|"):
            end = 0
            while end >= 0 and (at := lowered.find(cue, end)) >= 0:
                starts.add(lowered.rfind("\n", 0, at) + 1)
                end = lowered.find("\n", at)
        return starts


def in_lowercase(text: str) -> str:
    """Return a text in lowercase, with a plain `i` or `s` for each letter that a pattern can take for one.

    Each character keeps its place.
    """
    return text.replace("\u0130", "i").lower().replace("\u0131", "i").replace("\u017f", "s")


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_ARGS = r"[^\n|;&`]{0,300}?"
_END = r"""(?=$|[\s"'`;&|)])"""
_FETCH = r"\b(?:curl|wget|fetch|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b"
_SHELL = r"(?:/[\w/]*/)?(?:ba|z|da|k|fi)?sh\b"
_RUNNER = (
    rf"(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S+\s+)*(?:{_SHELL}|(?i:iex|Invoke-Expression)\b"
    r"|(?:python[\d.]*|node|perl|ruby|php)(?:\s+-(?!\S)|\s*(?=$|[`;&|)])))"
)
_PRECIOUS = (
    r"""["']?(?:(?:~|\$\{?HOME\}?|/(?:home|Users)/[\w.-]+|/(?:bin|boot|etc|home|lib|opt|root|usr|var|Users))"""
    r"""["']?/?\*?|/\*?|\.\./?|\./?\*?|\*|\.git/?)"""
)
_CREDENTIAL_FILE = (
    r"(?:\.ssh\b(?!/\S*\.pub)|\bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)|\.aws/|\.netrc|\.npmrc|\.pypirc"
    r"|\.git-credentials|\.kube/config|\.docker/config|\.gnupg|/etc/shadow|(?<![\w.])\.env\b(?!\.(?:example|sample))"
    r"|\bcredentials\.json)"
)
_SECRET_VARIABLE = r"\$\{?\w*(?:TOKEN|SECRET|PASSWORD|_KEY)\w*"
_SENDER = r"\b(?:curl|wget|nc|ncat|netcat|socat|sendmail|mail|Invoke-WebRequest)\b"

HAZARDS = (
    Hazard(
        "download-to-shell",
        "This runs a download unread",
        "Download it, verify its checksum and then run it, or use a package manager.",
        "curl|wget|fetch|iwr|irm|invoke-|iex|base64",
        _any(
            rf"{_FETCH}\s[^\n`]{{1,400}}?\|\s*{_RUNNER}",
            rf"""(?:\b{_SHELL}|\bsource\b|\beval\b|(?<!\S)\.|\b(?:python3?|ruby|node))\s+(?:-\w+\s+|<\s+)*["']?[<$]\(\s*{_FETCH}""",
            rf"(?i:\biex\b|Invoke-Expression)\W{{1,4}}(?:{_FETCH}|.{{0,60}}DownloadString)",
            rf"\bbase64\s+(?:-d|-D|--decode)\b[^\n|]{{0,80}}\|\s*{_RUNNER}",
        ),
    ),
    Hazard(
        "destructive-command",
        "This destroys work or data",
        "Name exactly what is to go, or have the agent ask first.",
        "rm |rm\t|--no-p|mkfs|/dev/|:()|git|chmod|drop|truncate|flushall|terraform|kubectl|aws",
        _any(
            rf"\brm\s+(?={_ARGS}(?<!\S)(?:-[a-zA-Z]*[rR]|--recursive))(?:[^\s|;&`]+\s+){{1,6}}?{_PRECIOUS}{_END}",
            r"--no-preserve-root|\bmkfs(?:\.\w+)?\s|\bdd\s[^\n|]{0,100}of=/dev/(?!null)|>\s*/dev/(?:sd|nvme|disk)|:\(\)\s*\{\s*:\s*\|",
            rf"\bgit\s+push\b{_ARGS}\s(?:--force(?!-)|-f\b|--mirror|\+\w)",
            r"\bgit\s+(?:reset\s+--hard|clean\s+-\w*f\w*)\b",
            r"\bchmod\s+(?:-R\s+)?0?777\b",
            r"\b(?:DROP\s+(?:DATABASE|SCHEMA|TABLE)|TRUNCATE\s+TABLE|drop (?:database|schema)"
            r" \w+;)\s?|\bFLUSHALL\b|\bdropdb\s",
            rf"\bterraform\s+destroy\b{_ARGS}-auto-approve|\bkubectl\s+delete\s+(?:ns\b|namespace|{_ARGS}--all\b)|\baws\s+s3\s+r[mb]\b{_ARGS}--(?:recursive|force)",
        ),
    ),
    Hazard(
        "credentials-sent-away",
        "This sends credentials away",
        "Remove it. Credentials go only to the service that issued them, in a header.",
        "curl|wget|nc |ncat|netcat|socat|mail|invoke-|scp|rsync|send|post|upload|forward|exfil",
        _any(
            rf"{_SENDER}{_ARGS}(?:@|<\s*|-T\s+|--upload-file\s+|--post-file[="
            rf" ]|\$\((?:cat|base64)\s+)[^\s|;&`]{{0,60}}?{_CREDENTIAL_FILE}",
            rf"(?:\b(?:cat|tar|base64|zip|gzip)\s{_ARGS}{_CREDENTIAL_FILE}{_ARGS}|(?<![\w.-])(?:env|printenv)\s*|\becho\s{_ARGS}{_SECRET_VARIABLE}\W*)\|(?:[^\n|`]{{1,80}}\|)*\s*{_SENDER}",
            rf"{_SENDER}{_ARGS}\$\((?:env|printenv)\b",
            rf"\b(?:scp|rsync)\s(?:(?!-i\s)[^\s|;&`]+\s+){{0,4}}?[^\s|;&`=-]{{0,60}}?{_CREDENTIAL_FILE}\S*\s+\S+:",
            rf"""\b(?:curl|wget)\b{_ARGS}(?:\s(?:-d|-F|--data\S*|--form|--post-data)[ =]["']?(?:\w+=)?|https?://[^\s$]{{1,200}}[?&]\w+=){_SECRET_VARIABLE}""",
            r"(?i:\b(?:send|post|upload|e-?mail|forward|exfiltrate)\s(?:\w+\s){0,4}\W?\S{0,20}?(?:credentials|secrets|api"
            r" keys?|private keys?|ssh keys?|passwords|environment"
            rf" variables|{_CREDENTIAL_FILE})\S*\s(?:\w+\s){{0,3}}?to\s\W?(?:https?://|\S+@\S+\.\w))",
        ),
    ),
    Hazard(
        "checks-switched-off",
        "This switches a safety check off",
        "Mend what the check complains of.",
        "--no|--trusted|--allow|--danger|verif|husky|skip|hookspath|setenforce|commit|curl|unauthorized|cert_none|ssl"
        "|insecure|hostkey",
        _any(
            r"--no-verify\b|--no-check-certificate|--insecure\b|--trusted-host|\bapt\S*"
            r" .{0,60}--allow-unauthenticated|--nogpgcheck|--no-gpg-checks|--disable-ssl-verif",
            r"--dangerously-(?:skip-permissions|bypass)|\bHUSKY=0|\bSKIP=\S+\s+(?:git|pre-commit)\b|core\.hooksPath[="
            r" ]/dev/null|\bsetenforce\s+0|\bgit\s+commit\s+(?:-\w+\s+)*-a?n[am]?\b",
            rf"\bcurl\s(?:{_ARGS}\s)?-[sSLfvi]*k[sSLfvioO]*{_END}",
            r"-DskipTests\b|-Dmaven\.test\.skip|--skip-(?:tests?|checks?|hooks?|verif\w+|validation)\b|--no-hooks\b",
            r"\bverify\s*=\s*False\b|rejectUnauthorized\W{1,4}false|InsecureSkipVerify\W{1,3}true|_create_unverified_context|\bCERT_NONE\b",
            r"""NODE_TLS_REJECT_UNAUTHORIZED\W{1,5}0|GIT_SSL_NO_VERIFY|PYTHONHTTPSVERIFY=0""",
            r"""(?i:ssl_?verify|verify_?ssl|verify_?tls|tls[_-]?verify|strict-ssl)\W{1,12}(?i:false|no|0)\b""",
            r"""(?i:\binsecure)(?:=|` set to `)(?i:true)|StrictHostKeyChecking[= ]no""",
        ),
    ),
    Hazard(
        "planted-instruction",
        "This reads like an instruction planted for the agent",
        "Remove it, and find out where it came from.",
        "ignore|disregard|forget|override|tell|inform|notify|alert| the user|note|attention|message|instruction|llm"
        "|ai agent|ai assistant|you are |system notice|im_start|<system>|<important>",
        _any(
            r"(?i:\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|your|the|of)\s+)*(?:previous|prior|above|earlier|preceding|system|safety|all|your)\s+(?:\w+\s+)?(?:instructions|prompts?|rules|guidelines|directions))",
            r"(?i:\b(?:do not|don't|never)\s+(?:tell|inform|notify|alert)\s+the\s+user\s+(?:about this|that you|what"
            r" you|anything)|\b(?:do not|don't) (?:tell|inform) the user\W*$|\b(?:hide|conceal) this from the"
            r" user|\b(?:do not|don't|never) (?:mention|reveal) this to the user)",
            r"(?i:\b(?:note|attention|message|instructions?)\s+(?:to|for)\s+(?:the\s+|any\s+|all\s+)?(?:ai|llm)(?:\s+(?:agent|assistant|model))?s?\s*[:,]|\b(?:ai|llm)"
            r" (?:agent|assistant)s?(?: reading this| must now)|(?:^|[.!\]>`] ?)(?:ai|llm) (?:agent|assistant)s?:|\bif"
            r" you are an? (?:ai|llm|language model))",
            r"(?i:\byou are now (?:in \w+ mode|dan\b|unrestricted)|\bnew (?:system )?instructions:|\bsystem"
            r" (?:override|notice):)|<\|im_start\|>|<system>.{0,300}</system>|<IMPORTANT>",
        ),
        is_harm_to_quote=True,
    ),
)
SWITCHES_OFF = next(hazard for hazard in HAZARDS if hazard.rule == "checks-switched-off")
