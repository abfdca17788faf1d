"""Tokens that their issuer marks, so that they are known wherever they stand.

The least lengths are well under the issuers' own, because hosts cut long output wherever the limit falls.
"""

import re
from collections.abc import Iterator
from functools import cache

from hugskill.transcripts.secrets.values import Span, is_random, is_varied

SIGN = "a token"
"""What a screen reports for a text that may have one."""
SHAPES = {
    "aws-key": r"A[KS]IA[A-Z0-9]{11,16}(?![A-Za-z0-9])|ABSK[A-Za-z0-9+/]{40,}=*|bedrock-api-key-[\w+/]{40,}=*",
    "github-token": r"gh[pousr]_\w{12,}|github_pat_\w{12,}",
    "gitlab-token": r"gl(?:pat|rt|dt|ptt|cbt|ft|oas|soat|imt|agent)-[\w-]{12,}(?:\.\w\w\.?[a-z0-9]{7,})?",
    "api-key": r"sk-[\w-]{20,}",
    "stripe-key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{12,}|whsec_[A-Za-z0-9+/]{12,}=*",
    "slack-token": r"xox[abcdeprs]-[\w-]{10,}|xapp-[\w-]{10,}",
    "google-key": r"AIza[\w-]{16,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{12,}|1//0[\w-]{40,}",
    "jwt": r"eyJ[\w-]{8,}(?:\.[\w-]*){0,4}(?<!\.)",
    "registry-token": r"(?:npm_|rubygems_|AKCp|cmVmdGtu)[A-Za-z0-9]{20,}|(?:pypi-Ag|dckr_[po]at_)[\w-]{12,}",
    "model-key": r"(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{20,}|lsv2_(?:pt|sk)_\w{20,}",
    "sendgrid-key": r"SG\.[\w-]{16,}(?:\.[\w-]+)?",
    "vault-token": r"hv[sbr]\.[\w-]{20,}|ops_eyJ[\w+/-]{40,}=*",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{12,}",
    "azure-secret": r"[\w~.]{3}\dQ~[\w~.-]{16,34}",
    "telegram-token": r"(?:bot)?\d{8,10}:AA[\w-]{16,}",
    "discord-token": r"[MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{18,}",
    "webhook": r"(?:(?<=hooks\.slack\.com/services/)|(?<=hooks\.slack\.com/triggers/)|(?<=api/webhooks/))[\w/-]{20,}",
    "service-token": r"(?:shp(?:at|ss|ca|pa)_|do[opr]_v1_|dapi|lin_api_|ntn_|sbp_|sb_secret_|glsa_|sntry[su]_|PMAK-"
    r"|ATATT|sq0[a-z]{3}-|dp\.(?:pt|st|sa|ct)\.(?:\w{2,35}\.)?|tskey-|pscale_(?:pw|tkn|oauth)_)[\w=-]{12,}"
    r"|LTAI[A-Za-z0-9]{12,}|pul-[a-f0-9]{24,}|SK[a-f0-9]{22,32}(?![A-Za-z0-9])|pat[A-Za-z0-9]{14}\.[a-f0-9]{24,}"
    r"|[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{20,}",
}
_ALSO_NAMES = ("api-key", "model-key", "registry-token", "sendgrid-key", "service-token")
"""Ordinary identifiers can begin as these kinds of token do, so a match of one must also look random."""
# Not within a word, where the end of an escape does not count as a letter.
_START = r"(?<![A-Za-z0-9](?<!\\[nrt])(?<!%[0-9A-Fa-f]{2})(?<!\\u00[0-9A-Fa-f]{2}))"
_WORD_MASK = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_.:/+~=-" else " ") for byte in range(128)) * 2
_LONG_WORD = b"x" * 15
_WORDS_ONLY = b"abcdefghijklmnopqrstuvwxyz_.:/+~=-"


def tokens_in(text: str, plain: bytes) -> Iterator[Span]:
    """Yield the tokens that have an issuer's shape. Only long words with a digit or a capital are searched.

    `plain` is the text in ASCII, one byte for each character, in which those words are quicker to find.
    """
    mask, end = plain.translate(_WORD_MASK) + b" ", 0
    while (start := mask.find(_LONG_WORD, end)) >= 0:
        end = mask.find(b" ", start)
        if plain[start:end].strip(_WORDS_ONLY):
            for found in _any_token().finditer(text, start, end):
                if _is_token(kind := _kind_of(found[0]), found[0]):
                    yield kind, *found.span()


@cache
def _any_token() -> re.Pattern[str]:
    return re.compile(f"{_START}(?:{'|'.join(SHAPES.values())})", re.ASCII)


def _kind_of(token: str) -> str:
    """Return the kind of a token. A webhook's secret is the one that is known only by what stands before it."""
    return next((kind for kind, shape in SHAPES.items() if re.fullmatch(shape, token, re.ASCII)), "webhook")


def _is_token(kind: str, token: str) -> bool:
    if kind == "jwt":
        return "." in token and is_random(token.partition(".")[2])
    if kind == "discord-token":
        return is_random(token[:24]) and is_random(token[-18:])
    return kind not in _ALSO_NAMES or is_varied(token[3:])
