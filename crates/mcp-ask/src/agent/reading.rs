//! What a model meant by a turn. Nothing here repairs a call: it is whole, or it is refused.

use serde_json::Value;

use super::conversation::Protocol;
use super::ports::{Arguments, Ending, RawCall, Reply, Tool};
use super::text_protocol;

#[derive(Debug, PartialEq)]
pub(super) enum Meaning {
    Answer(String),
    Calls {
        remark: String,
        calls: Vec<RawCall>,
    },
    /// With what to tell the model.
    Unusable(String),
}

pub(super) fn read(text: &str, reply: &Reply, protocol: Protocol, tools: &[Tool]) -> Meaning {
    let text = text.trim();
    let cut_off = |cause: &str| {
        Meaning::Unusable(format!(
            "Your reply was cut off {cause}, so no call in it was run. Try again, more briefly."
        ))
    };
    match reply.ending {
        Ending::OutOfRoom => return cut_off("at the length limit"),
        Ending::Broken => return cut_off("before its end"),
        Ending::Finished => {}
    }
    if !reply.calls.is_empty() {
        return Meaning::Calls {
            remark: text.to_owned(),
            calls: reply.calls.clone(),
        };
    }
    if text.is_empty() {
        let complaint = "Your reply was empty. Call a tool, or answer the question.";
        return Meaning::Unusable(complaint.to_owned());
    }
    tagged_calls(text)
        .or_else(|| bare_call(text, tools))
        .or_else(|| labelled(text, protocol, tools))
        .unwrap_or_else(|| Meaning::Answer(text.to_owned()))
}

/// The error is what to tell the model.
pub(super) fn arguments(call: &RawCall) -> Result<Arguments, String> {
    let written = call.arguments.trim();
    if ["", "null", "None"].contains(&written) {
        return Ok(Arguments::new());
    }
    let parsed = match serde_json::from_str(written) {
        // Some models encode the object twice.
        Ok(Value::String(inner)) => serde_json::from_str(&inner),
        parsed => parsed,
    };
    let problem = match parsed {
        Ok(Value::Object(arguments)) => return Ok(arguments),
        Ok(_) => "are not a JSON object".to_owned(),
        Err(error) => format!("are not valid JSON ({error})"),
    };
    let head = &written[..written.floor_char_boundary(200)];
    Err(format!(
        "not run, because the arguments {problem}: {head}\nCall it again with one whole JSON object."
    ))
}

fn labelled(text: &str, protocol: Protocol, tools: &[Tool]) -> Option<Meaning> {
    let parts = text_protocol::parse(text)?;
    // Where the protocol was never taught, "Action:" is more likely advice in an answer.
    let is_meant = protocol == Protocol::Text
        || parts.answer.is_some() && parts.remark.is_empty()
        || (parts.calls.first())
            .is_some_and(|call| is_known(&call.name, tools) && call.arguments.starts_with('{'));
    is_meant.then(|| match parts.answer {
        Some(answer) if !answer.is_empty() => Meaning::Answer(answer.to_owned()),
        _ if !parts.calls.is_empty() => Meaning::Calls {
            remark: parts.remark.to_owned(),
            calls: parts.calls,
        },
        _ => Meaning::Unusable(format!(
            "Your reply had neither an action nor an answer. {}",
            text_protocol::FORMAT
        )),
    })
}

/// A call in the form of Qwen's and Hermes's templates, which the provider left in the text.
fn tagged_calls(text: &str) -> Option<Meaning> {
    let mut blocks = text.split("<tool_call>");
    let remark = blocks.next()?;
    let is_quoted = remark.matches('`').count() % 2 == 1;
    if remark.len() == text.len() || is_quoted {
        return None;
    }
    let bodies = blocks.filter_map(|block| block.split("</tool_call>").next());
    Some(written_calls(remark, bodies.map(serde_json::from_str)))
}

/// A turn that is nothing but `{"name": …, "arguments": …}`, once or more.
fn bare_call(text: &str, tools: &[Tool]) -> Option<Meaning> {
    let body = text.trim_matches('`');
    let body = body.strip_prefix("json").unwrap_or(body).trim();
    let mut quoted = body.strip_prefix('{')?.split('"').skip(1).step_by(2);
    let (key, name, next_key) = (quoted.next()?, quoted.next()?, quoted.next());
    // An answer may well be JSON too, and may even describe a tool.
    let is_call = key == "name"
        && match next_key {
            Some("arguments") => true,
            // It may have been cut inside that key.
            key => {
                is_known(name, tools)
                    && ["arguments", "parameters"]
                        .iter()
                        .any(|it| it.starts_with(key.unwrap_or_default()))
            }
        };
    is_call.then(|| written_calls("", serde_json::Deserializer::from_str(body).into_iter()))
}

fn written_calls(remark: &str, calls: impl Iterator<Item = serde_json::Result<Value>>) -> Meaning {
    let raw = |call: Value| RawCall {
        id: String::new(),
        name: call["name"].as_str().unwrap_or_default().to_owned(),
        arguments: (call.get("arguments").unwrap_or(&call["parameters"])).to_string(),
    };
    match calls.map(|call| call.map(raw)).collect() {
        Ok(calls) => Meaning::Calls {
            remark: remark.trim().to_owned(),
            calls,
        },
        Err(error) => malformed(&error.to_string()),
    }
}

pub(super) fn malformed(reason: &str) -> Meaning {
    Meaning::Unusable(format!(
        "Your tool call could not be parsed, and was not run: {reason}. Write it again, as valid JSON."
    ))
}

fn is_known(name: &str, tools: &[Tool]) -> bool {
    tools.iter().any(|tool| tool.name == name)
}
