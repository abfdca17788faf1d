"""The lines that an edit put into a file."""

from hugskill.traces.steps import Step, leaves

_OLD, _NEW = ("old_string", "old_str", "oldString"), ("new_string", "new_str", "newString")


def added_lines(step: Step) -> list[str]:
    """Return the lines that a replacement or a patch added, without indentation. Writing a whole file gives none."""
    if not step.edits or step.error or step.command:
        return []
    texts = [(path.rpartition(".")[2], value) for path, value in leaves(step.call.args) if isinstance(value, str)]
    if step.call.tool == "apply_patch":
        return [line[1:].strip() for _, text in texts for line in text.split("\n") if line.startswith("+")]
    old, new = (
        [line.strip() for key, text in texts if key in keys for line in text.split("\n")] for keys in (_OLD, _NEW)
    )
    return [line for line in new if line and line not in old]
