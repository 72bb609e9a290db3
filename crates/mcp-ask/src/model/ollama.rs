//! Ollama's native API, the only one of its APIs that can size the context.

use serde_json::{Value, json};

use super::{count, items, openai, pieces, text, written_arguments};
use crate::agent::Protocol;
use crate::agent::ports::{Ending, Message, Piece, Prompt, RawCall, Reply};

/// Each change of size reloads the model, so it starts roomy, doubles, and never shrinks.
const FIRST_CONTEXT: usize = 8192;

/// What is known of a model. For other providers, that is only `--context`.
pub(super) struct Runner {
    given_context: Option<usize>,
    trained_context: Option<usize>,
    context: usize,
    thinks: bool,
    calls_tools: bool,
    /// A request's stop sequences replace these, so it has to repeat them.
    stops: Vec<String>,
}

pub(super) fn show(model: &str) -> Value {
    json!({ "model": model })
}

impl Runner {
    pub(super) fn new(given_context: Option<usize>) -> Self {
        Self {
            given_context,
            trained_context: None,
            context: given_context.unwrap_or(FIRST_CONTEXT),
            thinks: false,
            calls_tools: true,
            stops: Vec::new(),
        }
    }

    /// Takes in the answer of `/api/show`.
    pub(super) fn learn(&mut self, shown: &Value) {
        if let Some(capabilities) = shown["capabilities"].as_array() {
            self.thinks = capabilities.iter().any(|it| it == "thinking");
            self.calls_tools = capabilities.iter().any(|it| it == "tools");
        }
        self.stops = (text(&shown["parameters"]).lines())
            .filter_map(|line| serde_json::from_str(line.strip_prefix("stop ")?).ok())
            .collect();
        let facts = shown["model_info"].as_object().into_iter().flatten();
        self.trained_context = facts
            .filter(|(key, _)| {
                key.split_once('.')
                    .is_some_and(|(_, rest)| rest == "context_length")
            })
            .find_map(|(_, length)| count(length));
    }

    /// Ollama gives no more than the model was trained for, whatever it is asked for.
    pub(super) fn limit(&self) -> Option<usize> {
        self.given_context
            .into_iter()
            .chain(self.trained_context)
            .min()
    }

    pub(super) fn protocol(&self) -> Protocol {
        if self.calls_tools {
            Protocol::Native
        } else {
            Protocol::Text
        }
    }

    /// Whether `error` is a refusal to think, which the next request avoids.
    pub(super) fn stops_thinking_after(&mut self, error: &str) -> bool {
        error.contains("does not support thinking") && std::mem::take(&mut self.thinks)
    }

    pub(super) fn request(&mut self, model: &str, prompt: &Prompt<'_>) -> Value {
        let needed = self.context.max(prompt.context.next_power_of_two());
        self.context = needed.min(self.limit().unwrap_or(needed));
        let mut request = json!({
            "model": model,
            "messages": openai::messages(prompt, message),
            "stream": true,
            // By default Ollama drops the start of a long prompt, and more of it as it writes.
            "truncate": false,
            "shift": false,
            "options": { "num_ctx": self.context },
        });
        if self.thinks {
            request["think"] = true.into();
        }
        if let Some(stop) = prompt.stop_at {
            request["options"]["stop"] = self
                .stops
                .iter()
                .map(String::as_str)
                .chain([stop])
                .collect();
        }
        openai::offer_tools(prompt, &mut request);
        request
    }
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({ "role": "user", "content": text }),
        Message::Result(call, result) => json!({
            "role": "tool",
            "tool_name": call.name,
            "tool_call_id": call.id,
            "content": result.text,
        }),
        Message::Assistant {
            thinking,
            text,
            calls,
        } => {
            let mut message = json!({ "role": "assistant", "content": text });
            if !thinking.text.is_empty() {
                message["thinking"] = thinking.text.as_str().into();
            }
            if !calls.is_empty() {
                let calls = calls.iter().map(|call| {
                    let function = json!({ "name": call.name, "arguments": call.arguments });
                    json!({ "id": call.id, "function": function })
                });
                message["tool_calls"] = calls.collect();
            }
            message
        }
    }
}

pub(super) fn decode(chunk: &Value, reply: &mut Reply) -> Vec<Piece> {
    let message = &chunk["message"];
    reply
        .calls
        .extend(items(&message["tool_calls"]).iter().map(|call| RawCall {
            id: text(&call["id"]).to_owned(),
            name: text(&call["function"]["name"]).to_owned(),
            arguments: written_arguments(&call["function"]["arguments"]),
        }));
    if chunk["done"] == true {
        reply.ending = match text(&chunk["done_reason"]) {
            "length" => Ending::OutOfRoom,
            _ => Ending::Finished,
        };
        reply.input_tokens = count(&chunk["prompt_eval_count"]).unwrap_or(0);
        reply.output_tokens = count(&chunk["eval_count"]).unwrap_or(0);
    }
    pieces(text(&message["thinking"]), text(&message["content"]))
}
