"""Tell a new task from a follow-up to the current one.

The answer depends only on what came before, so a transcript that grows is split in the same places.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

_BREAK = timedelta(hours=4)
_COURTESY = re.compile(
    r"(?i)^(?:(?:thanks?(?: you)?(?: so much| very much| a lot)?|great|perfect|nice|good|cool|awesome|excellent"
    r"|ok(?:ay)?|alright|all right|done|lgtm|looks good|that works|that worked)\b[\s,.!:;)–—-]*)+"
)
_ACCEPTS = re.compile(r"(?i)\b(?:perfect|excellent|lgtm|looks good|that work(?:s|ed))\b")
_RESERVES = re.compile(r"(?i)[?？]|\b(?:but|except|however|though|although|apart from|so far|otherwise)\b")
_MOVES_ON = re.compile(
    r"(?i)(?:now|next|new task|another (?:task|thing)|separately|unrelated|moving on|second task|never ?mind)\b"
)
_FOLLOWS_UP = re.compile(
    r"(?i)(?:no|nope|not|yes|yep|yeah|sure|wait|stop|hold on|hmm+|oops|sorry|actually|instead|but|and|still|again"
    r"|almost|wrong|oh no|well|fair enough|are you sure|this is|why|don['’]?t|do"
    r" not|never|always|remember|use|try|retry|continue|go on|go ahead|proceed"
    r"|keep going|carry on|do it|undo|revert (?:that|it|this)|same|that|that['’]s|it|it['’]s|you|we (?:use|don['’]?t)"
    r"|i (?:meant|said|told|asked|still|get|got)|please (?:continue|proceed|use|don['’]?t|do not|try|go ahead))\b"
    r"|不|还是|继续|好的|是的"
)
_COMPLAINS = re.compile(
    r"(?i)\b(?:still (?:fail|broken|not|does|get|see|the same|happen|wrong)|(?:does|did)(?:n['’]?t| not) work"
    r"|same error|not what i|you (?:forgot|missed|broke|should)|^traceback|^error\b)"
)
_OBJECTS = re.compile(
    r"(?i), not \w|\b(?:instead|should(?:n['’]?t| not| have)|(?:did|have|do)(?:n['’]?t| not) (?:ask|want|need|like|see)"
    r"|(?:is|are|was|looks?) (?:\w+ )?(?:wrong|incorrect|not right|not correct)|(?:why|did|have) you"
    r"|i (?:said|told you))\b"
)
_SHORT = 300
"""An objection is no longer than this. A longer message with the same words describes a task."""
_ASKS = re.compile(r"(?i)[?？]|\bplease (?:provide|confirm|choose|tell|share|send)\b")
_OFFERS_MORE = re.compile(r"(?i)\b(?:anything|what) (?:else|more|next)\b[^?]*\?")


class Turn(NamedTuple):
    """A user's message, with what is known of the task before it."""

    text: str
    reply: str
    """The agent's last words, or "" if it was still at work."""
    has_calls: bool
    cut_short: bool
    previous_time: str | None
    time: str | None


def starts_new_task(turn: Turn) -> bool:
    """Say whether a message asks for something new, and does not follow up the current task."""
    request = _COURTESY.sub("", turn.text.strip())
    if not request or not (turn.has_calls or turn.reply):
        return False
    if _COMPLAINS.search(request[:300]):
        return False
    if _MOVES_ON.match(request) or request.startswith("/"):
        return True
    if _FOLLOWS_UP.match(request) or (request.isascii() and " " not in request):
        return False
    if _after_break(turn):
        return True
    if len(request) <= _SHORT and _OBJECTS.search(request):
        return False
    asked = _ASKS.search(_OFFERS_MORE.sub("", turn.reply[-300:]))
    return not turn.cut_short and not asked


def acceptance_in(message: str) -> str:
    """Return the opening words of a message if they plainly accept the work, and else "".

    A bare "ok" or "thanks" is only polite, and "looks good, but" accepts nothing yet.
    """
    opening = _COURTESY.match(message := message.strip())
    if not opening or not _ACCEPTS.search(opening[0]):
        return ""
    rest = message[opening.end() :]
    stands_alone = not rest or not opening[0].rstrip()[-1].isalpha()
    has_doubts = any(pattern.search(rest[:_SHORT]) for pattern in (_RESERVES, _COMPLAINS, _OBJECTS))
    return opening[0].strip(" \n,:;–—-") if stands_alone and not has_doubts else ""


def _after_break(turn: Turn) -> bool:
    if not turn.time or not turn.previous_time:
        return False
    return datetime.fromisoformat(turn.time) - datetime.fromisoformat(turn.previous_time) > _BREAK
