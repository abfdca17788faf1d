"""Tell a command's operands from the values of its options, given which options take one."""

from collections.abc import Sequence

from hugskill.shell.command import is_option


class Arguments:
    """The options and operands of one command, read as `getopt` would. `valued` lists the options with a value."""

    def __init__(self, args: Sequence[str], valued: str = "") -> None:
        self.operands: list[str] = []
        self._options: dict[str, list[str]] = {}
        takes_value, words = valued.split(), iter(args)
        for word in words:
            if word == "--":
                self.operands += words
            elif not is_option(word):
                self.operands.append(word)
            elif word.startswith("--") or word in takes_value:
                name, equals, value = word.partition("=")
                given = [value] if equals else [next(words, "")] if name in takes_value else []
                self._options.setdefault(name, []).extend(given)
            else:
                for at, letter in enumerate(word[1:], 2):
                    values = self._options.setdefault(f"-{letter}", [])
                    if f"-{letter}" in takes_value:
                        values.append(word[at:] or next(words, ""))
                        break

    def has(self, names: str) -> bool:
        """Say whether any of these options is given."""
        return any(name in self._options for name in names.split())

    def values(self, names: str) -> list[str]:
        """Return the values of these options."""
        return [value for name in names.split() for value in self._options.get(name, ())]
