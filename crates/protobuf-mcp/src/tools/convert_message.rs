use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_kit::{Call, Reply, Tool, ToolError, ToolResult};
use proto_index::{Index, Item};
use proto_payload::{
    Codec, Conversion, ConvertError, Input, Subject, UnknownField, convert, from_base64, from_hex,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::query::{Scope, counted, warnings};
use super::violation::Violation;
use crate::workspace::Workspace;

const MOST_LISTED: usize = 20;
/// What a failure needs beside its `partial`.
const FAILURE_BYTES: usize = 4096;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Convert a message between JSON and bytes, and validate it. Reads gRPC frames. Give one of json, base64, hex.";
    Tool::reads("convert_message", description, run)
        .json_is_text(&["json"])
        .empty_is_value(&["base64", "hex"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A message, or an RPC for its request.
    name: String,
    json: Option<String>,
    base64: Option<String>,
    hex: Option<String>,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
pub(crate) struct Answer<'a> {
    success: bool,
    pub(crate) message: String,
    /// Whether the two forms say the same, nothing suggests another type, and every rule is met.
    pub(crate) clean: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    json: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) base64: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) unknown_fields: &'a [UnknownField],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) violations: Vec<Violation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) trailers: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<&'a Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) warnings: &'a [String],
    /// What the limit on a result's size left no room for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    omitted: Vec<&'static str>,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        name,
        json,
        mut base64,
        mut hex,
        scope,
    } = arguments;
    // An empty text is an empty message, unless a model has only filled in every argument.
    let has_text = |it: &Option<String>| it.as_ref().is_some_and(|it| !it.is_empty());
    if has_text(&json) || has_text(&base64) || has_text(&hex) {
        base64.take_if(|it| it.is_empty());
        hex.take_if(|it| it.is_empty());
    }
    let bytes = match (&json, base64, hex) {
        (Some(_), None, None) => Vec::new(),
        (None, Some(text), None) => from_base64(&text)?,
        (None, None, Some(text)) => from_hex(&text)?,
        _ => {
            return Err(ToolError::new(
                "Give exactly one of `json`, `base64` and `hex`.",
            ));
        }
    };
    let room = call.max_result_bytes();
    let answer = move |index: &Index| {
        let input = json.as_deref().map_or(Input::Bytes(&bytes), Input::Json);
        let fail = |error| failure(index, error, room);
        let subject = Subject::named(index, &name).map_err(fail)?;
        let conversion = convert(&Codec::new(index), &subject, input).map_err(fail)?;
        let mut answer = Answer::new(&subject, &conversion, input, MOST_LISTED);
        answer.base64 = Some(BASE64_STANDARD.encode(conversion.bytes(false)));
        answer.fit(room, input);
        Reply::json(&answer)
    };
    scope.read(&workspace, &call, answer).await
}

fn failure(index: &Index, error: ConvertError, room: usize) -> ToolError {
    let failure = ToolError::new(error.to_string());
    match error {
        ConvertError::Wire { error, .. } => {
            let (text, room) = (
                error.partial.to_string(),
                room.saturating_sub(FAILURE_BYTES),
            );
            let failure = failure.with("offset", error.offset);
            match text.len() <= room {
                true => failure.with("partial", *error.partial),
                false => failure.with("partial_start", start(&text, room)),
            }
        }
        // A file that could not be read may be the cause.
        ConvertError::Lookup(_) | ConvertError::MissingType(_) if !warnings(index).is_empty() => {
            failure.with("warnings", warnings(index))
        }
        _ => failure,
    }
}

/// The start of JSON text. It takes at most twice its bytes once it is quoted.
fn start(text: &str, room: usize) -> String {
    text[..text.floor_char_boundary(room / 2)].to_owned()
}

