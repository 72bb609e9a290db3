//! What scoring needs from the output of `mcp-ask --json`.

use std::ops::AddAssign;

use anyhow::Context;
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Usage {
    pub(super) calls: u64,
    pub(super) input_tokens: u64,
    pub(super) output_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        self.calls += other.calls;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    ToolResult {
        is_error: bool,
    },
    Answer {
        text: String,
    },
    Error {
        text: String,
    },
    End(Usage),
    #[serde(other)]
    Other,
}

#[derive(Default)]
pub(super) struct Transcript {
    pub(super) answer: String,
    pub(super) error: Option<String>,
    /// Whether any call succeeded.
    pub(super) looked_it_up: bool,
    pub(super) usage: Usage,
}

impl Transcript {
    pub(super) fn parse(lines: &str) -> anyhow::Result<Transcript> {
        let mut transcript = Transcript::default();
        for line in lines.lines() {
            let event = serde_json::from_str(line)
                .with_context(|| format!("mcp-ask printed a line that is no event: {line}"))?;
            match event {
                Event::ToolResult { is_error } => transcript.looked_it_up |= !is_error,
                Event::Answer { text } => transcript.answer = text,
                Event::Error { text } => transcript.error = Some(text),
                Event::End(usage) => transcript.usage = usage,
                Event::Other => {}
            }
        }
        Ok(transcript)
    }
}
