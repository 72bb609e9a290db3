//! Finds calls that a model wrote into its text as JSON, in whatever wrapping, and signs of calls
//! in any other form. Whether they were meant to be run is for `reading` to judge.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::ports::{RawCall, Tool};

const NAME_KEYS: [&str; 5] = ["name", "action", "tool", "tool_name", "function"];
const ARGUMENT_KEYS: [&str; 6] = [
    "arguments",
    "parameters",
    "args",
    "params",
    "input",
    "action_input",
];
const IDLE_KEYS: [&str; 3] = ["type", "id", "index"];
const ENVELOPE_KEYS: [&str; 4] = ["function", "function_call", "tool_call", "tool_calls"];

/// What the chat templates of Qwen, Mistral and Llama put before a call.
const MARK: &str = r"(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)[\s\[]*";

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"``+|`[^`\n]+`|\{"));
static MARK_AT_END: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?m)^{MARK}\z")));
static WRAPPING_AT_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:<[/|]?\w+\|?>|\[TOOL_CALLS\]|(?:```|~~~)\w*|[\s\[\],;`])*\z"));
/// Where it captures a name, that has to be a tool's.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let as_key = format!(r#"["'](?:{})["']\s*:\s*["']([\w-]+)"#, NAME_KEYS.join("|"));
    let as_code = r"^[\[ ]*([\w-]+)(?:\(\w+ ?=|[( ]?\{)";
    pattern(&format!(
        r#"(?m){MARK}|<function[= ]|<invoke |["']arguments["']\s*:|{as_key}|{as_code}"#
    ))
});

pub(super) struct Written<'a> {
    pub(super) start: usize,
    /// The prose before the first call.
    pub(super) remark: &'a str,
    /// The error says why one of them is not whole.
    pub(super) calls: Result<Vec<RawCall>, String>,
    /// Whether a template's mark announces them, on a new line and outside a code fence.
    pub(super) is_marked: bool,
    /// The bytes of prose between and after them.
    pub(super) sequel: usize,
}

pub(super) fn find<'a>(text: &'a str, tools: &[Tool]) -> Option<Written<'a>> {
    let scan = Scan::of(text, tools);
    let (spans, calls) = match scan.first_sign(tools) {
        None => (scan.spans, scan.calls.into_iter().collect()),
        Some(sign) => {
            let start = scan.spans.first().map_or(sign, |it| it.start.min(sign));
            let end = text[sign..].find("\n\n").map_or(text.len(), |it| sign + it);
            let reason = (scan.syntax_error).unwrap_or_else(|| {
                "it is not a JSON object with `name` and `arguments`".to_owned()
            });
            (std::iter::once(start..end).collect(), Err(reason))
        }
    };
    let start = spans.first()?.start;
    let lead = &text[..start];
    let next_starts = spans[1..].iter().map(|it| it.start).chain([text.len()]);
    let gaps = spans.iter().zip(next_starts);
    Some(Written {
        start,
        remark: prose(lead),
        calls,
        is_marked: MARK_AT_END.is_match(lead) && !leaves_a_fence_open(lead),
        sequel: gaps.map(|(it, end)| prose(&text[it.end..end]).len()).sum(),
    })
}

/// `text` without the fences, brackets and tags at its end.
pub(super) fn prose(text: &str) -> &str {
    let end = WRAPPING_AT_END
        .find(text)
        .map_or(text.len(), |it| it.start());
    &text[..end]
}

pub(super) fn leaves_a_fence_open(text: &str) -> bool {
    ["```", "~~~"]
        .iter()
        .any(|fence| text.matches(fence).count() % 2 == 1)
}

#[derive(Default)]
struct Scan {
    /// Of the objects that hold calls.
    spans: Vec<Range<usize>>,
    calls: Vec<Result<RawCall, String>>,
    /// The text, with whole objects and inline code overwritten by their first character.
    masked: String,
    syntax_error: Option<String>,
}

impl Scan {
    fn of(text: &str, tools: &[Tool]) -> Self {
        let mut scan = Self::default();
        while let Some(opening) = OPENING.find_at(text, scan.masked.len()) {
            let start = opening.start();
            scan.masked += &text[scan.masked.len()..start];
            let length = match opening.as_str() {
                "{" => scan.object(text, start, tools),
                // Inline code is a mention, unless it is all that was said.
                code if code == text => 1,
                code => code.len(),
            };
            scan.masked += &text[start..=start].repeat(length);
        }
        scan.masked += &text[scan.masked.len()..];
        scan
    }

    /// Returns how many bytes it has dealt with.
    fn object(&mut self, text: &str, start: usize, tools: &[Tool]) -> usize {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        match values.next() {
            Some(Ok(object)) => {
                let calls = calls_in(&object, tools);
                if !calls.is_empty() {
                    self.spans.push(start..start + values.byte_offset());
                    self.calls.extend(calls);
                }
                return values.byte_offset();
            }
            Some(Err(error)) if self.syntax_error.is_none() => {
                self.syntax_error = Some(error.to_string());
            }
            _ => {}
        }
        1
    }

    /// Where something starts like a call, and is not one of the objects.
    fn first_sign(&self, tools: &[Tool]) -> Option<usize> {
        let is_found = |at| self.spans.binary_search_by_key(&at, |it| it.start).is_ok();
        let mut signs = SIGN.captures_iter(&self.masked);
        let sign = signs.find(|sign| match sign.get(1).or(sign.get(2)) {
            Some(name) => Tool::named(name.as_str(), tools).is_some(),
            None => !is_found(sign.get_match().end()),
        });
        Some(sign?.get_match().start())
    }
}

fn calls_in(value: &Value, tools: &[Tool]) -> Vec<Result<RawCall, String>> {
    if let Value::Array(items) = value {
        return items.iter().flat_map(|it| calls_in(it, tools)).collect();
    }
    match call(value, tools) {
        Some(call) => vec![call],
        None => (ENVELOPE_KEYS.iter().filter_map(|key| value.get(key)))
            .flat_map(|it| calls_in(it, tools))
            .collect(),
    }
}

/// `None` for other JSON, as an answer may well be JSON too, and may even describe a tool.
fn call(value: &Value, tools: &[Tool]) -> Option<Result<RawCall, String>> {
    let object = value.as_object()?;
    let (name_key, name) = (NAME_KEYS.iter()).find_map(|&key| Some((key, value[key].as_str()?)))?;
    let arguments_key = ARGUMENT_KEYS
        .into_iter()
        .find(|&it| object.contains_key(it));
    let arguments = arguments_key.map(|key| &value[key]);
    let stray = (object.keys().map(String::as_str))
        .find(|&key| key != name_key && Some(key) != arguments_key && !IDLE_KEYS.contains(&key));
    let is_call = arguments_key == Some("arguments")
        || !object.contains_key("description")
            && (Tool::named(name, tools).is_some()
                || stray.is_none() && arguments.is_some_and(Value::is_object));
    // With no arguments of its own, `id` or `type` is likely to be one.
    let stray = stray.or_else(|| {
        let mut idle = IDLE_KEYS.into_iter();
        idle.find(|&key| arguments.is_none() && object.contains_key(key))
    });
    is_call.then(|| match stray {
        Some(key) => Err(format!("`{key}` is outside `arguments`")),
        None => Ok(RawCall {
            id: String::new(),
            name: name.to_owned(),
            arguments: arguments.map(Value::to_string).unwrap_or_default(),
        }),
    })
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
