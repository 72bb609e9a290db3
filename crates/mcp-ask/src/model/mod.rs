//! Models behind HTTP. Each provider's module has only its wire format.
//!
//! A call's arguments are passed on as written. Client libraries repair ones that were cut off,
//! and a repaired call must never run.

mod anthropic;
mod endpoint;
mod failure;
mod ollama;
mod openai;

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures::{StreamExt, TryStreamExt};
use reqwest::{Client, Response, StatusCode};
use serde_json::Value;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::agent::Protocol;
use crate::agent::ports::{Ending, Model, ModelError, Piece, Prompt, Reply};
use crate::http;
use endpoint::Endpoint;
pub(crate) use endpoint::Provider;

const LINE_BYTES: usize = 16 << 20;
/// A model that babbles is stopped here, as if it had run out of room.
const TURN_BYTES: usize = 1 << 20;
/// For a server that is busy or still loading. One wait for each further try.
const BUSY_WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

pub(crate) struct Choice {
    pub(crate) provider: Provider,
    pub(crate) url: Option<String>,
    pub(crate) name: String,
    pub(crate) context: Option<usize>,
    pub(crate) silence: Duration,
}

pub(crate) struct HttpModel {
    client: Client,
    endpoint: Endpoint,
    name: String,
    silence: Duration,
    ollama: ollama::Runner,
}

impl HttpModel {
    pub(crate) async fn connect(choice: Choice) -> Result<Self> {
        let variable = |name: &str| std::env::var(name).ok();
        let endpoint = Endpoint::find(choice.provider, choice.url.as_deref(), variable)?;
        let mut model = Self {
            client: http::client(&endpoint.base, endpoint.headers.clone())?,
            endpoint,
            name: choice.name,
            silence: choice.silence,
            ollama: ollama::Runner::new(choice.context),
        };
        if choice.provider == Provider::Ollama {
            let response = model.post("api/show", &ollama::show(&model.name)).await?;
            // A proxy may lack this route, and the chat route reports whatever else is wrong.
            if response.status().is_success()
                && let Ok(shown) = model.patiently(response.json()).await?
            {
                model.ollama.learn(&shown);
            }
        }
        Ok(model)
    }

    /// The most tokens that it can be given, if known.
    pub(crate) fn context(&self) -> Option<usize> {
        self.ollama.limit()
    }

    pub(crate) fn protocol(&self) -> Protocol {
        self.ollama.protocol()
    }

    async fn patiently<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let seconds = self.silence.as_secs_f64();
        let finished = tokio::time::timeout(self.silence, work).await;
        finished.ok().with_context(|| {
            format!(
                "the model {} was silent for {seconds} s; restart its server if it has crashed, \
                 or raise --timeout if it is only slow",
                self.name
            )
        })
    }

    async fn post(&self, path: &str, body: &Value) -> Result<Response> {
        let mut waits = BUSY_WAITS.into_iter();
        loop {
            let request = self.client.post(self.endpoint.url(path)).json(body);
            let response = (self.patiently(request.send()).await?)
                .map_err(|error| failure::unreachable(&self.endpoint, error))?;
            // 529 is Anthropic's "overloaded".
            let is_busy = [429, 503, 529].contains(&response.status().as_u16());
            match waits.next() {
                Some(wait) if is_busy => tokio::time::sleep(wait).await,
                _ => return Ok(response),
            }
        }
    }

    async fn start(&mut self, prompt: &Prompt<'_>) -> Result<Response, ModelError> {
        loop {
            let (path, body) = match self.endpoint.provider {
                Provider::Ollama => ("api/chat", self.ollama.request(&self.name, prompt)),
                Provider::Openai => ("chat/completions", openai::request(&self.name, prompt)),
                Provider::Anthropic => ("v1/messages", anthropic::request(&self.name, prompt)),
            };
            let response = self.post(path, &body).await?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let body = self.patiently(http::error_body(response)).await?;
            if !self.ollama.stops_thinking_after(&body) {
                return Err(failure::classify(&self.endpoint, &self.name, status, &body));
            }
        }
    }
}

impl Model for HttpModel {
    async fn reply(
        &mut self,
        prompt: &Prompt<'_>,
        mut receive: impl FnMut(Piece),
    ) -> Result<Reply, ModelError> {
        let bytes = self
            .start(prompt)
            .await?
            .bytes_stream()
            .map_err(io::Error::other);
        let codec = LinesCodec::new_with_max_length(LINE_BYTES);
        let mut lines = FramedRead::new(StreamReader::new(bytes), codec);
        let mut reply = Reply::default();
        let mut openai = openai::Decoder::default();
        let (mut heard_json, mut text_bytes) = (false, 0);
        // A stream that breaks leaves the reply unfinished, which the loop deals with.
        while let Some(Ok(line)) = self.patiently(lines.next()).await? {
            // Every provider puts one whole JSON object on a line, with or without SSE's prefix.
            let data = line.strip_prefix("data:").unwrap_or(&line).trim();
            if data == "[DONE]" {
                openai::done(&mut reply);
                break;
            }
            let Ok(chunk @ Value::Object(_)) = serde_json::from_str(data) else {
                if data.starts_with('{') {
                    // Part of the reply is lost, so the rest cannot be trusted.
                    reply.ending = Ending::Broken;
                    return Ok(reply);
                }
                continue;
            };
            heard_json = true;
            if !chunk["error"].is_null() {
                return Err(failure::classify(
                    &self.endpoint,
                    &self.name,
                    StatusCode::OK,
                    data,
                ));
            }
            let pieces = match self.endpoint.provider {
                Provider::Ollama => ollama::decode(&chunk, &mut reply),
                Provider::Openai => openai.decode(&chunk, &mut reply),
                Provider::Anthropic => anthropic::decode(&chunk, &mut reply),
            };
            for piece in pieces {
                let (Piece::Thinking(text) | Piece::Text(text)) = &piece;
                text_bytes += text.len();
                receive(piece);
            }
            let call_bytes = reply.calls.iter().map(|call| call.arguments.len() + 1024);
            if text_bytes + call_bytes.sum::<usize>() > TURN_BYTES {
                reply.ending = Ending::OutOfRoom;
                break;
            }
            if chunk["done"] == true || chunk["type"] == "message_stop" {
                break;
            }
        }
        if !heard_json {
            let url = http::shown(&self.endpoint.base);
            return Err(
                anyhow!("{url} sent no reply of a model; check --llm-url and --provider").into(),
            );
        }
        Ok(reply)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|count| count.try_into().ok())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Servers disagree on whether arguments are JSON, or a string that holds it.
fn written_arguments(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn pieces(thinking: &str, text: &str) -> Vec<Piece> {
    vec![
        Piece::Thinking(thinking.to_owned()),
        Piece::Text(text.to_owned()),
    ]
}
