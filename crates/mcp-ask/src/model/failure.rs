//! A provider's errors, as something that the loop can mend or as one line with the remedy.

use anyhow::anyhow;
use reqwest::StatusCode;
use serde_json::Value;

use super::endpoint::{Endpoint, Provider};
use crate::agent::ports::ModelError;
use crate::http;

// No provider has codes for these, so they are told by their wording.
const NO_NATIVE_TOOLS: [&str; 5] = [
    "does not support tools",
    "tools param requires --jinja",
    "--enable-auto-tool-choice",
    "tools are not supported",
    "tools is not supported",
];
const PROMPT_TOO_LONG: [&str; 6] = [
    "context length",
    "context_length_exceeded",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
];
const MALFORMED_CALL: [&str; 4] = [
    "parsing tool call",
    "parse tool call",
    "failed to parse input",
    "xml syntax error",
];

pub(super) fn unreachable(endpoint: &Endpoint, error: reqwest::Error) -> anyhow::Error {
    let (url, cause) = (
        http::shown(&endpoint.base),
        http::cause(&error.without_url()),
    );
    match endpoint.provider {
        Provider::Ollama => anyhow!(
            "cannot reach Ollama at {url} ({cause}); start it with `ollama serve`, or give its \
             address in OLLAMA_HOST or --llm-url"
        ),
        _ => anyhow!(
            "cannot reach the model's server at {url} ({cause}); start it, or check --llm-url"
        ),
    }
}

/// `status` is 200 for an error inside a stream.
pub(super) fn classify(
    endpoint: &Endpoint,
    model: &str,
    status: StatusCode,
    body: &str,
) -> ModelError {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [&json["error"]["message"], &json["error"], &json["message"]];
    let message = http::excerpt(places.into_iter().find_map(Value::as_str).unwrap_or(body));
    let wording = body.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| wording.contains(phrase));
    // This one comes first, because it quotes what the model wrote.
    if says(&MALFORMED_CALL) {
        return ModelError::MalformedCall(message);
    }
    if says(&NO_NATIVE_TOOLS) {
        return ModelError::NoNativeTools;
    }
    if says(&PROMPT_TOO_LONG) {
        return ModelError::PromptTooLong;
    }
    let url = http::shown(&endpoint.base);
    ModelError::Failed(match status {
        StatusCode::NOT_FOUND if says(&["model"]) && endpoint.provider == Provider::Ollama => {
            anyhow!(
                "Ollama has no model {model}; run `ollama pull {model}`, or choose one with --model"
            )
        }
        StatusCode::NOT_FOUND if says(&["model"]) => {
            anyhow!("{url} has no model {model}; choose one with --model")
        }
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => {
            anyhow!("{url} has no chat route ({status}); check --llm-url and --provider")
        }
        // The message is left out, because it may quote the key.
        StatusCode::UNAUTHORIZED => {
            let variable = endpoint.provider.key_variable();
            anyhow!("{url} refused the request ({status}); set {variable} to a valid key")
        }
        StatusCode::OK => anyhow!("the model {model} failed: {message}"),
        _ => anyhow!("the model {model} failed ({status}): {message}"),
    })
}
