//! What a [completer](crate::Registry::completer) takes and returns.

use rmcp::model::CompletionInfo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub struct Typed {
    /// What the user has written so far.
    pub typed: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Completions {
    /// The best first.
    pub values: Vec<String>,
    pub total: usize,
}

impl Completions {
    /// The protocol allows no more values.
    pub const MOST: usize = CompletionInfo::MAX_VALUES;

    pub(crate) fn info(self) -> Result<CompletionInfo, String> {
        let has_more = self.total > self.values.len();
        CompletionInfo::with_pagination(self.values, self.total.try_into().ok(), has_more)
    }
}
