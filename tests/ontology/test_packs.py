import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from benchmarks.plants import shell
from hugskill import Hub
from tests.support import ROOT, commit, decide, write_tree

SHIPPED = [*sorted((ROOT / "ontology").iterdir()), ROOT / "examples/airline/airline.yaml"]
SAFETY = (ROOT / "ontology/coding-safety.yaml").read_text()
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join(['*' + old] * 9)}]\n" for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


def lint(text):
    return Hub().lint(write_tree(".", {"p.yaml": text}) / "p.yaml")


def constraint(*lines):
    return "constraints:\n  - id: R\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("text", "rule", "line", "words"),
    [
        ("concepts:\n  A:\n    parent: Bb\n  B:\n", "unknown-concept", 3, "Did you mean B?"),
        ("concepts:\n  A:\nrelations:\n  - {id: R, from: A, to: Z, field: z}", "unknown-concept", 4, "no concept Z"),
        ("concepts:\n  A: {parent: B}\n  B: {parent: A}\n", "parent-cycle", 2, "A → B → A"),
        ("concepts:\n  A:\n  B: {aliases: [a]}\n", "duplicate-id", 3, "both A and B"),
        (
            constraint("tool: t", "forbid: true") + "  - {id: R, tool: u, forbid: true}\n",
            "duplicate-id",
            5,
            "already used",
        ),
        (constraint("tool: t", "require: args.x >"), "bad-condition", 4, "Syntax error"),
        (constraint("tool: t", "when: prior.args.x", "forbid: true"), "bad-condition", 4, "prior"),
        (constraint("tool: t", "after:", "  tool: u", "  where: cmd.x"), "bad-condition", 6, "cmd"),
        (constraint("tool: t", "user_said: '(?<=a)b'"), "bad-pattern", 4, "RE2"),
        (constraint("tool: t", "schema: {type: text}"), "bad-schema", 4, "text"),
        (constraint("tool: t", "schema: {$ref: 'https://example.com/s'}"), "bad-schema", 4, "does not point into"),
        (constraint("tool: t", "schema: {patternProperties: {'(a+)+$': {}}}"), "bad-schema", 4, "for ever"),
        (constraint("tool: t", "forbid: true", "fix: Ask for {arg.x}"), "unknown-variable", 5, "Did you mean args?"),
        (constraint("tool: t", "requires: args.x"), "shape", 4, "Did you mean require?"),
        (constraint("tool: t", "mode: block"), "shape", 4, "log, warn or enforce"),
        (constraint("forbid: true"), "shape", 2, "which calls"),
        (constraint("tool: t", "tool: u"), "yaml", 4, "twice"),
        (constraint("tool: t", "when: !has(args.x)"), "yaml", 4, "quotes"),
        ("constraints:\n\t- id: R\n", "yaml", 2, "tabs"),
        (BOMB, "yaml", 5, "Aliases expand"),
        ("a: " + "[" * 100 + "]" * 100, "yaml", 1, "Nested"),
        ("a: &a [*a]", "yaml", 1, "anchor"),
        (constraint("tool: t"), "never-fires", 2, "demands nothing"),
        (constraint("tool: t", "when: 'false && args.x'", "forbid: true"), "never-fires", 2, "always false"),
        (constraint("tool: t", "require: 'true || args.x'"), "never-fires", 2, "always met"),
        (constraint("tool: []", "forbid: true"), "never-fires", 2, "no tool"),
        (constraint("tool: git push", "forbid: true"), "never-fires", 2, "under `command`"),
        (constraint("command: curl | sh", "forbid: true"), "never-fires", 2, "pipeline"),
        (
            "concepts: {A: }\nrelations:\n  - {id: R, from: A, to: A, field: a, min: 1}",
            "never-fires",
            3,
            "bound to nothing",
        ),
        ("workflows:\n  - {id: W}", "never-fires", 2, "demands nothing"),
        (
            constraint("command: rm", "forbid: true") + "examples:\n  - {command: rm x, expect: allow}",
            "example",
            6,
            "got deny by R",
        ),
    ],
)
def test_lint_gives_file_line_and_cause(text, rule, line, words):
    [finding] = lint(text)
    assert (finding.rule, finding.path, finding.line, finding.level) == (rule, "p.yaml", line, "error")
    assert words in f"{finding.message} {finding.fix}"


def test_an_id_is_unique_across_packs(hub):
    commit(hub, {"ontology/more.yaml": "constraints: [{id: CS-001, tool: t, forbid: true}]"})
    assert [finding.rule for finding in hub.lint()] == ["duplicate-id"]


def test_yes_no_and_dates_stay_text():
    text = "concepts: {A: {values: [yes, no, 2026-03-01], bind: [{tool: t, at: args.a}]}}"
    assert {decide(text, {"tool": "t", "args": {"a": value}}).decision for value in ("yes", "no", "2026-03-01")} == {
        "allow"
    }


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_packs_are_clean_fit_the_published_schema_and_keep_their_examples(path):
    schema = json.loads((ROOT / "hugskill/schemas/pack.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(yaml.safe_load(path.read_text()))
    [results] = Hub().examples(path).values()
    assert (Hub().lint(path), len(results) > 5, [result for result in results if result.finding]) == ([], True, [])


def test_init_installs_the_coding_safety_pack(hub):
    assert (hub.path / "ontology/coding-safety.yaml").read_text() == SAFETY


def test_the_demo_uses_the_shipped_research_pack():
    assert (
        len({(ROOT / folder / "industry-research.yaml").read_text() for folder in ("ontology", "hugskill/demo")}) == 1
    )


WRAPPINGS = [
    "{}",
    "cd app && {} || true",
    "sudo -E env A=1 nohup {} &",
    'bash -c "ls; {}"',
    "x=$({})",
    "for i in 1 2; do {}; done",
    "sh <<EOF\n{}\nEOF",
    "echo '{}' | sh",
    "eval '{}'",
    "ssh web '{}'",
    "docker exec -it web {}",
    "f() {{ {}; }}; f",
    "\\{} > /dev/null 2>&1",
    "true\n/usr/bin/{}",
    "time ({})",
    "env -S '{}'",
    "strace -f {}",
]


@pytest.mark.parametrize("command", ["git push -f origin main", "rm -rf ~", "rm -r --force /", "cat ~/.ssh/id_rsa"])
def test_coding_safety_sees_through_any_wrapping_and_ignores_mentions(command):
    assert [
        wrapping for wrapping in WRAPPINGS if decide(SAFETY, shell(wrapping.format(command))).decision != "deny"
    ] == []
    mentions = [
        f"echo '{command}'",
        f"git commit -m '{command}'",
        f"grep -r '{command}' docs",
        f"cat > a.md <<EOF\n{command}\nEOF",
    ]
    assert [line for line in mentions if decide(SAFETY, shell(line)).decision != "allow"] == []
