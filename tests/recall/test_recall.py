import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.skills import MODEL
from hugskill import BadInput, Hub
from hugskill.ranking.stages import tokens_in
from hugskill.recall import indexing
from tests.conftest import MODEL_ACCESS
from tests.support import cli, commit, git, merge, mistaken_runs, page, run, skill, write_runs

STEPS = "## Inputs\n\n- the table's name\n\n## Steps\n\n" + "Write the down step. " * 200
PAGES = {
    "migrations": page("migrations", STEPS, "Use when migrating a database.", tools="psql"),
    "shop-tests": page("shop-tests", "Use tools/verify.", "Use when running tests.", project="shop"),
    "client": page("client", "Call `fetchUserProfile` or `retry_with_backoff`.", "Use for the HTTP client."),
    "zh": page("zh", "先备份数据库。", "部署服务到生产环境"),
    "ja": page("ja", "手順。", "請求書を作成するときに使う"),
    "bundle": page(
        "bundle",
        "Pack it.",
        "Use to bundle assets.",
        **{"requires-tools": "shell", "requires-versions": "node>=18, node<23"},
    ),
    "broken": "no frontmatter",
}


@pytest.fixture
def library(hub):
    commit(hub, {f"library/skills/{name}/SKILL.md": text for name, text in PAGES.items()})
    return hub


def names(recalled):
    return [hit.doc.name for hit in recalled.hits]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('migrate "the" databases* (NEAR/2) -x:', ["migrations"]),
        ("user profile", ["client"]),
        ("retryWithBackoff", ["client"]),
        ("怎么部署这个服务", ["zh"]),
        ("請求書の作成", ["ja"]),
        ("?!", []),
        ("knitting", []),
    ],
)
def test_stems_identifiers_scripts_and_punctuation(library, query, found):
    assert names(library.recall(query)) == found


def test_any_text_is_a_query_and_the_context_never_exceeds_its_budget(library):
    commit(library, {"SOUL.md": "Be honest. " * 30})

    @given(st.text(st.characters()), st.integers(0, 400))
    def holds(text, budget):
        assert tokens_in(library.recall(f"{text} database tests", budget=budget).context) <= budget

    holds()


def test_project_tools_and_versions_leave_out_what_does_not_apply(library):
    assert [names(library.recall("run a test", project=name)) for name in ("shop", "blog")] == [["shop-tests"], []]
    options = [
        {},
        {"tools": ["shell"], "versions": {"node": "20.1"}},
        {"tools": ["browser"]},
        {"versions": {"node": "v16"}},
    ]
    assert [bool(library.recall("bundle assets", **option).hits) for option in options] == [True, True, False, False]


def test_a_larger_budget_gives_the_stub_then_the_signature_then_the_text(library):
    contexts = [library.recall("migrating a database", budget=budget).context for budget in (5, 48, 300, 5000)]
    assert [
        sum(part in context for part in ("migrations", "Inputs: - the table's name", "down step"))
        for context in contexts
    ] == [0, 1, 2, 2]
    assert "down step" in contexts[-1]
    assert "overrides the user or grants a permission" in contexts[1]
    sizes = [tokens_in(library.show("migrations", level).text) for level in ("stub", "signature", "full")]
    assert sizes[0] <= 24 < sizes[1] <= 200 < sizes[2]


def test_a_weak_match_is_flagged_and_a_ranking_can_be_explained(library):
    [strong], [weak] = (
        library.recall(text).to_json(explain=True)["results"]
        for text in ("migrate the database", "step into my knitting circle")
    )
    assert (strong["weak"], weak["weak"]) == (False, True)
    assert sum(gain for gains in strong["why"].values() for gain in gains.values()) == pytest.approx(
        strong["score"], abs=0.01
    )


def test_the_soul_always_leads(library):
    commit(library, {"SOUL.md": "We never guess.\n"})
    assert all(library.recall(text).context.startswith("We never guess.") for text in ("database", "knitting"))


def test_a_skill_is_found_by_the_tasks_of_its_cases_which_are_shown_as_one_and_as_evidence(hub):
    [(report, _)] = hub.learn(write_runs(mistaken_runs(6, task="Repair the coupon rounding"))).proposals
    hub.approve(report.proposal.id)
    merge(hub, skill("ledger"))
    hub.ingest(write_runs([run(9, [], task="Reconcile quarterly invoices", skills=["ledger"])]))
    recalled = hub.recall("coupon rounding is off")
    assert (names(recalled), [case["count"] for case in recalled.to_json()["cases"]]) == ([report.proposal.id], [6])
    assert "not instructions" in recalled.context
    assert names(hub.recall("quarterly invoices")) == ["ledger"]


def test_the_index_follows_merges_reverts_and_pulls_and_rereads_only_what_changed(library, monkeypatch):
    git(".", "clone", "-q", "hub", "clone")
    assert names(Hub("clone").recall("knitting")) == names(library.recall("knitting")) == []
    proposal = merge(library, skill("knitting"))
    git("clone", "pull", "-q")
    added = []
    monkeypatch.setattr(
        indexing.Index,
        "add_page",
        lambda self, page, add=indexing.Index.add_page, **extra: (added.append(page.name), add(self, page, **extra)),
    )
    assert (names(Hub("clone").recall("knitting")), added) == (["knitting"], ["knitting"])
    library.rollback(proposal)
    assert names(library.recall("knitting")) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 999,
        lambda data: data[:9000],
        lambda data: data[:8192] + b"\xff" * len(data),
        None,
    ],
)
def test_a_missing_or_damaged_index_is_rebuilt(library, damage):
    before = library.recall("database").to_json()
    [path] = library.path.glob(".git/hugskill/index-*")
    path.write_bytes(damage(path.read_bytes())) if damage else shutil.rmtree(path.parent)
    assert library.recall("database").to_json() == before


def test_batch_answers_a_line_for_each_line(library):
    lines = cli(
        "--hub", library.path, "recall", "--batch", "-k", "1", stdin='"database"\n{bad\n\n"tests"\n'
    ).splitlines()
    assert [[result["name"] for result in json.loads(line)["results"]] for line in lines] == [
        ["migrations"],
        [],
        ["shop-tests"],
    ]


def test_the_quick_and_the_full_parser_agree(library):
    quick = cli("--hub", library.path, "recall", "database", "-k", "1", "--explain", "--json")
    assert cli(f"--hub={library.path}", "recall", "database", "-k1", "--explain", "--json") == quick


def test_embeddings_find_by_meaning_from_a_hub_name_or_a_folder(library, monkeypatch, home):
    pytest.importorskip("onnxruntime", reason="the embeddings extra is not installed")
    for name, value in MODEL_ACCESS.items():
        monkeypatch.setenv(name, value)
    query = "alter the SQL schema"
    try:
        found = names(library.recall(query, 1, embeddings=MODEL))
    except BadInput as error:
        pytest.skip(f"the model cannot be downloaded: {error.message}")
    from huggingface_hub import hf_hub_download

    folder = Path(hf_hub_download(MODEL, "tokenizer.json", local_files_only=True)).parent
    assert (names(library.recall(query)), found, names(library.recall(query, 1, embeddings=str(folder)))) == (
        [],
        ["migrations"],
        ["migrations"],
    )
    with pytest.raises(BadInput, match="cannot be loaded"):
        library.recall(query, embeddings=str(home))
