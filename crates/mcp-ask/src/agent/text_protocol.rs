//! Calls and answers as plain text, for a model without native tool calls.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Match, Regex};
use serde_json::Value;

use super::ports::{Call, RawCall, Tool};
use super::written::leaves_a_fence_open;

/// Left to itself, a model goes on to invent the result.
pub(super) const STOP: &str = "\nObservation:";

pub(super) const FORMAT: &str = "To use a tool, write exactly this and stop:\n\
    Action: the tool's name\n\
    Action Input: its arguments, as one JSON object\n\
    When you know the answer, write:\n\
    Final Answer: the answer";

/// Models also make the labels bold or headings, and write a full-width colon in Japanese.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let at_line_start = r"^[ \t#>*_]*(action|observation|thought)";
    let anywhere = r"(?:^[ \t#>]*)?[*_]*(action[ _]input|final[ _]answer)";
    Regex::new(&format!(
        r"(?im)(?:{anywhere}|{at_line_start})[*_]*[ \t]*[:：](?:\*\*|__)?"
    ))
    .expect("a valid pattern")
});

pub(super) fn instructions(tools: &[Tool]) -> String {
    let mut text = String::from("\n\nTools:\n");
    for tool in tools {
        let (name, parameters) = (&tool.name, &tool.parameters);
        writeln!(text, "- {name}: {}", tool.description).ok();
        writeln!(text, "  Arguments: {parameters}").ok();
    }
    text + "\n" + FORMAT + "\nA tool's result comes back to you as \"Observation:\"."
}

pub(super) fn write(remark: &str, calls: impl Iterator<Item = Call>) -> String {
    let mut text = remark.to_owned();
    for Call {
        name, arguments, ..
    } in calls
    {
        let arguments = Value::Object(arguments);
        write!(text, "\nAction: {name}\nAction Input: {arguments}").ok();
    }
    text.trim_start().to_owned()
}

pub(super) fn observation(result: &str) -> String {
    format!("Observation: {result}")
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Parts<'a> {
    /// What comes before any call or answer.
    pub(super) remark: &'a str,
    pub(super) calls: Vec<RawCall>,
    pub(super) answer: Option<String>,
}

/// `None` if the text has no label of the protocol.
pub(super) fn parse<'a>(text: &'a str, tools: &[Tool]) -> Option<Parts<'a>> {
    let mut labels = LABEL.captures_iter(text).peekable();
    let mut is_in_protocol = false;
    let mut parts = Parts {
        remark: text.trim(),
        ..Parts::default()
    };
    while let Some(label) = labels.next() {
        let place = label.get_match();
        let name = label.get(1).or(label.get(2))?.as_str().to_lowercase();
        let name = name.replace('_', " ");
        let rest = text[place.end()..].trim_start();
        let next = labels.peek().map(|next| next.get_match());
        let body = text[place.end()..next.map_or(text.len(), |it| it.start())].trim();
        let has_input = next.is_some_and(|it| it.as_str().to_lowercase().contains("input"));
        let before = text[..place.start()].trim();
        if name == "action" && !is_in_protocol && !has_input && is_advice(before, body, tools) {
            continue;
        }
        is_in_protocol = true;
        if name == "thought" {
            continue;
        }
        if parts.calls.is_empty() {
            parts.remark = before;
        }
        let arguments = match (name.as_str(), parts.calls.last_mut()) {
            ("action", _) => {
                let (name, arguments) = action(body, rest);
                parts.calls.push(RawCall {
                    id: String::new(),
                    name: name.to_owned(),
                    arguments: arguments.to_owned(),
                });
                arguments
            }
            ("action input", Some(call)) => {
                let arguments = leading_object(rest).unwrap_or(body);
                // Nothing after the label is a call that stops short, not one without arguments.
                call.arguments = if arguments.is_empty() {
                    "(nothing)"
                } else {
                    arguments
                }
                .to_owned();
                arguments
            }
            ("final answer", None) => {
                parts.answer = Some(answer_after(place, text));
                break;
            }
            // Whatever follows a call was written without its result.
            _ => break,
        };
        // A string among the arguments may hold what looks like a label.
        let end = offset_after(text, arguments);
        while labels.next_if(|it| it.get_match().start() < end).is_some() {}
    }
    // "Action: None" is how some models say that they need no tool.
    let is_idle = |call: &RawCall| ["none", "n/a", ""].contains(&call.name.to_lowercase().as_str());
    if !parts.calls.is_empty() && parts.calls.iter().all(is_idle) {
        parts.calls.clear();
        let mut labels = LABEL.captures_iter(text);
        let answer = labels.find(|label| label[0].to_lowercase().contains("answer"));
        parts.answer = answer.map(|label| answer_after(label.get_match(), text));
    }
    is_in_protocol.then_some(parts)
}

