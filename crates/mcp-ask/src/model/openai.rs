//! OpenAI's Chat Completions, as llama.cpp, Ollama and other local servers speak it too.

use serde_json::{Value, json};

use super::{count, items, pieces, text, written_arguments};
use crate::agent::ports::{Ending, Message, Piece, Prompt, RawCall, Reply};

pub(super) fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    let mut request = json!({
        "model": model,
        "messages": messages(prompt, message),
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    if let Some(stop) = prompt.stop_at {
        request["stop"] = json!([stop]);
    }
    offer_tools(prompt, &mut request);
    request
}

pub(super) fn messages(prompt: &Prompt<'_>, write: fn(&Message) -> Value) -> Value {
    let system = json!({ "role": "system", "content": prompt.system });
    let system = (!prompt.system.is_empty()).then_some(system);
    system
        .into_iter()
        .chain(prompt.messages.iter().map(write))
        .collect()
}

pub(super) fn offer_tools(prompt: &Prompt<'_>, request: &mut Value) {
    if prompt.may_call && !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            let function = json!({
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            });
            json!({ "type": "function", "function": function })
        });
        request["tools"] = tools.collect();
    }
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({ "role": "user", "content": text }),
        Message::Result(call, result) => {
            json!({ "role": "tool", "tool_call_id": call.id, "content": result.text })
        }
        Message::Assistant { text, calls, .. } => {
            let mut message = json!({ "role": "assistant", "content": text });
            if !calls.is_empty() {
                let calls = calls.iter().map(|call| {
                    let arguments = Value::from(call.arguments.clone()).to_string();
                    let function = json!({ "name": call.name, "arguments": arguments });
                    json!({ "id": call.id, "type": "function", "function": function })
                });
                message["tool_calls"] = calls.collect();
            }
            message
        }
    }
}

#[derive(Default)]
pub(super) struct Decoder {
    /// The stream's `index` of each call in the reply.
    indexes: Vec<Option<usize>>,
}

impl Decoder {
    pub(super) fn decode(&mut self, chunk: &Value, reply: &mut Reply) -> Vec<Piece> {
        let choice = &chunk["choices"][0];
        // A server that ignores `stream` sends the whole message at once.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        for part in items(&delta["tool_calls"]) {
            self.add(part, &mut reply.calls);
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "length" => reply.ending = Ending::OutOfRoom,
            _ => reply.ending = Ending::Finished,
        }
        // llama.cpp counts in `timings`.
        let (usage, timings) = (&chunk["usage"], &chunk["timings"]);
        let evaluated =
            count(&timings["prompt_n"]).map(|it| it + count(&timings["cache_n"]).unwrap_or(0));
        if let Some(tokens) = count(&usage["prompt_tokens"]).or(evaluated) {
            reply.input_tokens = tokens;
        }
        if let Some(tokens) = count(&usage["completion_tokens"]).or(count(&timings["predicted_n"]))
        {
            reply.output_tokens = tokens;
        }
        let thinking = delta["reasoning_content"]
            .as_str()
            .or(delta["reasoning"].as_str());
        pieces(thinking.unwrap_or_default(), text(&delta["content"]))
    }

    /// Some servers give every call index 0, or none, so a new id also starts a new call.
    fn add(&mut self, part: &Value, calls: &mut Vec<RawCall>) {
        let (index, id) = (count(&part["index"]), text(&part["id"]));
        let name = text(&part["function"]["name"]);
        let continued = self.indexes.iter().rposition(|known| *known == index);
        let continued = continued.filter(|&at| {
            name.is_empty() || id.is_empty() && index.is_some() || calls[at].id == id
        });
        let at = continued.unwrap_or_else(|| {
            self.indexes.push(index);
            calls.push(RawCall {
                id: id.to_owned(),
                ..RawCall::default()
            });
            calls.len() - 1
        });
        if !name.is_empty() {
            calls[at].name = name.to_owned();
        }
        calls[at].arguments += &written_arguments(&part["function"]["arguments"]);
    }
}

/// Some servers end with `[DONE]` alone.
pub(super) fn done(reply: &mut Reply) {
    if reply.ending == Ending::Broken {
        reply.ending = Ending::Finished;
    }
}
