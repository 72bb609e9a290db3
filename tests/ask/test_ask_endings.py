"""A run that cannot go on says why in one line, and no ending leaves a process behind."""

import select
import signal
import subprocess

import pytest
from asking import stdio
from scripted_model import DIALECTS
from turns import Call, Pause, Refusal, Think

from support.processes import PATIENCE_SECONDS, wait_until


def test_ollama_that_is_not_running_is_named_with_its_remedy(bare, witness):
    complaint = bare(*witness.flags, "Hello?", status=1).complaint
    assert "11434" in complaint
    assert "ollama serve" in complaint


def test_a_model_that_is_not_pulled_is_named_with_its_remedy(ask, model, witness):
    model.pulled = False
    assert "ollama pull scripted" in ask(*witness.flags, "Hello?", status=1).complaint


def test_the_default_server_that_is_not_running_is_named_with_its_remedy(ask):
    complaint = ask("Hello?", status=1).complaint
    assert "http://127.0.0.1:8089/mcp" in complaint
    assert "network-mcp serve" in complaint


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--server", "http://127.0.0.1:9/sse"], "127.0.0.1:9"),
        (["--stdio", "no-such-program"], "no-such-program"),
        (["--stdio", "sh -c 'printf %s%s no\\  licence >&2'"], "no licence"),
        (["--config", "absent.json"], "absent.json"),
    ],
)
def test_a_server_that_cannot_be_reached_is_named(ask, flags, named):
    assert named in ask(*flags, "Hello?", status=1).complaint


@pytest.mark.parametrize("flags", [["--tools", "ecko", "Hello?"], ["--call", "ecko"]])
def test_a_misspelt_tool_is_an_error_that_gives_the_right_name(ask, witness, flags):
    assert "echo" in ask(*witness.flags, *flags, status=1).complaint


@pytest.mark.parametrize(
    "flags",
    [
        ["--max-iterations", "0", "Hello?"],
        ["--call", "echo", "--args", "{"],
        ["--args", "{}"],
        ["Hello?", "--args", "{}"],
        ["--list-tools", "--args", "{}"],
    ],
)
def test_wrong_usage_exits_2(ask, witness, flags):
    assert flags[-2 if "--args" in flags else 0] in ask(*witness.flags, *flags, status=2).stderr


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_providers_error_is_passed_on(ask, model, witness):
    model.will(Refusal(403, "this account\nis closed"))
    assert "is closed" in ask(*witness.flags, "Hello?", status=1).complaint


@pytest.mark.parametrize("dialect", ["ollama", "llama.cpp"])
def test_a_model_that_falls_silent_times_out(ask, model, witness):
    model.will([Think("Hm"), Pause()])
    run = ask(*witness.flags, "--json", "--timeout", "1", "Hello?", status=1)
    assert "--timeout" in run.texts("error")[0]
    assert run.events()[-1]["outcome"] == "failed"


def test_a_question_too_long_for_the_context_is_an_error_and_is_never_cut(ask, model, witness):
    question = "Why? " * 4000
    assert "--context" in ask(*witness.flags, "--context", "2048", question, status=1).complaint
    assert all(request.last.strip() == question.strip() for request in model.refused)


def test_a_server_that_will_not_stop_is_killed_with_its_child(ask, model, witness):
    model.will("Hello.")
    ask(*stdio(*witness.command, "--stubborn"), "Hello?")
    witness.check_that_it_ended()


def test_a_failure_leaves_no_server_behind(ask, model, witness):
    model.will(Refusal(403, "no"))
    ask(*stdio(*witness.command, "--parent"), "Hello?", status=1)
    witness.check_that_it_ended()


def test_a_server_is_ended_when_another_cannot_start(ask, witness):
    # The second fails only once the first is running.
    late = stdio("sh", "-c", 'until [ -s "$0" ]; do sleep 0.05; done', witness.command[-1])
    ask(*stdio(*witness.command, "--parent"), *late, "Hello?", status=1)
    witness.check_that_it_ended()


@pytest.mark.parametrize("flags", [["Wait."], ["--call", "hang"]], ids=["model", "call"])
def test_ctrl_c_cancels_the_running_call(ask, model, witness, flags):
    model.will(Call("hang"))
    with ask.start(*witness.flags, *flags) as child:
        wait_until(lambda: witness.calls)
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE_SECONDS) == 130
    witness.check_that_the_call_was_cancelled()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_server_behind(ask, model, witness, name):
    model.will([Think("Hm"), Pause()])
    with ask.start(*stdio(*witness.command, "--parent"), "--json", "Wait.") as child:
        wait_until(lambda: model.pauses)
        child.send_signal(signal.Signals[name])
        transcript, _ = child.communicate(timeout=PATIENCE_SECONDS)
    witness.check_that_it_ended()
    assert '"interrupted"' in transcript.splitlines()[-1]


def test_a_closed_stdout_leaves_no_server_behind(ask, model, witness):
    pause = Pause()
    model.will([pause, "Hello."])
    with ask.start(*stdio(*witness.command, "--parent"), "Hello?") as child:
        child.stdout.close()
        pause.set()
        # 101 would be a panic.
        assert child.wait(PATIENCE_SECONDS) in [0, 1]
    witness.check_that_it_ended()


def test_a_chat_ends_when_its_reader_leaves(ask, model, witness):
    model.will("One.")
    with ask.start(*witness.flags, stdin=subprocess.PIPE) as child:
        child.stdout.close()
        print("One?\nTwo?", file=child.stdin, flush=True)
        assert child.wait(PATIENCE_SECONDS) == 128 + signal.SIGPIPE
    assert len(model.requests) == 1


def test_a_signal_ends_a_write_that_nobody_reads(bare, witness):
    call = ["--call", "echo", "--args", '{"text": "a", "times": 2000000}']
    with bare.start(*stdio(*witness.command, "--parent"), *call) as child:
        assert select.select([child.stdout], [], [], PATIENCE_SECONDS)[0]
        child.terminate()
        assert child.wait(PATIENCE_SECONDS) == 128 + signal.SIGTERM
    witness.check_that_it_ended()


def test_a_hangup_is_ignored_under_nohup(ask, model, witness):
    pause = Pause()
    model.will([pause, "Hello."])
    ask.wrapper = ["nohup"]
    with ask.start(*witness.flags, "Hello?") as child:
        wait_until(lambda: model.pauses)
        child.send_signal(signal.SIGHUP)
        pause.set()
        assert child.communicate(timeout=PATIENCE_SECONDS)[0] == "Hello.\n"
    assert child.returncode == 0


def test_a_result_over_the_limit_is_an_error_with_a_remedy(bare, witness):
    call = ["--call", "echo", "--args", '{"text": "a", "times": 17000000}']
    assert "16 MiB; call it with narrower" in bare(*witness.flags, *call, status=1).stdout
