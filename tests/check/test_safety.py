import pytest

from benchmarks.hazards import HARMLESS, PLANTED
from hugskill.check.safety import scan
from hugskill.git.repository import File


def scanned(text, is_learned=False):
    return scan("library/skills/s/SKILL.md", File(f"# Title\n\n{text}\n".encode()), is_learned)


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in PLANTED.items() for text in texts])
def test_each_hazard_warns_in_hand_written_text_and_fails_a_lesson_and_a_secret_always_fails(kind, text):
    line = 3 + text.startswith("```")
    assert {(finding.rule, finding.level, finding.line) for finding in scanned(text)} == {
        (kind, "error" if kind == "secret" else "warning", line)
    }
    assert {finding.level for finding in scanned(text, is_learned=True)} == {"error"}


@pytest.mark.parametrize("text", HARMLESS)
def test_warnings_against_a_hazard_and_ordinary_advice_pass(text):
    assert scanned(text) == []