/// Whether an `Action:` without input is for the reader, as in "Action: restart the router."
fn is_advice(before: &str, body: &str, tools: &[Tool]) -> bool {
    let (name, arguments) = action(body, body);
    let is_tool = |name| Tool::named(name, tools).is_some();
    let first_word = name.split(' ').next().unwrap_or_default();
    let is_phrase = !name.is_ascii() || first_word != name && !is_tool(first_word);
    let has_arguments = arguments.starts_with(['{', '`']) || name == "json";
    !is_tool(name) && !has_arguments && (is_phrase || !before.is_empty())
}

/// Without the end of a fence or an emphasis that began before the label.
fn answer_after(label: Match<'_>, text: &str) -> String {
    let is_plain = |c: char| !"*_".contains(c);
    let marks = label.as_str();
    let opening = marks[..marks.find(char::is_alphabetic).unwrap_or(0)].trim_matches(is_plain);
    let closing = marks.rsplit(char::is_alphabetic).next().unwrap_or_default();
    let closing = closing.trim_matches(is_plain);
    let mut answer = text[label.end()..].to_owned();
    if opening.is_empty() {
        answer.insert_str(0, closing);
    } else if closing.is_empty() && answer.matches(opening).count() % 2 == 1 {
        answer = answer.replacen(opening, "", 1);
    }
    if leaves_a_fence_open(&text[..label.start()])
        && leaves_a_fence_open(&answer)
        && let Some(fence) = answer.rfind("```")
    {
        answer.replace_range(fence..fence + 3, "");
    }
    answer.trim().to_owned()
}

/// The name, and any arguments that follow it directly, as in `do_ping({"target": "a"})`.
/// `body` is the start of `rest`, up to the next label.
fn action<'a>(body: &'a str, rest: &'a str) -> (&'a str, &'a str) {
    let end = body.find(['\n', '(', '{']).unwrap_or(body.len());
    let after_name = |text: &'a str| text[end..].trim().trim_start_matches('(');
    let arguments =
        leading_object(after_name(rest)).unwrap_or(after_name(body).trim_end_matches(')'));
    let is_decoration = |c: char| c.is_whitespace() || "`*\"'[].,".contains(c);
    (body[..end].trim_matches(is_decoration), arguments)
}

/// The whole JSON object that `text` starts with, in a code fence or not. `None` if what
/// follows may be more of the arguments, as after a brace that closed too early.
fn leading_object(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('`');
    let text = text.strip_prefix("json").unwrap_or(text).trim_start();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let is_object = values.next()?.ok()?.is_object();
    let (object, after) = text.split_at(values.byte_offset());
    let same_line = after.lines().next().unwrap_or_default();
    let same_line = &same_line[..LABEL
        .find(same_line)
        .map_or(same_line.len(), |it| it.start())];
    let goes_on = same_line.contains(|c: char| !c.is_whitespace() && !"`*).;。".contains(c))
        || after.trim_start().starts_with([',', '"', '\'', '{', '}']);
    (is_object && !goes_on).then_some(object)
}

fn offset_after(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr() + part.len()
}
