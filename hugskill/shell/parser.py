"""Walk a command line's syntax tree and list the commands that it runs, in order."""

import re
from functools import cache
from importlib.machinery import PathFinder
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from hugskill.shell.command import Command, resolve
from hugskill.shell.heredocs import with_plain_delimiters
from hugskill.shell.words import Variables, source, value_of, words_of
from hugskill.shell.wrappers import SHELLS, found_commands, script_of, unwrap

_DEEPEST = 32
_MOST_COMMANDS, _MOST_STAGES = 10_000, 2000
_ALLOWANCE, _GROWTH = 1_000_000, 50
"""The characters that a line may expand to: so many, and so many more for each of its own."""
_SHORT, _PIECE, _REREAD = 4096, 256, 32_000_000
"""In bytes: a line that needs no rehearsal, a piece of a longer one, and how much may be read again."""
_NODE = 10
"""What a visit to a node counts as."""
_LEAVES = frozenset({"word", "raw_string", "number", "comment", "heredoc_content", "string_content"})


def commands_in(line: str) -> tuple[Command, ...]:
    """Return the commands of a line. Callers use `shell.parse`, which also caches them."""
    walk = _Walk(_ALLOWANCE + _GROWTH * len(line))
    walk.script(line, _Context())
    return tuple(walk.commands)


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

    def script(self, text: str, context: _Context) -> None:
        """Parse shell source, and visit all of it."""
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
                self.commands.append(Command(("cat",), {}, source(node), self.cwd, reads, piped=True, via=context.via))
            case "subshell" | "command_substitution" | "process_substitution":
                cwd = self.cwd
                self.children(node, context)
                self.cwd = cwd
            case kind if kind not in _LEAVES:
                self.children(node, context)

    def children(self, node: Node, context: _Context) -> None:
        for child in node.named_children:
            self.visit(child, context)

    def chain(self, node: Node, context: _Context) -> None:
        """Visit a list of commands. `a && b > f` parses as `(a && b) > f`, yet the redirect belongs to `b` alone."""
        later: list[Node] = []
        while node.type == "list":
            node, *rest = node.named_children
            later += reversed(rest)
        for part in [node, *reversed(later[1:])]:
            self.visit(part, _Context(via=context.via))
        for part in later[:1]:
            self.visit(part, context)

    def pipeline(self, stages: list[Node], context: _Context) -> None:
        """Visit each stage of a pipeline, with the earlier ones as what feeds it."""
        for stage in stages[:-1]:
            start = len(self.commands)
            self.visit(stage, context._replace(redirects=(), piped=True))
            context = self.downstream(context, start)
        for stage in stages[-1:]:
            self.visit(stage, context)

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
        for part in under:
            if part.type == "pipeline":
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
        self.variables.values.update(pairs)
        if keyword == "export":
            self.exported.update(pairs)
            argv = (keyword, *(f"{name}={value}" for name, value in pairs.items()))
            self.commands.append(Command(argv, {}, source(node), self.cwd, via=context.via))

    def simple(self, node: Node, context: _Context) -> None:
        """Make a Command of a simple command's words, variables and redirections."""
        env, words, redirects = dict(self.exported), [], list(context.redirects)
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
        fed_by = self.downstream(context, start).fed_by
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
            self.commands.append(command)
        inside = (*command.via, command.program)
        if wrapped and command.program in ("ssh", "watch"):
            self.nested(" ".join(wrapped.argv), command._replace(via=inside))
        elif wrapped:
            via = command.via if wrapped.transparent else inside
            fed = command.stdin.split() if command.program == "xargs" else ()
            self.add(command._replace(argv=(*wrapped.argv, *fed), env={**command.env, **wrapped.env}, via=via))
        elif script:
            self.nested(script, command)
        elif command.program in ("cd", "pushd"):
            is_back = command.operands == ["-"]
            self.former, self.cwd = (
                self.cwd,
                self.former if is_back else resolve(self.cwd, next(iter(command.operands), "~")),
            )
        elif command.program == "popd":
            self.cwd = self.former
        for argv in found_commands(command):
            self.add(command._replace(argv=argv, fed_by=(command.argv,), via=inside))

    def nested(self, script: str, parent: Command) -> None:
        """Visit a script that a command runs, in a scope of its own."""
        saved = self.cwd, self.exported, self.variables.values
        self.variables.spend(len(script) + len(self.variables.values))
        self.exported, self.variables.values = dict(parent.env), {**self.variables.values, **parent.env}
        self.script(script, _Context(piped=parent.piped, via=parent.via))
        self.cwd, self.exported, self.variables.values = saved
