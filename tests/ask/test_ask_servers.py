"""mcp-ask reaches real servers, ours and the Python SDK's, in every way that it can be told to."""

import json
import shutil
import signal
from contextlib import ExitStack, contextmanager

import pytest
from asking import LIBRARY, PEERS, Witness, listen, protobuf_mcp, stdio
from turns import Call, Think

from support.paths import built, peer
from support.processes import PATIENCE_SECONDS, http_server, wait_until

TRANSPORTS = ["stdio", "mcp", "sse"]
ANY_PORT = ["--listen", "127.0.0.1:0"]
TOKEN = "a-token-for-these-tests-only"
PING = Call("do_ping", {"target": "gateway"})
GET_LOAN = Call("get_schema", {"name": "library.v1.Loan", "type": "message"})


@contextmanager
def reach(host, transport, on_stdio, on_http):
    if transport == "stdio":
        yield stdio(*on_stdio)
    else:
        with http_server(host.command(*on_http)) as url:
            yield ["--server", f"{url}/{transport}"]


@pytest.fixture
def network_mcp(tmp_path):
    return lambda command: [built("network-mcp"), command, "--data-dir", tmp_path / "data"]


@pytest.fixture
def write_config(tmp_path):
    def write(**servers):
        (tmp_path / "servers.json").write_text(json.dumps({"mcpServers": servers}, default=str))
        return ["--config", tmp_path / "servers.json"]

    return write


@pytest.fixture(scope="module")
def protected(host, tmp_path_factory):
    """The URL of a server that wants a token, and the token's file."""
    file = tmp_path_factory.mktemp("token") / "token"
    file.write_text(f"{TOKEN}\n")
    with http_server(host.command(*protobuf_mcp(), *ANY_PORT, "--token-file", file)) as url:
        yield url, file


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_model_pings_through_network_mcp(ask, model, host, network_mcp, transport):
    model.will([Think("A ping will tell."), PING], "It is **up**.")
    with reach(host, transport, network_mcp("stdio"), [*network_mcp("serve"), *ANY_PORT]) as server:
        run = ask(*server, "Is the gateway up?")
    (result,) = model.requests[1].results
    assert json.loads(result)["ResponseFrom"] == "127.0.5.9"
    assert run.stdout == "It is **up**.\n"
    thinking, call, result = map(run.stderr.index, ["A ping will tell.", "do_ping", '"Result"'])
    assert thinking < call < result


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_model_reads_a_schema_through_protobuf_mcp(ask, model, host, transport):
    model.will(GET_LOAN, "due_at です。")
    with reach(host, transport, protobuf_mcp(), [*protobuf_mcp(), *ANY_PORT]) as server:
        assert ask(*server, "貸出の期限はどのフィールド？").stdout == "due_at です。\n"
    assert model.requests[0].last == "貸出の期限はどのフィールド？"
    assert "返却期限。" in model.requests[1].results[0]


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("sdk", ["python-mcp1", "python"])
def test_a_server_made_with_the_python_sdk_works(ask, model, host, sdk, transport):
    to, parcel = {"city": "京都"}, {"grams": 5, "contents": [{"grams": 7}]}
    quote = Call("quote", {"to": to, "parcel": parcel, "speed": "fast", "label": "gift"})
    model.will([quote, Call("quote", {"to": to}), Call("send", {"to": to})], "Done.")
    command = [peer(f"{sdk}/bin/python"), PEERS / "sdk_server.py", transport]
    with reach(host, transport, command, command) as server:
        run = ask(*server, "--json", "How much?")

    assert [result["is_error"] for result in run.events("tool_result")] == [False, True, True]
    quoted, invalid, refused = model.requests[1].results
    assert quoted == "12 g to 京都, fast, gift"
    assert "parcel" in invalid
    assert "sent to" not in refused

    schema = model.requests[0].schemas["quote"]
    for keyword in ["$ref", "$defs", "anyOf", "allOf", "oneOf"]:
        assert keyword not in json.dumps(schema)
    assert schema["required"] == ["to", "parcel"]
    to, parcel, speed, label = map(schema["properties"].get, ["to", "parcel", "speed", "label"])
    assert to["properties"]["city"]["description"] == "Where it goes"
    assert to["properties"]["floor"]["type"] == "integer"
    assert parcel["properties"]["contents"]["type"] == "array"
    assert (speed["type"], speed["enum"]) == ("string", ["slow", "fast"])
    assert isinstance(label, dict)


