"""`cargo xtask eval` scores a scripted model as it deserves."""

import re
import subprocess
import tomllib

import pytest
from turns import INPUT_TOKENS, OUTPUT_TOKENS, Call, Refusal

from support.paths import ROOT, built

QUESTIONS = tomllib.loads((ROOT / "xtask/src/eval/questions.toml").read_text())["question"]


def source(question: dict) -> Call:
    return Call(question["source"]["tool"], question["source"]["arguments"])


@pytest.fixture
def evaluate(bare, model):
    def run() -> subprocess.CompletedProcess:
        flags = [*model.flags, "--model", "scripted", "--bin-dir", built("mcp-ask").parent]
        command = bare.isolated(built("xtask"), "eval", *flags, "--", "--system", "Be exact.")
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)

    return run


@pytest.mark.parametrize("dialect", ["llama.cpp"])
def test_every_answer_can_be_found_with_the_real_servers(evaluate, model):
    for question in QUESTIONS:
        model.will(source(question), question["answer"])
    done = evaluate()
    assert done.returncode == 0, done.stderr
    for question, request in zip(QUESTIONS, model.requests[1::2], strict=True):
        assert request.said_by("user")[0].startswith(question["text"])
        assert "Be exact." in request.system
        for needed in question["needs"]:
            assert re.search(needed, request.last, re.ASCII | re.IGNORECASE), request.last
    totals = f"total 20 {40 * INPUT_TOKENS} {40 * OUTPUT_TOKENS} 20 of 20 right (100%)"
    assert done.stdout.splitlines()[-1].split() == totals.split()


def test_echoes_dumps_guesses_and_failures_are_wrong(evaluate, model):
    for position, question in enumerate(QUESTIONS):
        scripts = [
            [source(question), question["answer"]],
            [source(question), lambda request: request.said_by("user")[0]],
            [source(question), lambda request: request.last],
            [question["answer"]],
            [Refusal(403, "no credit")],
        ]
        model.will(*scripts[position % len(scripts)])
    report = evaluate().stdout
    assert re.findall("^(right|wrong)", report, re.MULTILINE) == (["right"] + ["wrong"] * 4) * 4
    assert report.count("no credit") == report.count("guessed") == 4
    assert report.endswith("4 of 20 right (20%)\n")


def test_a_model_that_cannot_be_asked_gets_no_score(evaluate, model):
    model.pulled = False
    done = evaluate()
    assert done.returncode == 1
    assert "ollama pull scripted" in done.stderr
    assert "total" not in done.stdout
