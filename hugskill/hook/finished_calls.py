"""Read a call's result from a hook's input, in the form that the host's transcript will have it."""

from hugskill.hook.events import HookEvent
from hugskill.runs import SHELL, Call
from hugskill.text import parsed
from hugskill.traces import symptoms
from hugskill.transcripts.fields import text_of


def finished_call(event: HookEvent) -> Call:
    """Return the call of an `after` event, with its result as plain text where it has any, and whether it worked."""
    call = event.host.finished(event.call, event.fields)
    result = call.result
    if event.host.gives_bare_output and isinstance(result, str) and not call.tool.startswith("mcp__"):
        return call._replace(ok=call.ok and _bare_output_worked(event, result))
    if call.tool == SHELL and isinstance(value := parsed(result), dict):
        text = "\n".join(str(value[key]) for key in ("stdout", "stderr", "output", "error") if value.get(key))
        is_unfinished = value.get("interrupted") or value.get("backgroundTaskId") or call.args.get("run_in_background")
        return call._replace(result=text, ok=call.ok and not value.get("exit_code") and not is_unfinished)
    if isinstance(result, dict) and isinstance(result.get("content"), list):
        return call._replace(result=text_of(result["content"]), ok=not result.get("isError"))
    if result and isinstance(result, list) and all(isinstance(block, dict) and "type" in block for block in result):
        return call._replace(result=text_of(result))
    return call


def _bare_output_worked(event: HookEvent, output: str) -> bool:
    """Go by the exit code if the host can find it, and otherwise by what the output says."""
    code = event.host.exit_code(event.fields, output)
    if code is not None:
        return code == 0
    return not (symptoms.blames_the_code(output) or symptoms.is_plain_error(symptoms.error_line(output)))
