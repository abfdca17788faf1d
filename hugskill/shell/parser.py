"""Walk a command line's syntax tree and list the commands that it runs, in order."""

import re
from functools import cache
from importlib.machinery import PathFinder
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from hugskill.shell.command import Command, resolve
from hugskill.shell.flow import Flow
from hugskill.shell.heredocs import with_plain_delimiters
from hugskill.shell.runners import run_by
from hugskill.shell.words import Variables, source, value_of, words_of
from hugskill.shell.wrappers import SHELLS, WINDOWS_SHELLS, found_commands, quoted_script, script_of, unwrap

_DEEPEST = 32
_MOST_COMMANDS, _MOST_STAGES = 10_000, 2000
_ALLOWANCE, _GROWTH = 1_000_000, 50
"""The characters that a line may expand to: so many, and so many more for each of its own."""
_SHORT, _PIECE, _REREAD = 4096, 256, 32_000_000
"""In bytes: a line that needs no rehearsal, a piece of a longer one, and how much may be read again."""
_NODE = 10
"""What a visit to a node counts as."""
_LEAVES = frozenset({"word", "raw_string", "number", "comment", "heredoc_content", "string_content"})
_MAYBE_POWERSHELL = (
    r"[\w~.:]\\(?![|()])|[a-z ]-[A-Z][a-z]|\$env:|-item|-content|-childitem|-location|invoke-"
    r"|\b(?:ri|rd|del|gc|iex|irm|iwr|type) "
)
"""A line without any of this is spared loading what tells for sure."""
_WINDOWS_PROGRAMS = (".exe", ".cmd")


def commands_in(line: str) -> tuple[tuple[Command, ...], Flow]:
    """Return the commands of a line, and their flow. Callers use `shell.parse`, which also caches them."""
    walk = _Walk(_ALLOWANCE + _GROWTH * len(line))
    if re.search(_MAYBE_POWERSHELL, line):
        from hugskill.shell.powershell import is_powershell

        walk.in_powershell = is_powershell(line)
    walk.script(line, _Context())
    return tuple(walk.commands), walk.flow


def is_well_formed(line: str) -> bool:
    """Say whether bash could read a line, with every quote and here-document closed."""
    return not _parser().parse(f"{line}\n".encode(errors="replace")).root_node.has_error


@cache
def _parser() -> Parser:
    """Make the parser. The grammar's binding is loaded by itself, since its package is slow to import."""
    package = PathFinder.find_spec("tree_sitter_bash")
    binding = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    grammar = binding.loader.create_module(binding) if binding and binding.loader else None
    if grammar is None or not hasattr(grammar, "language"):
        grammar = __import__("tree_sitter_bash")
    return Parser(Language(grammar.language()))


class _Context(NamedTuple):
    """What a command takes over from the syntax around it."""

    redirects: tuple[Node, ...] = ()
    fed_by: tuple[tuple[str, ...], ...] = ()
    stdin: str = ""
    piped: bool = False
    via: tuple[str, ...] = ()


