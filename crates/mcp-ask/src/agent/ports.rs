//! What the loop needs from a model, from tools and from a person.

use serde::Serialize;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

pub(crate) type Arguments = Map<String, Value>;

pub(crate) trait Model {
    /// Streams one turn into `receive`.
    async fn reply(
        &mut self,
        prompt: &Prompt<'_>,
        receive: impl FnMut(Piece),
    ) -> Result<Reply, ModelError>;
}

pub(crate) trait Tools {
    fn list(&self) -> &[Tool];

    /// A failure of any kind is a result, which the model gets to read.
    async fn call(&self, name: &str, arguments: Arguments, stop: &CancellationToken) -> ToolResult;
}

pub(crate) trait User {
    fn see(&mut self, event: Event<'_>);

    /// Whether the call that was just shown, of a tool that may write, is to run.
    async fn permit(&mut self, call: &Call, stop: &CancellationToken) -> Permission;
}

#[derive(Clone, Debug)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    /// A flat JSON Schema.
    pub(crate) parameters: Value,
    pub(crate) read_only: bool,
}

impl Tool {
    pub(super) fn named<'a>(name: &str, tools: &'a [Self]) -> Option<&'a Self> {
        tools.iter().find(|tool| tool.name == name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ToolResult {
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

impl ToolResult {
    pub(crate) fn error(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_error: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Call {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: Arguments,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Thinking {
    pub(crate) text: String,
    /// Signed blocks, which their provider wants back untouched.
    pub(crate) sealed: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) enum Message {
    User(String),
    Assistant {
        thinking: Thinking,
        text: String,
        calls: Vec<Call>,
    },
    Result(Call, ToolResult),
}

#[derive(Clone, Debug)]
pub(crate) struct Prompt<'a> {
    pub(crate) system: String,
    pub(crate) messages: Vec<Message>,
    /// Empty under the text protocol.
    pub(crate) tools: &'a [Tool],
    /// False on a last turn, which has to answer.
    pub(crate) may_call: bool,
    pub(crate) stop_at: Option<&'static str>,
    /// The tokens that this and the reply need together.
    pub(crate) context: usize,
    /// How many of those are for the reply.
    pub(crate) reply_room: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Thinking(String),
    Text(String),
}

/// What a turn holds besides its pieces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    pub(crate) calls: Vec<RawCall>,
    pub(crate) sealed_thinking: Vec<Value>,
    pub(crate) ending: Ending,
    pub(crate) input_tokens: usize,
    pub(crate) output_tokens: usize,
}

/// A call as the model wrote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RawCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Ending {
    Finished,
    OutOfRoom,
    /// The stream stopped before its last message.
    #[default]
    Broken,
}

#[derive(Debug)]
pub(crate) enum ModelError {
    NoNativeTools,
    PromptTooLong,
    /// The provider could not parse the model's call, for this reason.
    MalformedCall(String),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for ModelError {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Permission {
    Granted,
    Declined,
    NobodyToAsk,
}

/// Its serialized form is the transcript of `--json`.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Event<'a> {
    Question {
        text: &'a str,
    },
    /// Text in here is a draft: only the end of the turn shows whether it is the answer.
    #[serde(skip)]
    Streamed(&'a Piece),
    Thinking {
        text: &'a str,
    },
    /// Text from the model that is not the answer.
    Remark {
        text: &'a str,
    },
    ToolCall(&'a Call),
    ToolResult {
        id: &'a str,
        name: &'a str,
        #[serde(flatten)]
        result: &'a ToolResult,
    },
    Notice {
        text: &'a str,
    },
    Answer {
        text: &'a str,
    },
    Error {
        text: &'a str,
    },
    End {
        outcome: Outcome,
        #[serde(flatten)]
        totals: Totals,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Answered,
    IterationLimit,
    Interrupted,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Totals {
    pub(crate) turns: usize,
    pub(crate) calls: usize,
    pub(crate) input_tokens: usize,
    pub(crate) output_tokens: usize,
}
