"""Which commands of a line depend on the exit status of which others."""


class Flow:
    """Follows `&&`, `||`, `;` and pipes while a line is walked. A set of commands is a number with a bit for each."""

    def __init__(self) -> None:
        self.needs: list[int] = []
        """For each command, those that must have worked for it to run."""
        self.rescues: list[int] = []
        """For each command, those to which it is the fallback."""
        self.proven = 0
        """The commands that have worked if the exit status so far is 0."""
        self.failed = 0
        """The commands of which one has failed if the walk is here."""
        self.settled = 0
        """The commands whose failure would have ended the script."""
        self.before_last = 0
        """What was proven before the last part of the latest chain."""
        self.stops_at_errors = self.pipes_fail = False

    def add(self) -> None:
        """Take in the next command."""
        self.needs.append(self.proven)
        self.rescues.append(self.failed)
        self.proven |= 1 << len(self.needs) - 1

    def since(self, start: int) -> int:
        """Return the commands from this place on."""
        return (1 << len(self.needs)) - (1 << start)

    def go_on(self, entry: int) -> None:
        """Pass a `;` or a new line, in a block at whose start `entry` was proven."""
        if not self.stops_at_errors:
            self.proven = entry | self.settled

    def set_options(self, args: tuple[str, ...]) -> None:
        """Take in the arguments of `set`, or the options of a shell."""
        for before, word in zip(("", *args), args, strict=False):
            if word == "pipefail":
                self.pipes_fail = before.startswith("-")
            elif word == "errexit":
                self.stops_at_errors = before.startswith("-")
            elif word[:1] in ("-", "+") and word[1:].isalpha() and "e" in word:
                self.stops_at_errors = word.startswith("-")

    def shows_status(self, at: int) -> bool:
        """Say whether the line can only have worked if this command did."""
        return bool(self.proven >> at & 1)

    def waits_for(self, later: int, at: int) -> bool:
        """Say whether a later command runs only if this one worked."""
        return bool(self.needs[later] >> at & 1)

    def is_fallback(self, later: int, at: int) -> bool:
        """Say whether a later command runs because this one, or one beside it, failed."""
        return bool(self.rescues[later] >> at & 1)
