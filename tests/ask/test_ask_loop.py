"""Whatever a model sends, and in whichever dialect, the run goes on to an answer."""

import os
import re
from pathlib import Path

import pytest
from asking import KEYS, listen
from scripted_model import DIALECTS, ScriptedModel
from turns import INPUT_TOKENS, OUTPUT_TOKENS, Call, HangUp, OutOfTokens, Refusal, Think

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)

QUESTION = "Is alpha up?"
PING = Call("ping", {"host": "alpha"})
PINGED = ("ping", {"host": "alpha"})
ACTION = 'Action: ping\nAction Input: {"host": "alpha"}'
RECORDINGS = {
    "ollama": "ollama-stream.ndjson",
    "ollama-v1": "ollama-v1-stream.sse",
    "llama.cpp": "llama-stream.sse",
}


@pytest.fixture
def ask(ask, witness):
    ask.flags += witness.flags
    return ask


@every_dialect
def test_the_transcript_has_every_step_of_a_turn_with_several_calls(ask, model):
    echo = Call("echo", {"text": "東京🗼"})
    model.will([Think("両方を試す。"), "Let me see.", PING, echo], "はい、動いています。")
    run = ask("--json", QUESTION)

    events = run.events()
    assert {event.pop("version") for event in events} == {1}
    assert events[0] == {"type": "question", "text": QUESTION}
    assert run.texts("thinking") == ["両方を試す。"]
    assert run.texts("remark") == ["Let me see."]
    assert run.texts("answer") == ["はい、動いています。"]
    calls, results = run.events("tool_call"), run.events("tool_result")
    assert [Call(call["name"], call["arguments"]) for call in calls] == [PING, echo]
    assert calls[0]["id"] != calls[1]["id"]
    assert [call["id"] for call in calls] == [result["id"] for result in results]
    assert run.texts("tool_result") == model.requests[1].results == ["alpha is alive", "東京🗼"]
    assert events[-1] == {
        "type": "end",
        "outcome": "answered",
        "turns": 2,
        "calls": 2,
        "input_tokens": 2 * INPUT_TOKENS,
        "output_tokens": 2 * OUTPUT_TOKENS,
    }


@pytest.mark.skipif("WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set")
@pytest.mark.parametrize("dialect", RECORDINGS)
def test_a_recording_of_a_real_server_is_understood(ask, model, dialect):
    recording = Path(os.environ["WIRELORE_CORPORA"]) / "llm" / RECORDINGS[dialect]
    model.will(recording.read_bytes(), "Yes.")
    assert ask("--json", "host localhost").texts("thinking") == ["I will call ping."]
    assert model.requests[1].results == ["localhost is alive"]


@every_dialect
def test_the_model_its_system_prompt_and_only_its_own_key_are_sent(ask, model):
    model.will("Yes.")
    ask("--system", "Be terse.", QUESTION)
    (request,) = model.requests
    assert request.body["model"] == "scripted"
    assert "Be terse." in request.system
    sent = [request.headers["Authorization"], request.headers["x-api-key"]]
    assert (
        sent
        == {
            "ollama": [None, None],
            "openai": [f"Bearer {KEYS['OPENAI_API_KEY']}", None],
            "anthropic": [None, KEYS["ANTHROPIC_API_KEY"]],
        }[model.dialect.provider]
    )


def test_the_default_is_qwen3_at_ollamas_usual_address(bare, host, witness):
    with ScriptedModel(listen(host, 11434), "ollama") as model:
        model.will("Yes.")
        bare(*witness.flags, QUESTION)
    assert model.requests[0].body["model"] == "qwen3"


@pytest.mark.parametrize(
    ("dialect", "variable", "value"),
    [
        ("ollama", "OLLAMA_HOST", "127.0.0.1:{}"),
        ("ollama", "OLLAMA_HOST", "http://localhost:{}/"),
        ("llama.cpp", "OPENAI_BASE_URL", "http://127.0.0.1:{}/v1"),
        ("anthropic", "ANTHROPIC_BASE_URL", "http://127.0.0.1:{}"),
    ],
)
def test_the_usual_variable_gives_the_address(bare, model, witness, variable, value):
    bare.environment[variable] = value.format(model.server_address[1])
    # A local server of OpenAI's kind needs no key.
    del bare.environment["OPENAI_API_KEY"]
    model.will("Yes.")
    provider = ["--provider", model.dialect.provider, "--model", "scripted"]
    assert bare(*witness.flags, *provider, QUESTION).stdout == "Yes.\n"


def check_recovery(ask, model, witness, bad_turn, reason: str):
    """The bad turn runs nothing, the model is told why, and its next try works."""
    model.will(bad_turn, PING, "Yes.")
    assert ask(QUESTION).stdout == "Yes.\n"
    assert re.search(reason, model.requests[1].last, re.IGNORECASE)
    assert witness.calls == [PINGED]


@pytest.mark.parametrize("dialect", ["ollama-v1", "llama.cpp", "anthropic"])
@pytest.mark.parametrize("arguments", ['{"host": "10.0.', '{"host": beta}', '["beta"]'])
def test_a_call_with_broken_arguments_is_not_run(ask, model, witness, arguments):
    check_recovery(ask, model, witness, Call("ping", arguments), "JSON")


