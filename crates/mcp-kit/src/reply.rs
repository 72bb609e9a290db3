//! A tool's successful answer.

use serde::Serialize;

use crate::ToolError;

pub type ToolResult = Result<Reply, ToolError>;

/// The text items of a result. Lists are made by [`Call::pager`](crate::Call::pager).
#[derive(Clone, Debug)]
pub struct Reply {
    texts: Vec<String>,
    is_json: bool,
}

impl Reply {
    /// Compact JSON. If it is over the size limit, the call fails.
    pub fn json(value: &impl Serialize) -> ToolResult {
        Ok(Self::json_texts(vec![serde_json::to_string(value)?]))
    }

    /// Plain text. If it is over the size limit, it is cut and says so.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            texts: vec![text.into()],
            is_json: false,
        }
    }

    pub(crate) fn json_texts(texts: Vec<String>) -> Self {
        Self {
            texts,
            is_json: true,
        }
    }

    /// The bytes of its text.
    pub fn size(&self) -> usize {
        self.texts.iter().map(String::len).sum()
    }

    /// The text items, which together take at most `budget` bytes.
    pub(crate) fn render(self, budget: usize) -> Result<Vec<String>, ToolError> {
        let size = self.size();
        if size <= budget {
            return Ok(self.texts);
        }
        if self.is_json {
            return Err(ToolError::too_large(size, budget, "ask for less"));
        }
        let note = format!(
            "\n[cut: the text is {size} bytes and the limit is {budget} (--max-result-bytes)]"
        );
        let text = self.texts.concat();
        let kept = &text[..text.floor_char_boundary(budget.saturating_sub(note.len()))];
        // Half a line could pass for a whole one with another value.
        let lines = kept.rsplit_once('\n').map_or(kept, |(lines, _)| lines);
        Ok(vec![format!("{lines}{note}")])
    }
}
