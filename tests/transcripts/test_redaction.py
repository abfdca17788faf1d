import json
import time

import pytest

from benchmarks.credentials import CONTEXTS, leaked, settings, tokens
from benchmarks.redaction import missed
from hugskill.runs import CLIPPED, Call, Run
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.redaction import Redactor
from tests.support import TOKEN

RANDOM = "Zq8Lm3Xv7Kp2Wd9Rt5Yb1Nc6Hs4Jf0GaUeTi"
PREFIXES = "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk_live_ xoxb- AIza ya29. npm_ hf_ hvs. shpat_ pypi-Ag whsec_"


@pytest.mark.parametrize(
    "text",
    [
        *(f"see {prefix}{RANDOM}." for prefix in PREFIXES.split()),
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
        f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n(cut off)",
        f"postgres://app:{RANDOM}@db/app",
        f"curl -H 'Authorization: Bearer {RANDOM}'",
        f"curl -u admin:{RANDOM} https://example.com",
        f"export AWS_SECRET_ACCESS_KEY={RANDOM}",
        f'apiKey: "{RANDOM}"',
        f"mysql -u root -p{RANDOM}",
        f"aws configure set aws_secret_access_key {RANDOM}",
        f"redis-cli -a {RANDOM} ping",
        f"<password>{RANDOM}</password>",
        f"Server=a;Pwd={RANDOM};",
        f"deploy --token {RANDOM}",
        f"https://example.com/?access_token={RANDOM}&page=2",
        f"日本語 password = '{RANDOM}'",
    ],
)
def test_credentials_are_taken_out(text):
    redactor = Redactor()
    assert RANDOM not in redactor.text(text)
    assert redactor.count == 1


@pytest.mark.parametrize(
    "text",
    [
        "Enter your password to go on",
        "password = form.cleaned_data['password']",
        "token = lexer.next_token()",
        "PASS: 1e200 is formatted",
        "API_KEY=$API_KEY",
        "commit 3f2a9c1d4e5b6a7980f1e2d3c4b5a69788796a5b",
        "order 123e4567-e89b-12d3-a456-426614174000",
        "the task-management-and-planning-module",
        "order #W2378156, reservation 4WQ150 and gift_card_7504069",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "IDEMPOTENCY_KEY=9f86d081884c7d659a2feaa0c55ad015 CACHE_KEY=9f86d081884c7d659a2feaa0c55ad015",
        '{"next_page_token": "eyJvZmZzZXQiOjEwMCwibGltaXQiOjUwfQ", "key": "3f2a9c1d4e5b6a7980f1e2d3"}',
        "PWD=/srv/App2/build3x",
        "password: process.env.DB_PASSWORD",
        "token: TextGenerationStreamOutputToken",
        'fields = ("password", "username")',
        "login(password='wrong-password'), SECRET_KEY = 'shop_test_secret'",
        "hf_downloadeverythingfromtherepository",
        "\x1b[32mPASS\x1b[0m: the token was refreshed",
        "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUQ2x7Zk\n-----END CERTIFICATE----- is no private key",
        "https://example.com/home/index and src/home/page.tsx",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().text(text) == text


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_is_caught_in_every_place(seed):
    assert missed(seed) == []


def test_a_credential_that_stays_is_noticed():
    for credential in (*tokens(), *settings()):
        assert leaked([credential], credential.text) == [credential.kind]


def test_what_was_redacted_is_not_changed_again():
    for text in (*(put(token.text) for token in tokens() for put in CONTEXTS.values()), *(s.text for s in settings())):
        once = Redactor().text(text)
        assert Redactor().text(once) == once


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"as\x1b[32m{TOKEN}\x1b[0m now", "as\x1b[32m[redacted-github-token]\x1b[0m now"),
        (f"\x1b[31mghp\x1b[m{TOKEN[3:]} now", "\x1b[31m[redacted-github-token] now"),
        ("DB_PASSWORD=k3Tq&x(9;Lm\nTERM=xterm", "DB_PASSWORD=[redacted-credential]\nTERM=xterm"),
        (f"DB_PASSWORD={RANDOM}; make", "DB_PASSWORD=[redacted-credential]; make"),
        ("sshpass -p 'open 4 me' ssh a", "sshpass -p '[redacted-password]' ssh a"),
        (f"token={RANDOM * 200} b", "token=[redacted-credential] b"),
    ],
    ids=range(6),
)
def test_all_of_a_secret_goes_and_nothing_beside_it(text, clean):
    assert Redactor().text(text) == clean


