"""Scripted mistakes of each kind that the pitfall miner should find, and noise that it should pass over."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Call = dict[str, Any]
WORDS = (
    "billing",
    "cart",
    "search",
    "users",
    "orders",
    "mailer",
    "reports",
    "stock",
    "audit",
    "ledger",
    "tax",
    "media",
)


def shell(command: str, result: str = "ok", ok: bool = True, **more: Any) -> Call:
    return {"tool": "shell", "args": {"command": command}, "result": result, "ok": ok, **more}


def fails(command: str, error: str) -> Call:
    return shell(command, error, ok=False)


def tool(name: str, error: str | None = None, /, **args: Any) -> Call:
    return {"tool": name, "args": args, "result": {"error": error} if error else {"done": True}, "ok": not error}


class Plant(NamedTuple):
    calls: Callable[[str, int], list[Call]]
    """From a word and a number that differ from Run to Run."""
    advice: str = ""
    """What the Skill must say."""
    clean: Callable[[str, int], list[Call]] = lambda word, n: []
    """What Runs without the mistake do. No guard may flag it."""
    guarded: bool = True


MISTAKES = {
    "another command": Plant(
        lambda word, n: [
            fails(f"jest spec/{word}.js", "sh: 1: jest: not found"),
            shell(f"./tools/verify spec/{word}.js"),
        ],
        "tools/verify",
    ),
    "another command, with no operand in common": Plant(
        lambda word, n: [fails("make test", "make: *** No rule to make target 'test'.  Stop."), shell("just check")],
        "just check",
        lambda word, n: [shell("make docs")],
    ),
    "another program": Plant(
        lambda word, n: [fails(f"ruby lib/{word}.rb", "zsh: command not found: ruby"), shell(f"jruby lib/{word}.rb")],
        "`jruby`",
    ),
    "another subcommand": Plant(
        lambda word, n: [fails("yarn run unit", 'error Command "unit" not found.'), shell("yarn run test:unit")],
        "yarn run test:unit",
        lambda word, n: [shell("yarn run build")],
    ),
    "a command after one that works": Plant(
        lambda word, n: [
            fails("npm run build && npm run e2e", "Error: cannot open display"),
            shell("npm run build && xvfb-run npm run e2e"),
        ],
        "xvfb-run npm run e2e",
    ),
    "a record that is elsewhere": Plant(
        lambda word, n: [
            fails(f"kubectl logs deploy/{word}", f'Error from server: "{word}" not found'),
            shell(f"kubectl logs -n shop deploy/{word}"),
        ],
        "-n shop",
    ),
    "an error that names what the fix spells out": Plant(
        lambda word, n: [
            fails("hg push", f"abort: the branch {word} must be named"),
            shell(f"hg push --branch {word}"),
        ],
        "--branch",
    ),
    "a runner": Plant(
        lambda word, n: [
            fails(f"rspec spec/{word}_spec.rb", "cannot load such file -- rails (LoadError)"),
            shell(f"bundle exec rspec spec/{word}_spec.rb"),
        ],
        "bundle exec rspec",
    ),
    "a failure behind a pipe": Plant(
        lambda word, n: [
            shell(f"tox -e {word} 2>&1 | tail -20", "bash: tox: command not found"),
            shell(f"nox -e {word} 2>&1 | tail -20"),
        ],
        "`nox`",
    ),
    "a flag": Plant(
        lambda word, n: [
            fails(f"cargo build -p {word}", f"error: failed to get `dep{n}`: network is unreachable"),
            shell(f"cargo build --offline -p {word}"),
        ],
        "--offline",
        lambda word, n: [shell("cargo fmt"), shell("cargo build --offline")],
    ),
    "a flag before a plain word": Plant(
        lambda word, n: [fails(f"bake {word}", "Error: the cache is read-only"), shell(f"bake --no-cache {word}")],
        "--no-cache",
    ),
    "a path for a plain word": Plant(
        lambda word, n: [fails(f"./suite t/{word}", f"Error: bad label t/{word}"), shell(f"./suite {word}")], "`t/`"
    ),
    "a renamed flag": Plant(
        lambda word, n: [
            fails(f"linter --fix src/{word}", "Error: unknown option --fix"),
            shell(f"linter --write src/{word}"),
        ],
        "`--write` in place of `--fix`",
        lambda word, n: [shell(f"linter src/{word}")],
    ),
    "a variable": Plant(
        lambda word, n: [
            fails(f"./gradlew :{word}:jar", "ERROR: JAVA_HOME is not set"),
            shell(f"JAVA_HOME=/opt/jdk ./gradlew :{word}:jar"),
        ],
        "JAVA_HOME=/opt/jdk",
    ),
    "an exported variable": Plant(
        lambda word, n: [
            fails(f"seed --rows {n}", "fatal: DB_URL is required"),
            shell("export DB_URL=sqlite:dev.db"),
            shell(f"seed --rows {n}"),
        ],
        "DB_URL=sqlite:dev.db",
    ),
    "an option's value": Plant(
        lambda word, n: [
            fails(f"ship --env prod {word}", "Error: unknown environment 'prod'"),
            shell(f"ship --env production {word}"),
        ],
        "--env production",
        lambda word, n: [shell(f"ship --env staging {word}")],
    ),
    "an operand's form": Plant(
        lambda word, n: [
            fails(f"./suite tests/{word}.t", f"Error: bad label tests/{word}.t"),
            shell(f"./suite {word}.all"),
        ],
        "tests/",
        lambda word, n: [shell(f"./suite {word}.all")],
    ),
    "a set-up step": Plant(
        lambda word, n: [
            fails(f"go vet ./{word}", "missing generated package gen/api"),
            shell("make generate"),
            shell(f"go vet ./{word}"),
            shell("go vet ./cmd"),
        ],
        "make generate",
        lambda word, n: [shell("make generate"), shell(f"go vet ./{word}")],
    ),
    "a set-up step on the same line": Plant(
        lambda word, n: [
            fails(f"mkdocs build -d {word}", "bash: mkdocs: command not found"),
            shell(f"source env/bin/activate && mkdocs build -d {word}"),
        ],
        "source env/bin/activate",
    ),
    "another folder": Plant(
        lambda word, n: [
            fails("pnpm lint", "ERR_PNPM_NO_PKG_MANIFEST  No package.json found"),
            shell("cd web && pnpm lint"),
        ],
        "cd web",
    ),
    "only the first use": Plant(
        lambda word, n: [
            fails(f"dbtool apply {word}.sql", "Error: no schema table"),
            shell(f"dbtool apply --init {word}.sql"),
            shell("dbtool apply next.sql"),
            shell(f"dbtool apply v{n}.sql"),
        ],
        "--init",
    ),
    "no sign beforehand": Plant(
        lambda word, n: [
            fails("serve start", f"Error: address :{3000 + n} already in use"),
            shell("serve stop --all"),
            shell("serve start"),
        ],
        "serve stop --all",
        lambda word, n: [shell("serve start")],
        guarded=False,
    ),
    "a tool: a missing argument": Plant(
        lambda word, n: [
            tool("create_ticket", "team is required", title=word),
            tool("create_ticket", title=word, team=f"{word}-team"),
        ],
        "`team`",
    ),
    "a tool: a value": Plant(
        lambda word, n: [
            tool("export", "unsupported format xlsx", table=word, format="xlsx"),
            tool("export", table=word, format="csv"),
        ],
        "`format` set to `csv`",
        lambda word, n: [tool("export", table=word, format="json")],
    ),
    "a tool: a value's form": Plant(
        lambda word, n: [
            tool("book", f"invalid date {n % 28 + 1}/03/2026", day=f"{n % 28 + 1}/03/2026"),
            tool("book", day=f"2026-03-{n % 28 + 1:02}"),
        ],
        "`day`",
        lambda word, n: [tool("book", day="2026-04-01")],
    ),
    "a tool: a limit": Plant(
        lambda word, n: [
            tool("list_rows", "page size must be at most 100", query={"size": 200 + n}),
            tool("list_rows", query={"size": 100}),
        ],
        "100",
        lambda word, n: [tool("list_rows", query={"size": 20})],
    ),
    "a tool: another tool": Plant(
        lambda word, n: [tool("find_v1", "find_v1 was retired", text=word), tool("find_v2", text=word)], "find_v2"
    ),
    "a tool: a set-up call": Plant(
        lambda word, n: [
            tool("run_query", "not connected", sql=word),
            tool("connect"),
            tool("run_query", sql=word),
            tool("run_query", sql="more"),
        ],
        "`connect`",
    ),
    "a tool: a set-up call for the same record": Plant(
        lambda word, n: [
            tool("lock", doc="other"),
            tool("save", f"doc {word} is not locked", doc=word),
            tool("lock", doc=word),
            tool("save", doc=word),
        ],
        "for the same `doc`",
    ),
}

_EDIT = {"tool": "Edit", "args": {"file_path": "src/app.c"}, "result": "ok"}
NOISE = {
    "a failing test": Plant(
        lambda word, n: [fails("ctest", "FAILED test_total\n1 failed, 9 passed"), _EDIT, shell("ctest")]
    ),
    "a failing test, then a narrower run": Plant(
        lambda word, n: [fails("mix test", "10 tests, 1 failure"), shell(f"mix test --only {word}")]
    ),
    "code that does not build": Plant(
        lambda word, n: [
            fails("zig build", "error: expected ';'"),
            shell("sed -i s/a/b/ main.zig"),
            shell("zig fmt ."),
            shell("zig build"),
        ]
    ),
    "an empty search": Plant(lambda word, n: [fails(f"grep -rn {word} src", ""), shell(f"grep -rni {word} .")]),
    "a tool that finds nothing": Plant(
        lambda word, n: [tool("lookup", "No results found", q=word), tool("lookup", q=word, fuzzy=True)]
    ),
    "a fault that clears": Plant(
        lambda word, n: [
            fails("helm repo update", "Error: could not reach the index"),
            shell("sleep 5"),
            shell("helm repo update"),
        ]
    ),
    "a flaky test, with chores between": Plant(
        lambda word, n: [
            fails("yarn e2e", "Error: element is missing"),
            shell("yarn lint"),
            shell("git commit -m wip"),
            shell("yarn e2e"),
        ]
    ),
    "a tool that the agent gives up on": Plant(
        lambda word, n: [fails("psql -l", "psql: command not found"), shell("yarn test")]
    ),
    "a dry run": Plant(lambda word, n: [fails("gem push", "Error: access denied"), shell("gem push --dry-run")]),
    "a record that does not exist": Plant(
        lambda word, n: [
            tool("get_user", "User not found", mail=f"{word}@a.com"),
            tool("get_user", mail=f"{word}.x@b.org"),
        ]
    ),
    "an outage": Plant(
        lambda word, n: [tool("quote", "HTTP 503 Service Unavailable", sku=word), tool("ping"), tool("quote", sku=word)]
    ),
    "a blocked call": Plant(
        lambda word, n: [shell("bower install", "denied", False, blocked="user"), shell("pnpm install")]
    ),
    "the host's protocol": Plant(
        lambda word, n: [
            {**_EDIT, "result": "File has not been read yet.", "ok": False},
            {"tool": "Read", "args": _EDIT["args"]},
            _EDIT,
        ]
    ),
}

_STRAYS = (shell("ls"), shell("git status"), shell("cat README.md"), shell("git add -A"), _EDIT)


def planted_runs(plant: Plant, seed: int, hosts: Sequence[list[Call]] = (), count: int = 12) -> list[dict[str, Any]]:
    """Runs of which two in three have the mistake. It goes into `hosts`, or else among stray calls."""
    chance = random.Random(seed)
    runs = []
    for number, word in enumerate(chance.sample(WORDS, count)):
        calls = (plant.clean if number % 3 == 1 else plant.calls)(word, chance.randrange(1, 500))
        calls[1:1] = chance.sample(_STRAYS[:3], chance.randrange(3)) if number % 3 != 1 else []
        around = hosts[number] if hosts else chance.choices(_STRAYS, k=4)
        at = chance.randrange(len(around))
        runs.append(
            {
                "id": f"r{number}",
                "project": "app",
                "time": f"2026-03-{number + 1:02}T10:00:00Z",
                "task": f"Work on {word}",
                "calls": [*around[:at], *calls, *around[at:]],
            }
        )
    return runs
