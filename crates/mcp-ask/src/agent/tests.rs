//! The loop against a scripted model, with no I/O. `tests/ask` has the runs against real servers.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::ports::{Arguments, Call, Message, Permission, Prompt, Reply, Tool, ToolResult};
use super::*;

type Prompts = Rc<RefCell<Vec<Vec<Message>>>>;

struct Script {
    turns: VecDeque<Result<String, ModelError>>,
    prompts: Prompts,
}

impl Model for Script {
    async fn reply(
        &mut self,
        prompt: &Prompt<'_>,
        mut receive: impl FnMut(Piece),
    ) -> Result<Reply, ModelError> {
        self.prompts.borrow_mut().push(prompt.messages.clone());
        for character in self.turns.pop_front().expect("another turn")?.chars() {
            receive(Piece::Text(character.into()));
        }
        Ok(Reply {
            ending: Ending::Finished,
            ..Reply::default()
        })
    }
}

/// `echo` returns its `text`, `times` times.
struct Echo(Vec<Tool>, RefCell<Vec<Value>>);

impl Tools for Echo {
    fn list(&self) -> &[Tool] {
        &self.0
    }

    async fn call(&self, _: &str, arguments: Arguments, _: &CancellationToken) -> ToolResult {
        let arguments = Value::from(arguments);
        let times = arguments["times"].as_u64().unwrap_or(1) as usize;
        let text = arguments["text"].as_str().unwrap_or_default().repeat(times);
        self.1.borrow_mut().push(arguments);
        ToolResult {
            text,
            is_error: false,
        }
    }
}

impl User for Vec<Value> {
    fn see(&mut self, event: Event<'_>) {
        self.extend(serde_json::to_value(event));
    }

    async fn permit(&mut self, _: &Call, _: &CancellationToken) -> Permission {
        Permission::Granted
    }
}

struct Run {
    calls: Vec<Value>,
    events: Vec<Value>,
    prompts: Vec<Vec<Message>>,
}

impl Run {
    fn texts(&self, kind: &str) -> Vec<&str> {
        let events = self.events.iter().filter(|event| event["type"] == kind);
        events
            .map(|event| event["text"].as_str().unwrap())
            .collect()
    }

    fn last_prompt(&self) -> String {
        format!("{:?}", self.prompts.last().unwrap())
    }
}

fn run(
    protocol: Protocol,
    context: Option<usize>,
    questions: &[&str],
    turns: Vec<Result<String, ModelError>>,
) -> Run {
    let echo = Tool {
        name: "echo".into(),
        description: String::new(),
        parameters: json!({ "properties": { "text": {} } }),
        read_only: true,
    };
    let write = Tool {
        name: "write".into(),
        read_only: false,
        ..echo.clone()
    };
    let tools = Echo(vec![echo, write], RefCell::default());
    let prompts = Prompts::default();
    let script = Script {
        turns: turns.into(),
        prompts: prompts.clone(),
    };
    let settings = Settings {
        system: String::new(),
        max_iterations: 10,
        context,
        protocol,
    };
    let mut agent = Agent::new(script, &tools, settings);
    let mut events = Vec::new();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    for question in questions {
        runtime.block_on(agent.ask(question, &mut events, &CancellationToken::new()));
    }
    Run {
        calls: tools.1.take(),
        events,
        prompts: prompts.take(),
    }
}

fn then_answer(protocol: Protocol, turn: &str) -> Run {
    run(
        protocol,
        None,
        &["q"],
        vec![Ok(turn.into()), Ok("done".into())],
    )
}

fn echo(text: &str, times: usize) -> Result<String, ModelError> {
    Ok(json!({ "name": "echo", "arguments": { "text": text, "times": times } }).to_string())
}

