"""What a person sees and types, in tmux."""

import re
import subprocess
import unicodedata

import pytest
from turns import Call, Pause, Think

from support.processes import PATIENCE_SECONDS, wait_until

WIDTH = 50
# The shell outlives Ctrl-C, and keeps the screen after the program has ended.
REPORT_EXIT = 'trap : INT; "$@"; echo "[exit $?]"; exec cat'

MARKDOWN = """\
# Findings

The **server** is `high`, and this sentence goes on for long enough to need a second line.

- first item
  - inner item
1. numbered

| Node | State |
|---|---|
| server | high |
| 複合機プリンター | warn |

```rust
fn main() {
    let product = a * b * c;
}
```
"""
JAPANESE = "サーバーのディスクが一杯になったため、社内ポータルが応答できなくなっています。" * 3


def columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(it) in "WF" else 1 for it in text)


class Terminal:
    def __init__(self, ask, socket):
        self._ask = ask
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", socket]

    def tmux(self, *arguments) -> str:
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        return subprocess.check_output(
            [*self._tmux, *arguments], env=environment, encoding="utf-8", timeout=PATIENCE_SECONDS
        )

    def start(self, *arguments: str, height: int = 50) -> None:
        self._ask.environment["TERM"] = "tmux-256color"
        size = ["-x", str(WIDTH), "-y", str(height)]
        command = ["sh", "-c", REPORT_EXIT, "sh", *self._ask.command(*arguments)]
        self.tmux("new-session", "-d", *size, *command)

    def screen(self, *flags: str) -> str:
        """With the scrollback. A line that the terminal had to wrap is joined again."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-", *flags)

    def wait_for(self, text: str) -> str:
        wait_until(lambda: text in self.screen(), self.screen)
        return self.screen()

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def wait_for_prompt(self, after: str = "") -> None:
        """Keys typed before the line editor is ready would be read by the terminal's own."""
        prompt = re.compile(rf"(?s){re.escape(after)}.*^[^\n]*[>›❯]\s*\Z", re.MULTILINE)
        wait_until(lambda: prompt.search(self.screen()), self.screen)


@pytest.fixture
def terminal(ask, witness, tmp_path):
    ask.flags += witness.flags
    terminal = Terminal(ask, tmp_path / "tmux")
    yield terminal
    terminal.tmux("kill-server")


def test_thinking_and_the_answer_appear_as_they_stream(terminal, model):
    thought, drafted = Pause(), Pause()
    model.will([Think("まず考えます。"), thought, "The **first** half, ", drafted, "the second."])
    terminal.start("Well?")
    terminal.wait_for("まず考えます。")
    thought.set()
    terminal.wait_for("half,")
    drafted.set()
    screen = terminal.wait_for("[exit 0]")
    assert "The first half, the second." in screen
    assert screen.count("half") == screen.count("まず考えます。") == 1


def test_a_draft_taller_than_the_screen_leaves_one_copy_of_the_answer(terminal, model):
    model.will("".join(f"- 項目 {number}.\n" for number in range(30)))
    terminal.start("Well?", height=10)
    screen = terminal.wait_for("[exit 0]")
    assert re.findall(r"項目 (\d+)", screen) == [str(number) for number in range(30)]


def test_markdown_is_rendered(terminal, model):
    model.will(MARKDOWN)
    terminal.start("Well?")
    screen = terminal.wait_for("[exit 0]")
    lines = [line.rstrip() for line in screen.splitlines()]

    def start(text: str) -> int:
        (line,) = (line for line in lines if text in line)
        return columns(line[: line.index(text)])

    for markup in ["**", "`", "|---"]:
        assert markup not in screen
    assert re.search(r"\x1b\[[\d;]+m[# ]*Findings", terminal.screen("-e"))
    assert max(map(columns, lines)) <= WIDTH
    assert "long enough to need a second line." in " ".join(screen.split())
    assert 0 < start("first item") < start("inner item")
    assert "1. numbered" in screen
    (row,) = (line for line in lines if re.search(r"server\W+high", line))
    assert start("State") == start("warn") == columns(row[: row.index("high")])
    assert start("let product = a * b * c;") == start("fn main() {") + 4