@every_dialect
@pytest.mark.parametrize("ending", [OutOfTokens, HangUp])
def test_a_turn_that_is_cut_off_runs_none_of_its_calls(ask, model, witness, ending):
    check_recovery(ask, model, witness, [Call("ping", {"host": "beta"}), ending()], "cut off")


@every_dialect
def test_an_unknown_tool_is_answered_with_the_right_name(ask, model, witness):
    check_recovery(ask, model, witness, Call("pnig", {"host": "beta"}), r"(?s)pnig.*\bping\b")


@every_dialect
@pytest.mark.parametrize("turn", [[], [" \n"], [Think("Hm.")]], ids=["nothing", "space", "thought"])
def test_an_empty_turn_goes_back_to_the_model(ask, model, witness, turn):
    check_recovery(ask, model, witness, turn, "empty")


def test_an_answer_that_is_cut_off_is_not_taken_for_a_whole_one(ask, model, witness):
    check_recovery(ask, model, witness, ["Alpha is n", OutOfTokens()], "cut off")


def test_a_call_that_the_provider_cannot_parse_goes_back_to_the_model(ask, model, witness):
    refusal = Refusal(500, "error parsing tool call: raw='{', err=unexpected end of JSON input")
    check_recovery(ask, model, witness, refusal, "unexpected end")


def test_a_call_that_the_provider_left_in_the_text_is_run_only_if_whole(ask, model, witness):
    whole = '<tool_call>{"name": "ping", "arguments": {"host": "alpha"}}</tool_call>'
    model.will(whole[: whole.index("pha")], whole, "Yes.")
    assert ask(QUESTION).stdout == "Yes.\n"
    assert witness.calls == [PINGED]


def test_a_busy_provider_is_asked_again(ask, model):
    model.will(Refusal(503, "loading"), "Yes.")
    assert ask(QUESTION).stdout == "Yes.\n"


def test_a_server_that_crashes_in_a_call_does_not_end_the_run(ask, model):
    model.will(Call("crash"), "It crashed.")
    run = ask("--json", QUESTION)
    assert run.events("tool_result")[0]["is_error"]
    assert run.texts("answer") == ["It crashed."]


@every_dialect
def test_the_iteration_limit_asks_once_more_without_tools(ask, model):
    model.will(PING, Call("ping", {"host": "beta"}), "Two are up.")
    assert ask("--max-iterations", "2", QUESTION, status=3).stdout == "Two are up.\n"
    assert [request.may_call for request in model.requests] == [True, True, False]
    for kept in [QUESTION, "alpha is alive", "beta is alive"]:
        assert kept in model.requests[-1].everything


def test_the_limit_is_ten_turns_and_no_call_is_run_after_it(ask, model, witness):
    model.will(*(Call("ping", {"host": f"host{n}"}) for n in range(11)))
    run = ask("--json", QUESTION, status=3)
    assert len(witness.calls) == 10
    assert run.events()[-1]["outcome"] == "iteration_limit"
    assert "host9 is alive" in run.texts("answer")[0]


def test_the_iteration_limit_ends_the_text_protocol_with_an_answer(ask, model):
    model.capabilities = ["completion"]
    model.will(ACTION, "Final Answer: Yes.")
    assert ask("--max-iterations", "1", QUESTION, status=3).stdout == "Yes.\n"
    assert "alpha is alive" in model.requests[-1].everything


def test_a_repeated_read_is_run_and_pointed_out(ask, model, witness):
    model.will(PING, Call("ping", {"host": "beta"}), PING, "Yes.")
    ask(QUESTION)
    assert ["already" in result for result in model.requests[-1].results] == [False, False, True]
    assert len(witness.calls) == 3


def test_a_repeated_write_is_run_once(ask, model, witness):
    note = Call("note", {"text": "x"})
    model.will(note, note, "Noted.")
    ask("--yes", "Note x.")
    assert witness.calls == [("note", {"text": "x"})]
    assert "already" in model.requests[-1].last


@every_dialect
def test_a_model_without_tools_works_through_the_text_protocol(ask, model, witness):
    model.capabilities = ["completion"]
    model.will(
        f"Thought: I should ping.\n{ACTION}", "Thought: Done.\nFinal Answer: Yes.\n\n- alpha"
    )
    assert ask(QUESTION).stdout == "Yes.\n\n- alpha\n"
    for taught in ["Action:", "Action Input:", "Final Answer:", "The ping tool.", "host"]:
        assert taught in model.requests[0].system
    assert model.requests[1].said_by("user")[-1] == "Observation: alpha is alive"
    # Ollama says beforehand what a model can do. The others say it by refusing, once.
    assert len(model.refused) == (model.dialect.provider != "ollama")