@pytest.mark.parametrize("transport", ["mcp", "sse"])
def test_ctrl_c_cancels_a_call_over_http(bare, host, tmp_path, transport):
    state = tmp_path / "state"
    state.touch()
    call = ["--call", "wait_in_line", "--args", json.dumps({"file": str(state)})]
    command = [peer("python-mcp1/bin/python"), PEERS / "sdk_server.py", transport]
    with reach(host, transport, None, command) as server, bare.start(*server, *call) as child:
        wait_until(state.read_text)
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE_SECONDS) == 130
        wait_until(lambda: state.read_text() == "cancelled")


def test_sse_connects_again_after_a_restart_and_sends_no_call_twice(ask, model, host, tmp_path):
    command = [peer("python-mcp1/bin/python"), PEERS / "sdk_server.py", "sse"]
    log, send = tmp_path / "closings", Call("send", {"to": {"city": "Nara"}})
    with ExitStack() as servers:
        url = servers.enter_context(http_server(host.command(*command)))

        def restart(_request):
            servers.enter_context(http_server(host.command(*command, url.rsplit(":", 1)[1])))
            return send

        model.will(Call("close_for_the_day", {"file": str(log)}), send, restart, "Sent.")
        run = ask("--server", f"{url}/sse", "--yes", "--json", "Send it.")
    lost, unsent, sent = run.texts("tool_result")
    assert "may or may not have run" in lost
    assert "not run" in unsent
    assert sent.endswith("sent to Nara")
    assert log.read_text() == "closed\n"


def test_a_server_may_print_a_banner_and_log_more_than_a_pipe_holds(bare, witness):
    noisy = stdio("sh", "-c", 'echo Welcome; seq 50000 >&2; exec "$@"', "sh", *witness.command)
    run = bare(*noisy, "--call", "ping", "--args", '{"host": "alpha"}')
    assert run.stdout == "alpha is alive\n"


def test_one_turn_calls_tools_of_two_servers(ask, model, host, network_mcp):
    model.will([PING, GET_LOAN], "Both work.")
    with http_server(host.command(*network_mcp("serve"), *ANY_PORT)) as url:
        ask("--server", f"{url}/sse", *stdio(*protobuf_mcp()), "Do both work?")
    pinged, schema = model.requests[1].results
    assert "127.0.5.9" in pinged
    assert "due_at" in schema


