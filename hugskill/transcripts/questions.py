"""Tell what a person typed in answer to an agent's questions from the options that they picked."""

from collections.abc import Iterable
from typing import Any

from hugskill.transcripts.fields import dig, objects


def typed_among(answers: Iterable[Any], asked: Any) -> list[str]:
    """Return the answers that are no option of the call whose arguments are `asked`. An option is the agent's words."""
    options = (option for question in objects(dig(asked, "questions")) for option in objects(question.get("options")))
    labels = {str(option.get("label")) for option in options}
    texts = (answer.strip() for answer in answers if isinstance(answer, str) and answer)
    return list(dict.fromkeys(text for text in texts if text not in labels and not set(text.split(", ")) <= labels))
