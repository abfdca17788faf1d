import json

import pytest

from benchmarks.disclosures import WORKED_ON, WRITTEN_LATER, missed, run_with, said, shell, then, tool, values
from hugskill.transcripts.readers.native import run_from_json, run_to_json
from hugskill.transcripts.redaction import Redactor
from tests.support import Session, all_objects, mistake, run, write_runs

SECRET = values()["random"]
SAMPLES = WORKED_ON | WRITTEN_LATER
COMMIT = "3f2a9c1d4e5b6a7980f1e2d3c4b5a69788796a5b"


def redacted(sample):
    return Redactor().run(run_from_json({"task": "Mend the shop", **sample}))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_secret_is_known_by_where_it_came_from(name):
    assert [miss for seed in range(3) for miss in missed({name: SAMPLES[name]}, seed)] == []


def test_a_value_that_nothing_marks_stays():
    assert len(list(missed({"unmarked": shell("bin/show", "§")}))) == len(values())


@pytest.mark.parametrize(
    "sample",
    [
        shell("printenv NODE_ENV", "production"),
        shell("printenv DB_PASSWORD || echo unset", "unset"),
        shell('echo "${API_KEY:+set}"', "set"),
        shell("printenv DB_PASSWORD_FILE", "/run/secrets/db"),
        shell("echo $PWD", "/srv/shop"),
        shell("echo $TOKEN | wc -c", "1041"),
        shell("gh auth token", "no oauth token found for github.com"),
        shell("TOKEN=$(gh auth token) && git rev-parse HEAD", COMMIT),
        shell("kubectl get secrets", "NAME      TYPE     DATA   AGE\nshop-db   Opaque   2      41d"),
        shell("kubectl get secrets -o name", "secret/shop-db"),
        shell("kubectl get secret db -o jsonpath='{.data.username}' | base64 -d", "shopkeeper"),
        shell("vault kv list secret/shop", "Keys\n----\ndb2\nmailer"),
        shell("terraform output -raw bucket", "shop-assets-2026"),
        shell("cat src/token.py", "EOF\nNAME"),
        shell("grep -rl password src", "src/login2.py"),
        shell("git commit -m 'Set the token' && git rev-parse HEAD", COMMIT),
        shell("gh pr create --title token --body 'Reads the token once'", "https://github.com/a/b/pull/7"),
        shell("env", "TOKEN_URL=https://id.example.com/t\nPASSWORD_MIN_LENGTH=12\nSECRET_NAME=shop-db-2026"),
        shell("cat app.py", "token_count = 1200\npassword_field = 'pw2field'\nkey_name = 'a1b2c3d4e5f6g7h8'"),
        tool("browser_type", {"element": "Search box", "text": "password reset"}),
        then(
            tool("browser_snapshot", {}, "Email [ref=e1]\nPassword [ref=e12]"),
            tool("fill", {"ref": "e1", "value": "sam22"}),
        ),
        tool("list_secrets", {}, "shop-db"),
        tool("get_user", {"name": "sam"}, {"value": "Qm7Zt4Lk9Xw2Vb8N"}),
        said("It prints:\n--- PASS: TestE2E_Checkout (0.1s)"),
        shell("cat steps.yaml", 'review_pass: "skipped"\nlintPass: "completed"'),
        said("The password is wrong, and the token is expired."),
        said(f"The token was added in {COMMIT}. The key is user_id."),
    ],
    ids=lambda sample: json.dumps(sample)[38:110],
)
def test_what_only_speaks_of_a_secret_stays(sample):
    assert "[redacted" not in json.dumps(run_to_json(redacted(sample)))


@pytest.mark.parametrize("password", ["sunshine", "correct horse battery", "4711"])
def test_a_password_that_was_asked_for_goes_even_if_it_reads_as_words(password):
    assert redacted(shell("printenv DB_PASSWORD", password)).calls[0].result == "[redacted-credential]"