class _Walk:
    """One walk over a line's syntax tree. It collects `commands`, and follows variables and `cd` on the way."""

    def __init__(self, allowance: int) -> None:
        self.commands: list[Command] = []
        self.variables = Variables(allowance)
        self.exported: dict[str, str] = {}
        self.cwd = self.former = ""
        self.flow = Flow()
        self.in_powershell = False

    def keep(self, command: Command) -> None:
        """Put a command on the list."""
        self.commands.append(command)
        self.flow.add()

    def script(self, text: str, context: _Context) -> None:
        """Parse shell source, and visit all of it."""
        if self.in_powershell:
            from hugskill.shell.powershell import as_bash

            text = as_bash(text)
        # The grammar ends a command at a continued line that starts with a backslash.
        joined = with_plain_delimiters(text) if "<<" in text else text.replace("\\\n", "")
        data = joined.encode(errors="replace")
        if len(data) > _SHORT:
            self.rehearse(data)
        self.visit(_parser().parse(data).root_node, context)

    def rehearse(self, data: bytes) -> None:
        """Raise RecursionError if a long line would take too long to parse.

        The grammar reads some broken lines again from each token, and only a parse that is fed in pieces can be
        stopped.
        """
        # It also takes quadratic time over a pipeline. A here-document's bars count too, so there must be many.
        if len(re.findall(rb"(?<!\|)\|(?!\|)", max(data.split(b"\n"), key=lambda row: row.count(b"|")))) > _MOST_STAGES:
            raise RecursionError
        left = _REREAD + _GROWTH * len(data)

        def piece(start: int, _point: object) -> bytes:
            nonlocal left
            left -= _PIECE
            return data[start : start + _PIECE] if left > 0 else b""

        _parser().parse(piece)
        if left <= 0:
            raise RecursionError

    def visit(self, node: Node, context: _Context) -> None:
        """Collect the commands in one node, by its type."""
        self.variables.spend(_NODE)
        match node.type:
            case "command":
                self.simple(node, context)
            case "redirected_statement":
                self.redirected(node, context)
            case "pipeline":
                self.pipeline(node.named_children, context)
            case "list":
                self.chain(node, context)
            case "declaration_command":
                self.declaration(node, context)
            case "variable_assignment":
                self.variables.values.update([self.assignment(node, context)])
            case "for_statement":
                self.loop(node, context)
            case "file_redirect" if source(node).startswith("<"):
                # `$(< file)` reads a file with no program.
                reads = tuple(value_of(part, self.variables) for part in node.named_children)
                self.keep(Command(("cat",), {}, source(node), self.cwd, reads, piped=True, via=context.via))
            case "subshell" | "command_substitution" | "process_substitution":
                cwd = self.cwd
                self.children(node, context)
                self.cwd = cwd
            case "if_statement" | "while_statement" | "negated_command":
                self.conditional(node, context)
            case kind if kind not in _LEAVES:
                self.children(node, context)

    def children(self, node: Node, context: _Context) -> None:
        """Visit the statements of a block, or the parts of anything else."""
        entry = self.flow.proven
        for child in node.children:
            if child.type == "&":
                self.flow.proven = entry
            elif child.is_named and child.type != "comment":
                self.flow.go_on(entry)
                self.visit(child, context)

    def conditional(self, node: Node, context: _Context) -> None:
        """Visit an `if`, a `while` or a `!`. Their own status says nothing of the commands inside."""
        flow, start = self.flow, len(self.commands)
        entry = given = flow.proven
        failed, tested = flow.failed, 0
        for child in node.children:
            if child.type == "then":
                given, tested = flow.proven, flow.since(start)
            elif child.type in ("else_clause", "elif_clause"):
                flow.proven, flow.failed = entry, failed | tested
                self.visit(child, context)
            elif child.is_named:
                flow.go_on(given)
                self.visit(child, context)
        flow.proven, flow.failed = entry, failed

    def chain(self, node: Node, context: _Context) -> None:
        """Visit a list of commands. `a && b > f` parses as `(a && b) > f`, yet the redirect belongs to `b` alone."""
        parts: list[tuple[Node, bool]] = []
        while node.type == "list":
            is_fallback = any(child.type == "||" for child in node.children)
            node, *rest = node.named_children
            parts += [(part, is_fallback) for part in reversed(rest) if part.type != "comment"]
        flow, start = self.flow, len(self.commands)
        entry, failed = flow.proven, flow.failed
        for left, (part, is_fallback) in reversed(list(enumerate([*parts, (node, False)]))):
            if_it_worked = flow.proven
            if is_fallback:
                flow.proven, flow.failed = entry, failed | flow.since(start)
            before, count = flow.proven, len(self.commands)
            self.visit(part, _Context(via=context.via) if left else context)
            flow.before_last, flow.failed = before, failed
            if is_fallback:
                last = self.commands[-1].argv if len(self.commands) > count else ("",)
                gives_up = last[0] in ("exit", "return", "false") and last[1:] != ("0",)
                flow.proven = if_it_worked if gives_up else entry
                flow.settled |= if_it_worked if gives_up and last[0] != "false" else 0

    def pipeline(self, stages: list[Node], context: _Context) -> None:
        """Visit each stage of a pipeline, with the earlier ones as what feeds it."""
        entry = every = self.flow.proven
        for stage in stages[:-1]:
            start = len(self.commands)
            self.visit(stage, context._replace(redirects=(), piped=True))
            context = self.downstream(context, start)
            # `a && b 2>&1 | c` parses as `(a && b) | c`, yet only `b` is piped.
            if stage.type == "redirected_statement" and stage.children[0].type == "list":
                entry = self.flow.before_last
            every, self.flow.proven = every | self.flow.proven, entry
        for stage in stages[-1:]:
            self.visit(stage, context)
        self.flow.proven |= every if self.flow.pipes_fail else 0

    def downstream(self, context: _Context, start: int) -> _Context:
        """Return the context of whatever reads the output of the commands from `start` on."""
        feeding = [command for command in self.commands[start:] if command.piped]
        stdin = next((command.stdin for command in feeding if command.program == "cat"), "")
        return context._replace(fed_by=(*context.fed_by, *(command.argv for command in feeding)), stdin=stdin)

    def redirected(self, node: Node, context: _Context) -> None:
        """Visit a command with redirections. The grammar hangs the rest of the line under a here-document."""
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        under = [part for one in redirects if one.type == "heredoc_redirect" for part in one.named_children]
        redirects += [part for part in under if part.type == "file_redirect"]
        pipes = [part for part in under if part.type == "pipeline"]
        start = len(self.commands)
        if body := node.child_by_field_name("body"):
            inner = context._replace(redirects=(*redirects, *context.redirects), piped=context.piped or bool(pipes))
            self.visit(body, inner)
        else:
            # `> file` empties a file with no program.
            targets = (one.child_by_field_name("destination") for one in redirects if ">" in source(one)[:2])
            if writes := tuple(value_of(target, self.variables) for target in targets if target):
                self.keep(Command((":",), {}, source(node), self.cwd, writes=writes, via=context.via))
        for part in under:
            if part.type == "pipeline":
                self.flow.proven &= -1 if self.flow.pipes_fail else ~self.flow.since(start)
                self.visit(part, self.downstream(context, start))
            elif part.type != "file_redirect":
                self.visit(part, _Context(via=context.via))

    def loop(self, node: Node, context: _Context) -> None:
        """Visit the body of a `for` loop once for each of its first values."""
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = node.children_by_field_name("value")
        for value in values:
            self.visit(value, _Context(via=context.via))
        words = [word for value in values for word in words_of(value, self.variables)]
        # Nested loops multiply, so a busy line gets one pass with the variable left as written.
        for word in words[:16] if name and words and len(self.commands) < 256 else [None]:
            if name:
                self.variables.values[source(name)] = f"${source(name)}" if word is None else word
            if body:
                self.visit(body, context)

    def assignment(self, node: Node, context: _Context) -> tuple[str, str]:
        """Return the name and value of an assignment, after visiting the commands in its value."""
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if value:
            self.visit(value, _Context(piped=True, via=context.via))
        return source(name) if name else "", value_of(value, self.variables) if value else ""

    def declaration(self, node: Node, context: _Context) -> None:
        """Take in `export` and its like."""
        keyword = source(node.children[0])
        pairs = dict(
            self.assignment(part, context) for part in node.named_children if part.type == "variable_assignment"
        )
        for part in (part for part in node.named_children if part.type != "variable_assignment"):
            self.visit(part, _Context(piped=True, via=context.via))
        self.variables.values.update(pairs)
        if keyword == "export":
            self.exported.update(pairs)
            argv = (keyword, *(f"{name}={value}" for name, value in pairs.items()))
            self.keep(Command(argv, {}, source(node), self.cwd, via=context.via))

    def simple(self, node: Node, context: _Context) -> None:
        """Make a Command of a simple command's words, variables and redirections."""
        env, words, redirects = dict(self.exported), [], list(context.redirects)
        proven = self.flow.proven
        for child in node.named_children:
            if child.type == "variable_assignment":
                env.update([self.assignment(child, context)])
            elif child.type.endswith("_redirect"):
                redirects.append(child)
            else:
                words += child.named_children if child.type == "command_name" else [child]
        reads: list[str] = []
        writes: list[str] = []
        stdin, targets = context.stdin, []
        for redirect in redirects:
            parts = [part for part in redirect.named_children if part.type != "file_descriptor"]
            if redirect.type == "heredoc_redirect":
                stdin = "".join(source(part) for part in parts if part.type == "heredoc_body")
                words += redirect.children_by_field_name("argument")
            elif redirect.type == "herestring_redirect":
                stdin = "".join(value_of(part, self.variables) for part in parts)
                targets += parts
            elif parts:
                # In `rm > log -rf x`, the grammar takes the arguments for further destinations.
                words += parts[1:]
                targets.append(parts[0])
                if parts[0].type != "number":
                    is_input = source(redirect).lstrip("0123456789").startswith("<")
                    (reads if is_input else writes).append(value_of(parts[0], self.variables))
        start = len(self.commands)
        for word in (*words, *targets):
            self.visit(word, _Context(piped=True, via=context.via))
        fed_by, self.flow.proven = self.downstream(context, start).fed_by, proven
        if argv := tuple(value for word in words for value in words_of(word, self.variables)):
            self.add(
                Command(
                    argv,
                    env,
                    source(node),
                    self.cwd,
                    tuple(reads),
                    tuple(writes),
                    stdin,
                    fed_by,
                    context.piped,
                    context.via,
                )
            )

    def add(self, command: Command) -> None:
        """Keep a command, and then the commands that it runs in turn."""
        if len(command.via) > _DEEPEST or len(self.commands) >= _MOST_COMMANDS:
            raise RecursionError
        held = len(command.text) + len(command.cwd) + len(command.env) + len(command.fed_by)
        self.variables.spend(held + sum(map(len, command.argv)))
        wrapped = unwrap(command)
        script = script_of(command)
        inline = bool(script) and command.program in SHELLS and not command.fed_by
        if not inline and not (wrapped and wrapped.transparent):
            self.keep(command)
        inside = (*command.via, command.program)
        if inline and (command.reads or command.writes):
            self.keep(command._replace(argv=(":",), via=inside))
        if quoted := quoted_script(command):
            self.nested(quoted, command._replace(via=inside), command.program.lower() in WINDOWS_SHELLS)
        elif wrapped and command.program in ("ssh", "watch"):
            self.nested(" ".join(wrapped.argv), command._replace(via=inside))
        elif wrapped:
            via = command.via if wrapped.transparent else inside
            fed = command.stdin.split() if command.program == "xargs" else ()
            self.add(command._replace(argv=(*wrapped.argv, *fed), env={**command.env, **wrapped.env}, via=via))
        elif script:
            self.nested(script, command, self.in_powershell and command.program == "eval")
        elif command.program == "set":
            self.flow.set_options(command.args)
        elif command.program in ("cd", "pushd"):
            is_back = command.operands == ["-"]
            self.former, self.cwd = (
                self.cwd,
                self.former if is_back else resolve(self.cwd, next(iter(command.operands), "~")),
            )
        elif command.program == "popd":
            self.cwd = self.former
        elif inner := self.meant_by(command):
            self.add(inner._replace(via=inside))
        for argv in found_commands(command):
            self.add(command._replace(argv=argv, fed_by=(command.argv,), via=inside))

    def meant_by(self, command: Command) -> Command | None:
        """Return the command that this one stands for: `git` for `git.exe`, `rm` for a cmdlet, or what it runs."""
        if command.program.lower().endswith(_WINDOWS_PROGRAMS):
            name = command.program.rpartition("\\")[2][:-4].lower()
            return command._replace(argv=(name, *command.args)) if name else None
        if self.in_powershell:
            from hugskill.shell.cmdlets import CMDLETS, posix_for

            if command.program.lower() in CMDLETS:
                is_respelled = bool(command.via) and command.via[-1].lower() in CMDLETS
                return None if is_respelled else posix_for(command)
        return command._replace(argv=argv) if (argv := run_by(command)) else None

    def nested(self, script: str, parent: Command, in_powershell: bool = False) -> None:
        """Visit a script that a command runs, in a scope of its own."""
        saved = self.cwd, self.exported, self.variables.values, self.in_powershell
        options = self.flow.stops_at_errors, self.flow.pipes_fail, self.flow.settled
        self.flow.set_options(parent.args if parent.program in SHELLS else ())
        self.in_powershell = in_powershell
        self.variables.spend(len(script) + len(self.variables.values))
        self.exported, self.variables.values = dict(parent.env), {**self.variables.values, **parent.env}
        self.script(script, _Context(piped=parent.piped, via=parent.via))
        self.cwd, self.exported, self.variables.values, self.in_powershell = saved
        self.flow.stops_at_errors, self.flow.pipes_fail, self.flow.settled = options