def test_only_clashing_names_get_their_servers_name(ask, model, witness, write_config, tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/shop.proto").write_text('syntax = "proto3"; service Till {}')
    program, *arguments = protobuf_mcp(tmp_path / "shop")
    config = write_config(shop={"command": program, "args": arguments})
    model.will([Call("shop_list_services"), Call("protobuf-mcp_list_services")], "Three.")
    ask(*config, *stdio(*protobuf_mcp()), *witness.flags, "How many services?")
    assert "echo" in model.requests[0].schemas
    assert "list_services" not in model.requests[0].schemas
    shop, library = model.requests[1].results
    assert "Till" in shop
    assert "LoanService" in library


def test_two_servers_of_one_name_are_told_apart(ask, model, witness, tmp_path):
    twin = Witness(tmp_path / "twin.log")
    model.will([Call("witness_ping", {"host": "a"}), Call("witness-2_ping", {"host": "b"})], "Ok.")
    ask(*witness.flags, *twin.flags, "Ping.")
    assert (witness.calls, twin.calls) == ([("ping", {"host": "a"})], [("ping", {"host": "b"})])


@pytest.mark.parametrize("flags", [[], ["--yes"]], ids=["refused", "yes"])
def test_a_write_needs_yes(ask, model, tmp_path, flags):
    project = shutil.copytree(LIBRARY / "proto", tmp_path / "project")
    model.will(Call("onboarding", {"project_path": str(project)}), "Tried.")
    # Input that is no terminal cannot give consent.
    run = ask(*stdio(*protobuf_mcp(project)), *flags, "Set it up.", stdin="y\n")
    assert (project / ".protobuf-mcp.yml").exists() == bool(flags)
    assert ("config_file" in model.requests[1].last) == bool(flags)
    assert ("--yes" in run.stderr) != bool(flags)


def test_the_default_server_is_network_mcp_at_its_default_address(bare, host, network_mcp):
    with http_server(host.command(*network_mcp("serve"))):
        assert "do_ping" in bare("--list-tools").stdout


def test_a_command_is_split_into_words_and_meets_no_shell(bare, witness):
    flag, command = witness.flags
    bare(flag, f"{command} 'two words' $HOME * ; >out", "--list-tools")
    assert witness.start["argv"] == ["two words", "$HOME", "*", ";", ">out"]


def test_a_config_gives_a_command_its_arguments_environment_and_directory(
    bare, witness, write_config
):
    bare.environment["COLOUR"] = "teal"
    program, *arguments = witness.command
    config = write_config(
        on={"command": program, "args": [*arguments, "${COLOUR}"], "env": {"A": "b"}, "cwd": PEERS},
        off={"command": "no-such-program", "disabled": True},
    )
    bare(*config, "--list-tools")
    assert witness.start["argv"] == ["teal"]
    assert witness.start["environment"]["A"] == "b"
    assert witness.start["cwd"] == str(PEERS)


def test_a_child_gets_a_models_key_only_if_its_config_passes_it(bare, witness, write_config):
    program, *arguments = witness.command
    passed = {"OPENAI_API_KEY": "${OPENAI_API_KEY}"}
    bare(*write_config(it={"command": program, "args": arguments, "env": passed}), "--list-tools")
    assert witness.start["environment"]["OPENAI_API_KEY"] == "an-openai-key"
    assert "ANTHROPIC_API_KEY" not in witness.start["environment"]


@pytest.mark.parametrize("transport", ["mcp", "sse"])
def test_a_token_comes_from_a_file_or_from_the_configs_headers(
    bare, protected, write_config, transport
):
    url, file = f"{protected[0]}/{transport}", protected[1]
    call = ["--call", "list_services"]
    assert "LoanService" in bare("--server", url, "--token-file", file, *call).stdout
    bare.environment["TOKEN"] = TOKEN
    config = write_config(library={"url": url, "headers": {"Authorization": "Bearer ${TOKEN}"}})
    assert "LoanService" in bare(*config, *call).stdout
    assert "--token-file" in bare("--server", url, *call, status=1).complaint


def test_a_token_file_is_refused_with_two_urls(bare, protected):
    url, file = protected
    servers = ["--server", f"{url}/mcp", "--server", f"{url}/sse"]
    assert "headers" in bare(*servers, "--token-file", file, "--list-tools", status=2).stderr


@pytest.mark.parametrize("transport", ["mcp", "sse"])
def test_loopback_is_not_sent_to_a_proxy(ask, model, host, protected, transport):
    with listen(host) as closed:
        proxy = "http://{}:{}".format(*closed.getsockname())
    ask.environment |= dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], proxy)
    url, file = protected
    model.will(GET_LOAN, "Direct.")
    ask(
        "--server",
        f"{url.replace('127.0.0.1', 'localhost')}/{transport}",
        "--token-file",
        file,
        "?",
    )
    assert "due_at" in model.requests[1].last


def test_list_tools_shows_every_page(bare, witness):
    listing = bare(*witness.flags, "--list-tools").stdout
    for name in ["echo", "note"]:
        assert f"The {name} tool." in listing


def test_call_runs_a_write_without_yes_and_prints_its_text(bare, witness):
    assert bare(*witness.flags, "--call", "note", "--args", '{"text": "é"}').stdout == "noted\n"
    assert witness.calls == [("note", {"text": "é"})]


def test_call_exits_1_on_an_error_result(bare):
    run = bare(*stdio(*protobuf_mcp()), "--call", "get_schema", "--args", '{"nmae": 1}', status=1)
    assert "`nmae`" in run.stdout + run.stderr


def test_tools_hides_the_others_from_the_model(ask, model, witness):
    model.will(Call("note", {"text": "x"}), "No.")
    ask(*witness.flags, "--yes", "--tools", "echo,ping", "Note it.")
    assert set(model.requests[0].schemas) == {"echo", "ping"}
    assert witness.calls == []