def test_a_store_keeps_what_says_which_secret_it_is():
    kept = Redactor().run(run_with(WORKED_ON["a Kubernetes secret"], SECRET)).calls[0].result
    assert kept.endswith(
        "db: [redacted-credential]\nkind: Secret\nmetadata:\n  name: shop-db\n  namespace: shop\ntype: Opaque"
    )


def test_a_secret_goes_from_the_calls_before_the_one_that_shows_it():
    calls = redacted(then(shell(f"bin/connect {SECRET}"), shell("printenv DB_PW", SECRET))).calls
    assert calls[0].command == "bin/connect [redacted-credential]"


@pytest.mark.parametrize("spelling", ["Otter%2F42%22x", 'Otter/42\\"x'])
def test_a_secret_goes_as_a_url_or_json_spells_it(spelling):
    calls = redacted(then(shell("printenv DB_PW", 'Otter/42"x'), shell("bin/show", f"got {spelling}"))).calls
    assert calls[1].result == "got [redacted-credential]"


def test_a_short_secret_is_not_taken_out_of_a_longer_word():
    calls = redacted(then(shell("printenv DB_PW", "orchid"), shell("ls", "orchids orchid"))).calls
    assert calls[1].result == "orchids [redacted-credential]"


def test_a_password_that_is_the_projects_name_leaves_the_project():
    assert redacted({**shell("printenv DB_PW", "orchid"), "project": "orchid"}).project == "orchid"


def test_each_of_many_secrets_is_known_again():
    secrets = [values(seed)["random"] for seed in range(200)]
    listing = tool("users", {}, [{"password": secret} for secret in secrets])
    assert set(redacted(then(listing, shell("bin/show", " ".join(secrets)))).calls[1].result.split()) == {
        "[redacted-credential]"
    }


def test_each_mark_is_counted_once(hub):
    sample = then(shell(f"export API_KEY={SECRET}"), shell(f"API_KEY={SECRET} bin/connect {SECRET}"))
    assert hub.ingest(write_runs([run(1, sample["calls"])])).redactions == 3


def test_no_secret_reaches_a_passing_branch(hub):
    secrets = [values(seed)["random"] for seed in range(len(WORKED_ON))]
    runs = [run_to_json(run_with(*pair)) for pair in zip(WORKED_ON.values(), secrets, strict=True)]
    runs = [{**run(at, []), **one, "calls": [*one["calls"], *mistake(at)]} for at, one in enumerate(runs)]
    assert "pass" in [report.verdict for report, _ in hub.learn(write_runs(runs)).proposals]
    stored = all_objects(hub).decode(errors="replace")
    assert [secret for secret in secrets if secret in stored] == []


def test_a_secret_goes_from_the_other_runs_of_its_session(hub):
    calls = [shell("printenv DB_PW", SECRET)["calls"], shell(f"bin/connect {SECRET}")["calls"]]
    hub.ingest(write_runs([run(at, some, session="s1") for at, some in enumerate(calls)]))
    assert SECRET.encode() not in all_objects(hub)


def test_a_secret_goes_from_a_sub_agents_own_file(hub):
    parent = Session().user("Mend the shop").bash("printenv DB_PW", SECRET)
    helper, own = Session(), {"isSidechain": True, "agentId": "a1"}
    helper.user(f"Connect with {SECRET} and look", **own).bash(f"bin/connect {SECRET}", **own)
    assert hub.ingest([helper.save("s1/subagents/agent-a1.jsonl"), parent.save("s1.jsonl")]).added == 2
    assert SECRET.encode() not in all_objects(hub)


def test_a_secret_of_the_system_prompt_goes_from_the_calls(hub):
    calls = shell(f"bin/connect {SECRET}")["calls"]
    hub.ingest(write_runs([run(1, calls, system_prompt=f"Your API key is {SECRET}.")]))
    assert SECRET.encode() not in all_objects(hub)


def test_a_session_of_ones_own_agent_is_redacted_alike(hub):
    with hub.session("Mend the shop", project="shop") as session:
        session.record("get_secret", {"name": "db"}, SECRET)
        session.record("connect", {"with": SECRET}, "ok")
        session.check_output(f"It took {SECRET}.")
    assert SECRET.encode() not in all_objects(hub)