#[test]
fn a_call_is_understood_however_a_model_dresses_it() {
    for turn in [
        "Thought: hm\nAction: echo\nAction Input: {\"text\": \"Final Answer: a\"}",
        "**Action:** `echo`\n**Action Input:**\n```json\n{\n\"text\": \"Final Answer: a\"\n}\n```",
        "action：echo action_input：{\"text\": \"Final Answer: a\"}",
        "Action: echo\nAction Input: {\"text\": \"Final Answer: a\"}\nObservation: b\nFinal Answer: b",
        "Action: echo({\"text\": \"Final Answer: a\"})",
        "<think>Action: none</think><tool_call>{\"name\": \"echo\", \"arguments\": {\"text\": \"Final Answer: a\"}}</tool_call>",
        "```json\n{\"name\": \"echo\", \"parameters\": {\"text\": \"Final Answer: a\"}}\n```",
        r#"{"name": "echo", "arguments": "{\"text\": \"Final Answer: a\"}"}"#,
    ] {
        for protocol in [Protocol::Text, Protocol::Native] {
            let run = then_answer(protocol, turn);
            assert_eq!(run.calls, [json!({ "text": "Final Answer: a" })], "{turn}");
            assert_eq!(run.texts("answer"), ["done"], "{turn}");
        }
    }
}

#[test]
fn no_cut_of_a_call_runs_it_or_passes_for_an_answer() {
    for (call, begun) in [
        (
            "Action: echo\nAction Input: {\"text\": \"10.0.0.1\"}",
            "Action: echo\nAction Input:",
        ),
        (
            "<tool_call>{\"name\": \"echo\", \"arguments\": {\"text\": \"10.0.0.1\"}}",
            "<tool_call>",
        ),
        (
            "{\"name\": \"echo\", \"arguments\": {\"text\": \"10.0.0.1\"}}",
            "{\"name\": \"echo",
        ),
    ] {
        for cut in begun.len()..call.len() {
            let run = then_answer(Protocol::Text, &call[..cut]);
            assert_eq!(
                (run.calls.len(), run.texts("answer")),
                (0, vec!["done"]),
                "{}",
                &call[..cut]
            );
        }
    }
}

#[test]
fn an_answer_that_only_resembles_a_call_is_an_answer() {
    for answer in [
        "The disk is full.\nAction: free some space.",
        "Qwen writes `<tool_call>` around a call, and `<think>` and `</think>` around thoughts.",
        r#"{"name": "echo", "description": "Returns its text"}"#,
        r#"{"name": "router"}"#,
    ] {
        assert_eq!(
            then_answer(Protocol::Native, answer).texts("answer"),
            [answer]
        );
    }
    for (turn, answer) in [
        (
            "Thought: easy\nFinal Answer: 満杯です。\nAction: 消す",
            "満杯です。\nAction: 消す",
        ),
        ("Action: None\nFinal Answer: 4", "4"),
        ("Just 4.", "Just 4."),
    ] {
        assert_eq!(then_answer(Protocol::Text, turn).texts("answer"), [answer]);
    }
}

const READ: &str = r#"{"name": "echo", "arguments": {"text": "a"}}"#;
const WRITE: &str = r#"{"name": "write", "arguments": {"text": "a"}}"#;

fn check_sent_back(turn: &str, reason: &str) {
    for protocol in [Protocol::Text, Protocol::Native] {
        let run = then_answer(protocol, turn);
        assert_eq!(
            (run.calls.len(), run.texts("answer")),
            (0, vec!["done"]),
            "{turn}"
        );
        assert!(run.last_prompt().contains(reason), "{}", run.last_prompt());
    }
}

#[test]
fn a_call_never_runs_with_only_some_of_its_arguments() {
    for turn in [
        r#"<tool_call>{"name": "write", "text": "a"}</tool_call>"#,
        r#"<tool_call>{"name": "write", "id": 7}</tool_call>"#,
        r#"{"name": "echo", "text": "a"}"#,
        r#"{"name": "echo", "arguments": {"text": "a"}, "times": 2}"#,
    ] {
        check_sent_back(turn, "outside `arguments`");
    }
    for turn in [
        "Action: write\nAction Input: {\"text\": \"a\"}, \"force\": false}",
        "Action: write\nAction Input: {\"text\": \"a\"}\n\"force\": false}",
        "Action: write({\"text\": \"a\"}, force=false)",
        &format!("<tool_call>{WRITE}, \"force\": false}}</tool_call>"),
        &format!("<tool_call>{WRITE}</tool_call><tool_call>{{\"na"),
    ] {
        check_sent_back(turn, "not run");
    }
    let run = then_answer(Protocol::Text, "Action: write");
    assert!(run.calls.is_empty() && run.last_prompt().contains("no Action Input"));
}

