"""Signals that the cause was outside anything that a library could change."""

import re
from collections.abc import Iterator

from hugskill.attribution.owners import Attribution
from hugskill.cases.case import Case
from hugskill.runs import Call
from hugskill.text import as_text, code
from hugskill.traces import symptoms
from hugskill.traces.recovery import Failure
from hugskill.traces.remarks import changes_the_request

_MACHINE = re.compile(
    r"(?i)no space left|disk (?:is )?full|quota|out of memory|\boom(?:killed)?\b|cannot allocate|name resolution"
    r"|could not resolve|enotfound|connection (?:refused|aborted|closed|error)|econnrefused|(?<!-)time(?:d )?out"
    r"|unavailable|unreachable|outage|maintenance|\bis down\b|socket hang up|broken pipe|deadline exceeded|upstream"
    r"|\b50[0234]\b.{0,3}[a-z]"
)
_NO_ADDRESS = re.compile(
    r"(?i)getaddrinfo|gaierror|name or service not known|nodename nor servname|no such host|unknown ?host"
    r"|(?:could not|cannot|unable to|failed to) resolve (?:host|'\S+\.)|could not translate host name|name resolution"
)
"""How the resolvers of the C library, and the runtimes above it, say that a host has no address."""
_SERVICE_CHANGED = re.compile(
    r"(?i)\b410\b|moved permanently|\bsunset|\b(?:api|endpoint|service|upstream|schema|v\d)\b.{0,60}"
    r"\b(?:deprecated|retired|removed|changed|discontinued|no longer|shut down|moved|decommissioned)"
)
_MALFORMED = re.compile(
    r"(?i)(?:invalid|malformed|not valid|parse|parsing|decod\w+)\b.{0,30}\b(?:json|tool.?call|tool input|function"
    r" call|arguments as)"
    r"|(?:json|tool.?call|arguments)\b.{0,30}\b(?:malformed|decode|parse|unterminated|not valid json|truncated|cut"
    r" off)|JSONDecodeError"
    r"|InputValidationError|unexpected (?:end of|eof)|unterminated (?:quoted )?string|delimited by end-of-file|no such"
    r" tool|unknown tool"
    r"|max(?:imum)?[_ ](?:output[_ ])?tokens|finish_reason|context (?:length|window)|(?:output|response) (?:was |is"
    r" )?(?:truncated|cut off)"
)
_NOT_KNOWN = re.compile(
    r"(?i)\b(?:do(?: not|n['’]t) (?:know|have (?:\w+ ){0,3}(?:information|data|knowledge|details))"
    r"|(?:could(?: not|n['’]t)|can(?:not|['’]t)|unable to|not able to) (?:find|determine|locate)|not (?:documented|in"
    r" the (?:docs|knowledge))"
    r"|no (?:\w+ )?(?:information|documentation|documents|docs|data|sources?) (?:\w+"
    r" )?(?:on|about|for|available|found))"
)
_UNSUPPORTED = re.compile(
    r"(?i)\b(?:(?:is|are)(?: not|n['’]t) (?:supported|something (?:i|we) can)|(?:outside|out of|beyond) (?:\w+"
    r" ){0,2}(?:scope|capabilities|what i can)"
    r"|unsupported request|(?:i|we)(?: can(?:not|['’]t)|(?: am|['’]m) (?:unable|not able) to) (?:help|assist|do"
    r" that)|(?:i|we) do(?: not|n['’]t) (?:support|have a tool))"
)


def _outside(cause: str, call: int | None, evidence: str, confidence: float) -> Attribution:
    return Attribution("none", cause, call, evidence, confidence)


def about_failure(failure: Failure) -> Attribution | None:
    """Return the outside cause that a failed call shows by itself. One that the Run got past is a weak sign."""
    step, line = failure.step, failure.error.line
    said = f"Call {step.number} failed with {code(line)}"
    is_open = not failure.retry and not any(remedy.sure for remedy in failure.remedies.values())
    if failure.noise == "cleared":
        return _outside("environment", step.number, f"{said}, and then worked with nothing changed.", 0.45)
    if _NO_ADDRESS.search(line) and is_open:
        return _outside("environment", step.number, f"{said}: a host name did not resolve.", 0.9)
    if failure.is_about_code or "Traceback (most recent" in failure.error.text:
        return None
    is_garbled = list(step.call.args) == ["input"] and as_text(step.call.args["input"]).startswith("{")
    if is_garbled or _MALFORMED.search(line):
        return _outside(
            "model", step.number, f"{said}: the model's output was malformed or cut off.", 0.9 if is_open else 0.45
        )
    if _SERVICE_CHANGED.search(line):
        return _outside("environment", step.number, f"{said}: an outside service has changed.", 0.78)
    if failure.noise == "outage" or (_MACHINE.search(line) and is_open):
        return _outside(
            "environment",
            step.number,
            f"{said}, which is a fault of the machine or a service.",
            0.9 if is_open else 0.45,
        )
    return None


def about_run(case: Case) -> Iterator[Attribution]:
    """Yield the outside causes that show in what the user said, and in how the Run ended."""
    run = case.run
    output = run.output.strip() if isinstance(run.output, str) and not run.output.lstrip().startswith("diff ") else ""
    last = len(run.calls) - 1 if run.calls else None
    for said in run.user_messages:
        if changes_the_request(said.text):
            call = said.after_call if said.after_call >= 0 else None
            yield _outside(
                "user",
                call,
                f"The user changed the request: {code(said.text)}",
                0.85
                if call == last and said is run.user_messages[-1]
                else 0.6
                if said is run.user_messages[-1]
                else 0.55,
            )
    if found := _UNSUPPORTED.search(output):
        yield _outside(
            "user", last, f"The agent said that the request is not supported: {code(output[found.start() :])}", 0.6
        )
    elif found := _NOT_KNOWN.search(output):
        yield _outside("knowledge", last, f"The agent lacked the facts: {code(output[found.start() :])}", 0.65)
    elif _is_cut_off(output):
        yield _outside("model", last, f"The final answer breaks off at {code(output[-60:])}", 0.58)
    if run.calls and run.calls[-1].blocked == "user":
        yield _outside("user", last, "The user stopped the last call.", 0.5)
    latest = max((at for at in range(len(run.calls))[-2:] if _searched_in_vain(run.calls[at])), default=None)
    if latest is not None and (not run.calls[latest].ok or any(map(_searched_in_vain, run.calls[:latest]))):
        yield _outside("knowledge", latest, "The Run ends with searches that found nothing.", 0.56)


def _searched_in_vain(call: Call) -> bool:
    return not call.command and not call.blocked and _found_nothing(call.result)


def _found_nothing(result: object) -> bool:
    text = symptoms.error_text(result).strip()
    return (
        result == []
        or text in ("[]", '{"results": []}')
        or (len(text) < 200 and bool(symptoms.is_empty_search(text) or _NOT_KNOWN.search(text)))
    )


def _is_cut_off(output: str) -> bool:
    is_unclosed = output.count("```") % 2 or (output[:1] in ("{", "[") and output.count("{") > output.count("}"))
    ending = re.search(
        r"(?i)(?:\b(?:the|an?|and|of|to|that|with|for|is|by|because|which)|,|\[(?:truncated|cut off)\])$", output[-20:]
    )
    breaks_a_sentence = ". " in output and "\n" not in output[-80:] and output[-1].isalpha() and len(output) > 60
    return bool(is_unclosed or ending or breaks_a_sentence)