impl<'a> Answer<'a> {
    /// It has no `base64` yet. `most` bounds each list.
    pub(crate) fn new(
        subject: &Subject,
        conversion: &'a Conversion,
        input: Input,
        most: usize,
    ) -> Answer<'a> {
        let converted = &conversion.converted;
        let violations = converted.violations.iter().take(most);
        let summary = Summary {
            subject,
            conversion,
            input,
            most,
        };
        Answer {
            success: true,
            message: summary.to_string(),
            clean: converted.is_clean() && converted.violations.is_empty(),
            json: Some(&converted.json),
            json_start: None,
            base64: None,
            unknown_fields: &converted.unknown[..converted.unknown.len().min(most)],
            violations: violations.map(Violation::new).collect(),
            trailers: conversion.trailers.as_deref(),
            status: conversion.status.as_ref(),
            warnings: &converted.warnings,
            omitted: Vec::new(),
        }
    }

    /// Leaves out parts until it fits, beginning with the form that the caller has already.
    fn fit(&mut self, room: usize, input: Input) {
        let size = |it: &Answer| serde_json::to_vec(it).map_or(0, |it| it.len());
        if room == usize::MAX || size(self) <= room {
            return;
        }
        self.message +=
            ". It is too large to give whole; the command `protobuf-mcp convert` gives all";
        let (given, wanted) = match input {
            Input::Json(_) => ("json", "base64"),
            Input::Bytes(_) => ("base64", "json"),
        };
        let json = self.json;
        for part in [
            given,
            wanted,
            "trailers",
            "status",
            "unknown_fields",
            "violations",
        ] {
            let was_there = match part {
                "json" => self.json.take().is_some(),
                "base64" => self.base64.take().is_some(),
                "trailers" => self.trailers.take().is_some(),
                "status" => self.status.take().is_some(),
                "unknown_fields" => !std::mem::take(&mut self.unknown_fields).is_empty(),
                _ => !std::mem::take(&mut self.violations).is_empty(),
            };
            self.omitted.extend(was_there.then_some(part));
            if size(self) <= room {
                break;
            }
        }
        if let (Some(json), None, Input::Bytes(_)) = (json, self.json, input) {
            self.json_start = Some(String::new());
            let left = room.checked_sub(size(self));
            self.json_start = left.map(|left| start(&json.to_string(), left));
        }
    }
}

struct Summary<'s, 'a, 'b> {
    subject: &'s Subject<'a>,
    conversion: &'s Conversion<'b>,
    input: Input<'s>,
    most: usize,
}

impl fmt::Display for Summary<'_, '_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (conversion, converted) = (self.conversion, &self.conversion.converted);
        let verb = match self.input {
            Input::Json(_) => "Encoded",
            Input::Bytes(_) => "Decoded",
        };
        write!(out, "{verb} {}", conversion.message.full_name())?;
        if let Some(method) = self.subject.method {
            let side = if conversion.trailers.is_some() {
                "response"
            } else {
                "request"
            };
            write!(out, ", the {side} of {}", Item::Method(method).name())?;
        }
        let size = counted(conversion.messages.iter().map(Vec::len).sum(), "byte");
        match (conversion.messages.len(), conversion.was_framed) {
            (1, false) => write!(out, ": {size}")?,
            (1, true) => write!(out, ": {size} from a gRPC frame")?,
            (count, _) => write!(out, ": {size} in {}", counted(count, "gRPC frame"))?,
        }
        if conversion.was_compressed {
            out.write_str(", after decompression")?;
        }
        let listed = |count: usize, most: usize| match count > most {
            true => format!(" (the first {most} are listed)"),
            false => String::new(),
        };
        if converted.unknown_count > 0 {
            let fields = counted(converted.unknown_count, "unknown field");
            let listed = listed(
                converted.unknown_count,
                converted.unknown.len().min(self.most),
            );
            write!(
                out,
                ". The JSON lacks {fields}{listed}, so the type may be wrong or older than the bytes"
            )?;
        } else if !converted.is_clean() {
            out.write_str(". It is not clean: see the warnings")?;
        }
        let undecided = converted
            .violations
            .iter()
            .filter(|it| it.is_undecided)
            .count();
        if let broken @ 1.. = converted.violations.len() - undecided {
            write!(out, ". It breaks {}", counted(broken, "validation rule"))?;
        }
        if undecided > 0 {
            write!(
                out,
                ". {} could not be checked",
                counted(undecided, "validation rule")
            )?;
        }
        out.write_str(&listed(converted.violations.len(), self.most))
    }
}
