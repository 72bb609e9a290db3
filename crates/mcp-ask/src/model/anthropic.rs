//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{count, pieces, text};
use crate::agent::ports::{Ending, Message, Piece, Prompt, RawCall, Reply};

pub(super) fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    let mut request = json!({
        "model": model,
        "max_tokens": prompt.reply_room,
        "messages": messages(&prompt.messages),
        "stream": true,
    });
    if !prompt.system.is_empty() {
        request["system"] = prompt.system.as_str().into();
    }
    if let Some(stop) = prompt.stop_at {
        request["stop_sequences"] = json!([stop]);
    }
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
        });
        request["tools"] = tools.collect();
        // The history holds calls, so the tools stay defined even when none may be used.
        if !prompt.may_call {
            request["tool_choice"] = json!({ "type": "none" });
        }
    }
    request
}

/// All results of a turn go in one user message.
fn messages(messages: &[Message]) -> Value {
    let is_assistant = |message: &Message| matches!(message, Message::Assistant { .. });
    messages
        .chunk_by(|one, next| is_assistant(one) == is_assistant(next))
        .map(|run| {
            let role = if is_assistant(&run[0]) {
                "assistant"
            } else {
                "user"
            };
            json!({ "role": role, "content": run.iter().flat_map(blocks).collect::<Value>() })
        })
        .collect()
}

fn blocks(message: &Message) -> Vec<Value> {
    let text_block = |text: &str| json!({ "type": "text", "text": text });
    match message {
        Message::User(text) => vec![text_block(text)],
        Message::Result(call, result) => vec![json!({
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": result.text,
            "is_error": result.is_error,
        })],
        Message::Assistant {
            thinking,
            text,
            calls,
        } => {
            let text = (!text.is_empty()).then(|| text_block(text));
            let calls = calls.iter().map(|call| {
                json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments })
            });
            thinking
                .sealed
                .iter()
                .cloned()
                .chain(text)
                .chain(calls)
                .collect()
        }
    }
}

/// Blocks arrive one after another, so a delta belongs to the last of its kind.
pub(super) fn decode(event: &Value, reply: &mut Reply) -> Vec<Piece> {
    let (block, delta) = (&event["content_block"], &event["delta"]);
    match text(&block["type"]) {
        "tool_use" => reply.calls.push(RawCall {
            id: text(&block["id"]).to_owned(),
            name: text(&block["name"]).to_owned(),
            arguments: String::new(),
        }),
        "thinking" | "redacted_thinking" => reply.sealed_thinking.push(block.clone()),
        _ => {}
    }
    if let Some(call) = reply.calls.last_mut() {
        call.arguments += text(&delta["partial_json"]);
    }
    if let Some(Value::Object(sealed)) = reply.sealed_thinking.last_mut() {
        for key in ["thinking", "signature"] {
            if let Some(more) = delta[key].as_str()
                && let Value::String(so_far) = sealed.entry(key).or_insert("".into())
            {
                *so_far += more;
            }
        }
    }
    match text(&delta["stop_reason"]) {
        "" => {}
        "max_tokens" | "model_context_window_exceeded" => reply.ending = Ending::OutOfRoom,
        _ => reply.ending = Ending::Finished,
    }
    let usage = event.get("usage").unwrap_or(&event["message"]["usage"]);
    reply.input_tokens = count(&usage["input_tokens"]).unwrap_or(reply.input_tokens);
    reply.output_tokens = count(&usage["output_tokens"]).unwrap_or(reply.output_tokens);
    pieces(text(&delta["thinking"]), text(&delta["text"]))
}
