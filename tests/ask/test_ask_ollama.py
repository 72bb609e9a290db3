"""Real Ollama with a real model, SmolLM2-135M-Instruct.

That model calls a tool only after examples, so its templates hold some. This proves the protocols,
and says nothing about the quality of answers.
"""

import subprocess

import pytest
from asking import Asker, stdio

from support.paths import built, peer
from support.processes import PATIENCE_SECONDS, wait_until

pytestmark = pytest.mark.long

URL = "http://127.0.0.1:11434"
MODEL_SECONDS = 600
EXAMPLES = {
    "alpha": "127.0.0.7",
    "printer": "127.0.4.2",
    "router": "127.9.0.31",
    "mail": "127.1.1.5",
    "backup": "127.0.8.3",
    "camera": "127.2.6.4",
}
RESULT = '{"Result":"ok","RTT":"41µs","Size":64,"ResponseFrom":"ADDRESS","Location":"LOCAL,0,0,"}'
# Ollama finds a model's capabilities, and the tags to look for, in its template.
NATIVE_MESSAGES = """\
{{ range .Messages }}{{ if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
Observation: {{ .Content }}<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}\
{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}\
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}{{ end }}"""
PLAIN_MESSAGES = """\
{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}{{ end }}"""


def said(role: str, text: str) -> str:
    return f"<|im_start|>{role}\n{text}<|im_end|>\n"


def modelfile(system: str, call: str, answer: str, messages: str) -> str:
    example = said("user", "Ping HOST") + said("assistant", call)
    example += said("user", f"Observation: {RESULT}") + said("assistant", answer)
    examples = "".join(
        example.replace("HOST", name).replace("ADDRESS", address)
        for name, address in EXAMPLES.items()
    )
    template = f"{said('system', system)}{examples}{messages}<|im_start|>assistant\n"
    # The /v1 endpoints override the temperature, so top_k is what makes it repeatable.
    settings = ["stop <|im_end|>", "top_k 1", "repeat_penalty 1", "num_predict 100", "num_thread 1"]
    parameters = "".join(f"PARAMETER {setting}\n" for setting in settings)
    return f'FROM {peer("model").resolve()}\nTEMPLATE """{template}"""\n{parameters}'


def modelfiles() -> dict[str, str]:
    return {
        "native": modelfile(
            "{{ .System }}{{ range .Tools }}\n{{ json .Function }}{{ end }}",
            "<think>I will ping it.</think>"
            '<tool_call>{"name": "do_ping", "arguments": {"target":"HOST"}}</tool_call>',
            "<think>It replied.</think>A reply came from ADDRESS.",
            NATIVE_MESSAGES,
        ),
        "plain": modelfile(
            "{{ .System }}",
            'Action: do_ping\nAction Input: {"target":"HOST"}',
            "Final Answer: A reply came from ADDRESS.",
            PLAIN_MESSAGES,
        ),
    }


@pytest.fixture(scope="module")
def ollama(host, tmp_path_factory):
    """Runs it at `URL` with both models, and yields its log."""
    home = tmp_path_factory.mktemp("ollama")
    user = Asker(host, home, environment={"OLLAMA_NO_CLOUD": "1"})

    def command(*arguments):
        return user.isolated("setpriv", "--pdeathsig=TERM", peer("ollama/bin/ollama"), *arguments)

    def succeeds(*arguments) -> bool:
        return subprocess.run(command(*arguments), timeout=MODEL_SECONDS).returncode == 0

    log = home / "log"
    with (
        log.open("w") as file,
        subprocess.Popen(command("serve"), stdout=file, stderr=file) as server,
    ):
        try:
            wait_until(lambda: succeeds("list"), log.read_text)
            for name, text in modelfiles().items():
                (home / "Modelfile").write_text(text)
                assert succeeds("create", name), log.read_text()
            yield log
        finally:
            server.terminate()
            server.wait(PATIENCE_SECONDS)


@pytest.fixture
def ask(bare, ollama, tmp_path):
    server = stdio(built("network-mcp"), "stdio", "--data-dir", tmp_path / "data")
    bare.flags += [*server, "--tools", "do_ping", "--llm-url", URL]
    return bare


@pytest.mark.parametrize("name", ["native", "plain"])
@pytest.mark.parametrize("provider", ["ollama", "openai", "anthropic"])
def test_the_model_calls_a_tool_and_answers_from_its_result(ask, provider, name):
    flags = ["--provider", provider, "--model", name, "--json"]
    run = ask(*flags, "Ping gateway", timeout=MODEL_SECONDS)
    (call,) = run.events("tool_call")
    assert (call["name"], call["arguments"]) == ("do_ping", {"target": "gateway"})
    # Only the tool's result holds this address.
    assert "127.0.5.9" in run.texts("answer")[0]
    assert ("I will ping it." in run.texts("thinking")) == (name == "native")
    (end,) = run.events("end")
    assert end["input_tokens"] > 1000
    assert end["output_tokens"] > 10


def test_a_model_that_is_not_pulled_is_named_with_its_remedy(ask):
    assert "ollama pull absent" in ask("--model", "absent", "Ping gateway", status=1).complaint


def test_a_prompt_that_ollama_finds_too_long_is_an_error(ask, ollama):
    logged = len(ollama.read_text())
    # Only the template's examples, which mcp-ask cannot see, put this over the limit.
    flags = ["--model", "native", "--context", "4096", "--json"]
    run = ask(*flags, "7" * 3200, status=1, timeout=MODEL_SECONDS)
    assert "--context" in run.texts("error")[0]
    assert run.events("answer") == []
    wait_until(lambda: "| 400 |" in ollama.read_text()[logged:], ollama.read_text)
