import json

import pytest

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
        "https://example.com/home/index and src/home/page.tsx",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().text(text) == text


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
