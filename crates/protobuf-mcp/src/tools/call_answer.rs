//! The result of a call, as `call_rpc` returns it and the command prints it.

use std::mem::take;

use mcp_kit::{Reply, ToolError, ToolResult};
use proto_call::{Ending, Outcome};
use proto_index::Index;
use serde_json::{Map, Value, json};

use super::query::{counted, omit_missing_imports, warnings};

/// Room for the words that say what was left out.
const NOTE_BYTES: usize = 250;

pub(crate) struct Answer {
    pub(crate) outcome: Outcome,
    is_abridged: bool,
    /// The start of the JSON of a first response that does not fit.
    response_start: Option<String>,
}

impl Answer {
    pub(crate) fn new(index: &Index, mut outcome: Outcome) -> Answer {
        let mut of_project = warnings(index);
        omit_missing_imports(&mut of_project, index);
        outcome.warnings.extend(of_project);
        Answer {
            outcome,
            is_abridged: false,
            response_start: None,
        }
    }

    /// The fields after `success` and `message`.
    fn fields(&self) -> Vec<(&'static str, Value)> {
        let it = &self.outcome;
        let is_incomplete = self.is_abridged || matches!(it.ending, Ending::Cut | Ending::Broken);
        let always = [
            ("status", json!(it.status.to_string())),
            ("responses", json!(it.responses)),
        ];
        let optional = [
            ("response_start", json!(self.response_start)),
            ("incomplete", json!(is_incomplete.then_some(true))),
            ("details", json!(it.details)),
            ("unknown_fields", json!(it.unknown)),
            ("metadata", json!(it.metadata)),
            ("warnings", json!(it.warnings)),
        ];
        let is_empty = |it: &Value| it.is_null() || *it == json!([]) || *it == json!({});
        let present = optional.into_iter().filter(|(_, it)| !is_empty(it));
        always.into_iter().chain(present).collect()
    }

    pub(crate) fn json(&self) -> Value {
        let head = [
            ("success", json!(self.outcome.ending == Ending::Succeeded)),
            ("message", json!(self.outcome.message)),
        ];
        let fields = head.into_iter().chain(self.fields());
        Value::Object(Map::from_iter(fields.map(|(name, it)| (name.into(), it))))
    }

    /// The call has run, so its status must reach the caller however large the reply was.
    pub(super) fn fit(&mut self, budget: usize) {
        let size = |value: &Value| value.to_string().len();
        if size(&self.json()) <= budget {
            return;
        }
        self.is_abridged = true;
        let responses = take(&mut self.outcome.responses);
        let room = |it: &Answer| budget.saturating_sub(size(&it.json()) + NOTE_BYTES);
        let mut left_out = Vec::new();
        if room(self) < budget / 2 && !take(&mut self.outcome.metadata).is_empty() {
            left_out.push("the metadata".to_owned());
        }
        if room(self) < budget / 2 && !take(&mut self.outcome.unknown).is_empty() {
            left_out.push("the unknown fields".to_owned());
        }
        if room(self) == 0 && !take(&mut self.outcome.details).is_empty() {
            left_out.push("the details".to_owned());
        }
        if room(self) == 0 && !take(&mut self.outcome.warnings).is_empty() {
            left_out.push("the warnings".to_owned());
        }
        let mut room = room(self);
        let total = responses.len();
        for response in responses {
            let text = response.to_string();
            if text.len() >= room {
                // Escaping it as a string at most doubles it.
                let start = &text[..text.floor_char_boundary(room / 2)];
                self.response_start = self.outcome.responses.is_empty().then(|| start.to_owned());
                break;
            }
            room -= text.len() + 1;
            self.outcome.responses.push(response);
        }
        let missing = total - self.outcome.responses.len();
        left_out.extend((missing > 0).then(|| counted(missing, "response")));
        self.outcome.message += &format!(
            ". Too large to show: {}; the command `protobuf-mcp call` prints everything",
            left_out.join(", ")
        );
    }

    pub(super) fn into_result(self) -> ToolResult {
        if self.outcome.ending == Ending::Succeeded {
            return Reply::json(&self.json());
        }
        let error = ToolError::new(&self.outcome.message);
        let fields = self.fields().into_iter();
        Err(fields.fold(error, |error, (name, value)| error.with(name, value)))
    }
}
