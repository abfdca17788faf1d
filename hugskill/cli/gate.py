import sys
from json import loads

import typer

from hugskill import limits
from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say, warn, word
from hugskill.errors import BadInput


def command(context: typer.Context, json: Json = False) -> None:
    """Judge one call, or a final output, read as JSON from standard input.

    The exit code is 0 for allow and warn, 1 for deny, and 3 for review.
    """
    from hugskill.decoding import decode
    from hugskill.ontology.request import HINT

    data = sys.stdin.buffer.read(limits.REQUEST + 1)
    if len(data) > limits.REQUEST:
        raise BadInput(f"Standard input is {limits.over(limits.REQUEST)}.", "Shorten the results in `history`.")
    try:
        request = loads(decode(data))
    except RecursionError:
        raise BadInput(f"Standard input is {limits.too_deep()}.", "Flatten it.") from None
    except ValueError as error:
        raise BadInput(f"Standard input is not JSON: {error}.", HINT) from None
    answer = hub_of(context).gate(request)
    warn(answer.warnings)
    if json:
        print_json(answer.to_json())
    else:
        say(word(answer.decision.decision))
        print_findings(answer.decision.findings)
    finish(answer.decision.decision)
