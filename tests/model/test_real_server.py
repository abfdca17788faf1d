"""A real llama.cpp server with a tiny model. This tests the protocols and the checks, and says nothing of quality."""

import json
import subprocess
import time
import urllib.request

import pytest

from hugskill.model.asking import shape
from hugskill.model.backends import Overlong, reply_of
from tests.support import commit, free_port, mistaken_runs, preview, text_of, write_runs


@pytest.fixture
def server(program):
    port, log = free_port(), subprocess.DEVNULL
    options = [
        "-m",
        program("smollm.gguf"),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "4096",
        "-np",
        "1",
        "-t",
        "1",
    ]
    with subprocess.Popen([program("llama-server"), *options, "--temp", "0"], stdout=log, stderr=log) as process:
        try:
            for _ in range(600):
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_it_answers_and_its_poor_draft_does_not_get_in(hub, server, protocol):
    pytest.importorskip(protocol)
    model = {
        "protocol": protocol,
        "name": "tiny",
        "base_url": server + "/v1" * (protocol == "openai"),
        "max_tokens": 200,
        "seconds": 300,
    }
    schema = shape(answer={"type": "string", "enum": ["yes", "no"]})
    assert reply_of(model, "Answer in one word.", "Is water wet?", schema).strip()
    with pytest.raises(Overlong):
        reply_of(model, "Answer.", "word " * 9000, schema)
    commit(hub, {"hugskill.yaml": json.dumps({"format": 1, "model": model})})
    learned = hub.learn(write_runs(mistaken_runs(6)))
    [(report, draft)], [warning] = learned.proposals, learned.ingested.warnings
    assert (report.verdict, text_of(draft)) == ("pass", text_of(preview(mistaken_runs(6)).proposals[0][1]))
    assert any(why in warning for why in ("was dropped", "cut off", "not JSON", "does not fit")), warning