#[test]
fn a_whole_call_in_json_runs_in_any_wrapping() {
    for turn in [
        &format!("Let me check.\n{READ}"),
        &format!("Let me check.\n```json\n{READ}\n```"),
        &format!("[{READ}]"),
        &format!("`{READ}`"),
        &format!("[TOOL_CALLS][{WRITE}]"),
        &format!("<|python_tag|>{WRITE}<|eom_id|>"),
        &format!("```xml\n<tool_call>{READ}</tool_call>\n```"),
        &format!(r#"{{"tool_calls": [{{"type": "function", "function": {READ}}}]}}"#),
        r#"{"type": "function", "name": "echo", "parameters": {"text": "a"}}"#,
        r#"{"arguments": {"text": "a"}, "name": "echo"}"#,
        r#"{"action": "echo", "action_input": {"text": "a"}}"#,
        r#"<tool_call>{"name": "write", "args": {"text": "a"}}</tool_call>"#,
    ] {
        for protocol in [Protocol::Text, Protocol::Native] {
            let run = then_answer(protocol, turn);
            assert_eq!(run.calls, [json!({ "text": "a" })], "{turn}");
            assert_eq!(run.texts("answer"), ["done"], "{turn}");
        }
    }
}

#[test]
fn a_call_in_another_syntax_is_sent_back() {
    for turn in [
        "{'name': 'echo', 'arguments': {'text': 'a'}}",
        "<function=echo>\n<parameter=text>a</parameter>\n</function>",
        "[echo(text=\"a\")]",
        "[TOOL_CALLS]echo[ARGS]{\"text\": \"a\"}",
    ] {
        check_sent_back(turn, "could not be parsed");
    }
}

#[test]
fn a_write_that_may_be_an_example_is_never_run() {
    for turn in [
        WRITE,
        &format!("For example:\n```json\n{WRITE}\n```"),
        &format!("For example:\n```\n<tool_call>{WRITE}</tool_call>\n```"),
        &format!("For example: <tool_call>{WRITE}</tool_call>"),
        &format!("<tool_call>{WRITE}</tool_call>\nis how to write."),
        "For example:\n```\nAction: write\nAction Input: {\"text\": \"a\"}\n```",
    ] {
        check_sent_back(turn, "only an example");
    }
}

#[test]
fn an_answer_can_show_an_example_call() {
    let prose = "There are two tools, and each of them takes a text.\nOne of them writes it.";
    let fenced = format!("{prose}\n```json\n{WRITE}\n```\n{prose}");
    let inline = format!("Call `{WRITE}`.");
    for (turns, answer) in [
        (vec![inline.clone()], &inline),
        (vec![format!("Final Answer: {fenced}")], &fenced),
        (vec![fenced.clone(), fenced.clone()], &fenced),
    ] {
        for protocol in [Protocol::Text, Protocol::Native] {
            let run = run(
                protocol,
                None,
                &["q"],
                turns.iter().cloned().map(Ok).collect(),
            );
            assert_eq!(
                (run.calls.len(), run.texts("answer")),
                (0, vec![answer.as_str()])
            );
        }
    }
}

#[test]
fn advice_under_the_label_action_is_an_answer() {
    for answer in [
        "Router is down.\n\n**Action:** restart the router.",
        "**Action:** restart the router.",
        "It is up.\nAction: None",
    ] {
        assert_eq!(
            then_answer(Protocol::Text, answer).texts("answer"),
            [answer]
        );
    }
    for turn in [
        "Action: ecko",
        "Hm.\nAction: the echo tool\nAction Input: {}",
    ] {
        assert!(
            then_answer(Protocol::Text, turn)
                .last_prompt()
                .contains("unknown tool")
        );
    }
}

#[test]
fn what_wraps_a_final_answer_is_not_part_of_it() {
    for (turn, answer) in [
        ("**Final Answer: up**", "up"),
        ("**Final Answer:** **up**", "**up**"),
        ("Final Answer:**up**", "**up**"),
        ("```\nFinal Answer: up\n```", "up"),
        ("Final Answer:\n```\nup\n```", "```\nup\n```"),
    ] {
        for protocol in [Protocol::Text, Protocol::Native] {
            assert_eq!(then_answer(protocol, turn).texts("answer"), [answer]);
        }
    }
}

#[test]
fn inline_thinking_is_not_part_of_the_answer() {
    for turn in [
        "\n<think>a < b</think>\n\n答え",
        "<thinking>a < b</thinking>答え",
        "a < b</think>答え",
    ] {
        let run = then_answer(Protocol::Native, turn);
        assert_eq!(
            (run.texts("thinking"), run.texts("answer")),
            (vec!["a < b"], vec!["答え"])
        );
    }
    let unclosed = then_answer(Protocol::Native, "<think>and so");
    assert_eq!(unclosed.texts("answer"), ["done"]);
    assert!(unclosed.last_prompt().contains("empty"));
}

#[test]
fn an_old_result_gives_way_before_the_newest() {
    let turns = vec![echo("old ", 1500), echo("new ", 1500), Ok("done".into())];
    let run = run(Protocol::Native, Some(4000), &["question"], turns);
    assert_eq!(run.texts("notice").len(), 1);
    let prompt = run.last_prompt();
    assert!(prompt.contains(&"new ".repeat(1500)) && !prompt.contains(&"old ".repeat(1500)));
    assert!(prompt.contains("question") && prompt.contains("of 6000 bytes"));
}

#[test]
fn the_reply_lends_room_to_a_result_that_then_fits_whole() {
    let turns = vec![echo("1", 3200), Ok("done".into())];
    let run = run(Protocol::Native, Some(4000), &["question"], turns);
    assert!(run.texts("notice").is_empty() && run.last_prompt().contains(&"1".repeat(3200)));
}

#[test]
fn a_prompt_that_the_provider_refuses_is_sent_again_shorter() {
    let turns = vec![
        echo("word ", 5000),
        Err(ModelError::PromptTooLong),
        Ok("done".into()),
    ];
    let run = run(Protocol::Native, None, &["question"], turns);
    assert_eq!(run.texts("answer"), ["done"]);
    assert!(run.texts("notice")[0].starts_with("shortened the result of echo"));
}

#[test]
fn a_long_chat_forgets_its_oldest_questions_and_says_so() {
    let turns = (0..3).map(|_| Ok("answer ".repeat(250))).collect();
    let run = run(
        Protocol::Native,
        Some(1200),
        &["first", "second", "third"],
        turns,
    );
    let prompt = run.last_prompt();
    assert!(!prompt.contains("first") && prompt.contains("second") && prompt.contains("third"));
    assert!(run.texts("notice")[0].contains("oldest questions (1)"));
}

#[test]
fn the_findings_are_given_when_the_last_call_cannot_fit() {
    let turns = vec![echo("found", 1), echo(&"long ".repeat(2000), 0)];
    let run = run(Protocol::Native, Some(1000), &["question"], turns);
    assert!(run.texts("error")[0].contains("last calls"));
    assert!(run.texts("answer")[0].contains("found"));
}

#[test]
fn a_question_that_cannot_fit_is_refused_unsent() {
    let run = run(
        Protocol::Native,
        Some(1000),
        &[&"長い".repeat(2000)],
        Vec::new(),
    );
    assert!(run.prompts.is_empty() && run.texts("error")[0].contains("--context"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

    #[test]
    fn whatever_the_model_writes_the_run_ends_in_an_answer(
        turns in prop::collection::vec(
            r#"(Action: |Action Input: |Final Answer:|Observation:|<think>|</think>|<tool_call>|\{"name": "echo"|"arguments"|[{}"`:\n 漢]|echo){0,12}"#,
            11,
        ),
        is_native: bool,
    ) {
        let protocol = if is_native { Protocol::Native } else { Protocol::Text };
        let run = run(protocol, None, &["q"], turns.into_iter().map(Ok).collect());
        prop_assert_eq!((run.texts("answer").len(), run.texts("error").len()), (1, 0));
    }

    #[test]
    fn results_of_any_size_leave_the_question_in_a_prompt_that_fits(
        sizes in prop::collection::vec(0..5000usize, 1..8),
        context in 3000..8000usize,
    ) {
        let turns = sizes.iter().map(|&times| echo("漢", times)).chain([Ok("done".into())]);
        let run = run(Protocol::Native, Some(context), &["question"], turns.collect());
        prop_assert_eq!(run.texts("answer"), ["done"]);
        for prompt in &run.prompts {
            let prompt = format!("{prompt:?}");
            prop_assert!(prompt.contains("question") && prompt.matches('漢').count() < context * 7 / 8);
        }
    }
}