@pytest.mark.parametrize(
    "turn",
    [
        'Action: ping\nAction Input: ```json\n{\n  "host": "alpha"\n}\n```',
        '**Action:** `ping`\n**Action Input:** {"host": "alpha"}',
        f"{ACTION}\nObservation: invented\nFinal Answer: invented",
    ],
    ids=["fenced", "bold", "invented"],
)
def test_a_clumsy_action_is_understood(ask, model, witness, turn):
    model.capabilities = ["completion"]
    model.will(turn, "Yes.")
    assert ask(QUESTION).stdout == "Yes.\n"
    assert witness.calls == [PINGED]
    assert "invented" not in model.requests[1].everything


def test_a_half_written_action_is_not_run(ask, model, witness):
    model.capabilities = ["completion"]
    model.will('Action: ping\nAction Input: {"host": "10.0.', ACTION, "Final Answer: Yes.")
    assert ask(QUESTION).stdout == "Yes.\n"
    assert "JSON" in model.requests[1].last
    assert witness.calls == [PINGED]


def test_inline_think_is_thinking_and_no_action_in_it_is_run(ask, model, witness):
    model.capabilities = ["completion"]
    model.will(f"<think>Perhaps\n{ACTION}</think>\n\nFinal Answer: 1 < 2")
    run = ask("--json", QUESTION)
    assert run.texts("thinking") == [f"Perhaps\n{ACTION}"]
    assert run.texts("answer") == ["1 < 2"]
    assert witness.calls == []


@pytest.mark.parametrize("thinks", [True, False])
def test_only_a_model_that_can_think_is_asked_to(ask, model, thinks):
    model.capabilities = ["completion", "tools", *["thinking"] * thinks]
    model.will("<think>Easy.</think>Yes.")
    run = ask(QUESTION)
    assert (run.stdout, model.refused) == ("Yes.\n", [])
    assert "Easy." in run.stderr
    assert bool(model.requests[0].body.get("think")) == thinks


def bulky(letter: str, size: int) -> Call:
    return Call("echo", {"text": letter, "times": size})


def test_num_ctx_grows_with_the_prompt(ask, model):
    model.will(bulky("a", 60_000), "Long.")
    ask(QUESTION)
    first, second = (request.body["options"]["num_ctx"] for request in model.requests)
    assert first == 8192
    assert second in [16_384, 32_768]
    assert model.requests[1].results == ["a" * 60_000]


@pytest.mark.parametrize("limit", ["flag", "model"])
def test_old_results_are_shortened_first_and_both_sides_are_told(ask, model, limit):
    if limit == "flag":
        ask.flags += ["--context", "6000"]
    else:
        model.context_length = 6000
    model.will(*(bulky(letter, 7000) for letter in "abcd"), "Long.")
    run = ask("--json", QUESTION)
    assert {request.body["options"]["num_ctx"] for request in model.requests} == {6000}
    oldest, *_, newest = model.requests[-1].results
    assert len(oldest) < 7000
    assert oldest.strip("a")
    assert newest == "d" * 7000
    assert QUESTION in model.requests[-1].said_by("user")
    assert any("shorten" in notice.lower() for notice in run.texts("notice"))


@pytest.mark.parametrize("dialect", ["ollama", "anthropic"])
def test_old_turns_give_way_and_the_newest_results_stay_whole(ask, model):
    model.will(*([bulky(letter, 330 + n) for n in range(8)] for letter in "abcdef"), "Many.")
    run = ask("--context", "4096", QUESTION)
    assert run.stdout == "Many.\n"
    assert "oldest turns" in run.stderr
    assert model.requests[-1].results[-8:] == ["f" * (330 + n) for n in range(8)]
    for kept in [QUESTION, "first calls, of echo"]:
        assert kept in model.requests[-1].everything


def test_a_long_remark_gives_way_before_the_result_beside_it(ask, model):
    model.will(["blah " * 4000, PING], "Yes.")
    run = ask("--context", "4096", "--json", QUESTION)
    assert (run.texts("answer"), model.requests[-1].results) == (["Yes."], ["alpha is alive"])
    assert "remarks" in run.texts("notice")[0]


def test_a_prompt_that_takes_more_tokens_than_expected_is_shortened_and_sent_again(ask, model):
    model.bytes_per_token = 1
    model.will(bulky("a", 12_000), "Long.")
    assert ask("--context", "8192", QUESTION).stdout == "Long.\n"
    assert model.refused
    assert QUESTION in model.requests[-1].said_by("user")


def test_control_sequences_of_a_model_or_a_tool_are_stripped(ask, model):
    text = "a\x1b[2Jb\x1b]0;title\x07c\x9b31md\x08e\rf"
    model.will([Think(text), text, Call("echo", {"text": text}), Call(text)], text)
    run = ask(QUESTION)
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", run.stdout + run.stderr)
    assert run.stdout.startswith("abc")


def test_piped_lines_are_the_questions_of_one_chat(ask, model):
    model.will(PING, "Yes.", "You asked about alpha.")
    run = ask("--json", stdin=f"{QUESTION}\n\nWhat did I ask?\n")
    assert run.texts("answer") == ["Yes.", "You asked about alpha."]
    assert [end["calls"] for end in run.events("end")] == [1, 0]
    assert model.requests[-1].said_by("user") == [QUESTION, "What did I ask?"]
    assert model.requests[-1].said_by("assistant")[-1] == "Yes."