def test_japanese_wraps_within_the_width_and_loses_nothing(terminal, model):
    model.will(f"{JAPANESE}\n\n| 名前 | 説明 |\n|---|---|\n| server | {'長い説明' * 12} |")
    terminal.start("なぜ？")
    screen = terminal.wait_for("[exit 0]")
    lines = [line.strip() for line in screen.splitlines()]
    assert WIDTH - 6 < max(map(columns, lines)) <= WIDTH
    assert JAPANESE in "".join(lines)
    assert screen.count("長") == 12
    assert not any(line.startswith(("、", "。")) for line in lines)


@pytest.mark.parametrize(("keys", "runs"), [(["y"], True), (["n"], False), ([], False)])
def test_a_write_is_shown_and_waits_for_a_yes(terminal, model, witness, keys, runs):
    model.will(Call("note", {"text": "milk"}), "Done.")
    terminal.start("Write it down.")
    screen = terminal.wait_for("[y/N]")
    assert "note" in screen
    assert "milk" in screen
    assert witness.calls == []
    terminal.press(*keys, "Enter")
    terminal.wait_for("[exit 0]")
    assert bool(witness.calls) == (model.requests[1].last == "noted") == runs


def test_the_confirmation_shows_the_arguments_when_stderr_is_redirected(terminal, ask, model):
    model.will(Call("note", {"text": "milk"}), "Done.")
    ask.wrapper = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
    terminal.start("Write it down.")
    assert "milk" in terminal.wait_for("[y/N]")
    terminal.press("n", "Enter")
    terminal.wait_for("[exit 0]")


def test_a_yes_typed_before_the_question_does_not_count(terminal, model, witness):
    pause = Pause()
    model.will([Think("Hm.\n"), pause, Call("note", {"text": "milk"})], "Done.")
    terminal.start("Write it down.")
    terminal.wait_for("Hm.")
    terminal.press("yes", "Enter")
    terminal.wait_for("yes")
    pause.set()
    terminal.wait_for("[y/N]")
    terminal.press("n", "Enter")
    terminal.wait_for("[exit 0]")
    assert witness.calls == []


def test_ctrl_c_at_the_confirmation_runs_nothing(terminal, model, witness):
    model.will(Call("note", {"text": "milk"}))
    terminal.start("Write it down.")
    terminal.wait_for("[y/N]")
    terminal.press("C-c")
    terminal.wait_for("[exit 130]")
    assert witness.calls == []


def test_a_chat_has_history_and_line_editing(terminal, model):
    model.will("First answer.", "Second answer.")
    terminal.start()
    terminal.wait_for_prompt()
    terminal.press("is 東京都", "BSpace", " up", "C-a", "Tell me: ", "Enter")
    terminal.wait_for_prompt(after="First answer.")
    terminal.press("Up", " now", "Enter")
    terminal.wait_for_prompt(after="Second answer.")
    terminal.press("C-d")
    terminal.wait_for("[exit 0]")
    assert model.requests[1].said_by("user") == ["Tell me: is 東京 up", "Tell me: is 東京 up now"]
    assert model.requests[1].said_by("assistant") == ["First answer."]


# This provider refuses a history in which the cancelled call has no result.
@pytest.mark.parametrize("dialect", ["anthropic"])
def test_ctrl_c_in_a_chat_cancels_the_call_and_spares_the_server(terminal, model, witness):
    model.will(Call("hang"), Call("ping", {"host": "alpha"}), "Still here.")
    terminal.start()
    terminal.wait_for_prompt()
    terminal.press("Wait.", "Enter")
    wait_until(lambda: witness.calls, terminal.screen)
    terminal.press("C-c")
    witness.check_that_the_call_was_cancelled()
    terminal.wait_for_prompt(after="hang")
    terminal.press("Ping.", "Enter")
    terminal.wait_for_prompt(after="Still here.")
    assert model.requests[-1].last == "alpha is alive"
    terminal.press("C-d")
    terminal.wait_for("[exit 0]")
    witness.check_that_it_ended()