def test_a_repeated_key_hides_nothing():
    assert TOKEN not in Redactor().value(f'{{"a": "{TOKEN}", "a": "b"}}')


def test_a_secret_at_the_edge_of_a_clip_leaves_no_piece(hub):
    token = tokens()[0]
    hub.record({"task": "t", "calls": [{"tool": "a", "result": f"{' ' * 560}{token.text}{' ' * 2000}"}]})
    result = hub.cases()[0].run.calls[0].result
    assert (CLIPPED in result, leaked([token], result)) == (True, [])


@pytest.mark.parametrize(
    "unit",
    [
        *"eyJaaaaaaaa- sk- token= token=a. token:a_ password=$ password='a key ://a: ://a sig= A1 a1b. aB".split(),
        *"""cookie:a=b; \\ \x1b[1m \x1b[1 ></ >aaaa</ :a@tcp( :$6$ C:\\Users\\a /home/ -home- {" API_KEY=$""".split(),
        *("curl ", "mysql ", " login ", "Bearer ", "password ", "echo aaaa --password-stdin ", "private key "),
        *("-----BEGIN PRIVATE " + "KEY-----", "QUJDREVGR0hJSktMTU5P\n", "1:", " ", f"{TOKEN} "),
    ],
)
def test_time_grows_in_step_with_a_long_line(unit):
    def seconds(size):
        text, start = f"private key password: {unit * (size // len(unit))}", time.process_time()
        Redactor().value({"password": f"${text}\n", "a": text})
        return time.process_time() - start

    assert seconds(32_000) < 24 * seconds(4000) + 0.05


def test_nested_fields_keys_and_json_inside_strings_are_reached():
    value = {
        "a": [{"password": 87654321}],
        TOKEN: json.dumps({"env": [{"name": "API_KEY", "value": RANDOM}], "id": 7}),
    }
    assert Redactor().value(value) == {
        "a": [{"password": "[redacted-credential]"}],
        "[redacted-github-token]": json.dumps(
            {"env": [{"name": "API_KEY", "value": "[redacted-credential]"}], "id": 7}
        ),
    }


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("cd /home/sam/shop", "cd ~/shop"),
        ('File "/Users/sam.lee/a.py"', 'File "~/a.py"'),
        (r"C:\Users\Sam Lee\a.txt", r"~\a.txt"),
        ("file:///root/x /rootfs", "file://~/x /rootfs"),
        ("/home/sam/.claude/projects/-home-sam-shop", "~/.claude/projects/-~-shop"),
    ],
)
def test_home_folders_become_a_tilde(text, hidden):
    assert hide_homes(text) == hidden


def test_the_users_own_home_is_hidden_wherever_it_is(home):
    assert hide_homes(f"{home}/notes") == "~/notes"


def test_clipping_keeps_both_ends_the_error_and_the_shape_of_json():
    log = "first\n" + "fine\n" * 2000 + "fatal: cannot open the vault\n" + "fine\n" * 2000 + "last"
    record = json.dumps({"verified": True, "blob": "x" * 9000})
    failed, looked = clip_run(Run("t", (Call("a", {}, log, ok=False), Call("b", {}, record)))).calls
    assert (failed.result[:5], failed.result[-4:], len(failed.result) < 3300) == ("first", "last", True)
    assert "fatal: cannot open the vault" in failed.result
    assert json.loads(looked.result)["verified"] is True
    assert CLIPPED in json.loads(looked.result)["blob"]
