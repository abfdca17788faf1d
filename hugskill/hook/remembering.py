"""Keep as a person's own Note what they ask for with a prompt that starts with "remember:"."""

import re
from typing import NamedTuple

from hugskill.errors import BadInput, HubIsBusy
from hugskill.hook.launching import REMEMBER, start
from hugskill.hook.scope import Scope
from hugskill.text import one_line

_ASKS = r"(?is)\s*(?:remember\s*[:：]|[/$]hugskill:remember\b:?)\s*(.*)"


class Kept(NamedTuple):
    """What to say of a request to remember."""

    for_the_person: str
    for_the_agent: str = ""


def remember_from(scope: Scope, prompt: str) -> Kept | None:
    """Keep the Note that a person's prompt asks for, if it asks for one. It holds in this project.

    It is the first paragraph, since a task may follow.
    """
    if "remember" not in prompt.lower() or not (asked := re.match(_ASKS, prompt)):
        return None
    from hugskill.notes.remembering import cleaned, remember

    try:
        text = cleaned(re.split(r"(?<!:)\n\s*\n", asked[1])[0])
    except BadInput as error:
        return Kept(f"nothing was remembered. {error.message} {error.hint}", "hugskill could not keep this as a Note.")
    to_agent = (
        "The user's words are kept as their Note, for later sessions too. Follow them, and save them nowhere else."
    )
    try:
        with scope.store.lock(wait=False):
            done = remember(scope.store, text, scope.project)
    except HubIsBusy:
        start(scope, REMEMBER, given=text)
        return Kept("this will be kept as your Note as soon as the hub is free. `hugskill notes` lists them.", to_agent)
    replaced = "".join(f" It replaces “{one_line(note.text, 80)}”." for note in done.superseded)
    choices = f"`hugskill forget {done.id}` drops it, and `hugskill notes --share {done.id}` proposes it to the team."
    return Kept(f"kept for {scope.project}: “{one_line(text, 100)}”.{replaced} {choices}", to_agent + replaced)
