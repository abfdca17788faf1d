"""Shell command lines as the commands that they run."""

from hugskill.shell.command import Command
from hugskill.shell.parser import parse

__all__ = ["Command", "parse"]
