//! The work as it happens, on stderr.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use serde_json::Value;
use terminal_size::{Height, Width, terminal_size_of};

use super::clean::{Cleaner, clean};
use super::styled::Styled;
use crate::agent::ports::{Call, Piece, ToolResult};

const FAINT: Style = Style::new().dimmed();
const CALL: Style = AnsiColor::Cyan.on_default();
const FAILURE: Style = AnsiColor::Red.on_default();
const NOTICE: Style = AnsiColor::Yellow.on_default();

const RESULT_CHARACTERS: usize = 600;
const RESULT_LINES: usize = 8;
/// More of a draft than fills any screen.
const DRAFT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Progress {
    cleaner: Cleaner,
    is_thinking: bool,
    /// Blank space is held back, so that thinking ends without empty lines.
    held_space: String,
    draft: String,
    /// The rows of the draft that are on the screen, above the cursor.
    drawn: Vec<String>,
}

impl Progress {
    pub(super) fn stream(&mut self, piece: &Piece) {
        match piece {
            Piece::Thinking(text) => self.think(text),
            Piece::Text(text) => self.draft(text),
        }
    }

    fn think(&mut self, text: &str) {
        let text = std::mem::take(&mut self.held_space) + &self.cleaner.next(text);
        let text = if self.is_thinking {
            &text
        } else {
            text.trim_start()
        };
        let ink = text.trim_end();
        self.held_space = text[ink.len()..].to_owned();
        if !ink.is_empty() {
            self.draw(Vec::new());
            self.is_thinking = true;
            write(&format!("{FAINT}{ink}{FAINT:#}"));
        }
    }

    /// Shows the end of the text so far. It stays within the screen, so that it can be erased.
    fn draft(&mut self, text: &str) {
        self.end_thinking();
        let Some((Width(columns), Height(rows))) = terminal_size_of(io::stderr()) else {
            return;
        };
        if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return;
        }
        self.draft += &self.cleaner.next(text);
        if self.draft.len() > 2 * DRAFT_BYTES {
            self.draft
                .drain(..self.draft.floor_char_boundary(DRAFT_BYTES));
        }
        let lines = Styled::new(self.draft.trim(), Style::new())
            .wrap(usize::from(columns).saturating_sub(1));
        let hidden = lines
            .len()
            .saturating_sub(usize::from(rows).saturating_sub(2));
        self.draw(
            lines[hidden..]
                .iter()
                .map(|line| line.text().to_owned())
                .collect(),
        );
    }

    /// Rewrites the draft from its first row that differs.
    fn draw(&mut self, rows: Vec<String>) {
        let same = self
            .drawn
            .iter()
            .zip(&rows)
            .take_while(|(old, new)| old == new)
            .count();
        let mut output = String::new();
        // Row by row, since tmux copies the screen to its history when all of it is erased at once.
        output += &"\r\x1b[A\x1b[2K".repeat(self.drawn.len() - same);
        output.extend(rows[same..].iter().flat_map(|row| [row, "\n"]));
        io::stderr().write_all(output.as_bytes()).ok();
        self.drawn = rows;
    }

    fn end_thinking(&mut self) {
        if std::mem::take(&mut self.is_thinking) {
            self.cleaner = Cleaner::default();
            write("\n");
        }
        self.held_space.clear();
    }

    /// Ends the turn's thinking and erases its draft.
    pub(super) fn settle(&mut self) {
        self.end_thinking();
        self.draw(Vec::new());
        *self = Self::default();
    }
}

pub(crate) fn remark(text: &str) {
    line(FAINT, text);
}

pub(super) fn notice(text: &str) {
    line(NOTICE, &format!("note: {text}"));
}

pub(super) fn call(call: &Call) {
    line(CALL, &call_line(call));
}

/// In full, since the user may be asked to allow it.
pub(super) fn call_line(call: &Call) -> String {
    let arguments = Value::from(call.arguments.clone());
    clean(&format!("→ {} {arguments}", call.name.replace('\n', " ")))
}

pub(super) fn result(result: &ToolResult) {
    let text = clean(&result.text);
    let text = text.trim();
    let mut head = text
        .lines()
        .take(RESULT_LINES)
        .collect::<Vec<_>>()
        .join("\n");
    head = head.chars().take(RESULT_CHARACTERS).collect();
    if head.len() < text.len() {
        head += &format!("… ({} bytes in all)", result.text.len());
    }
    let (style, mark) = if result.is_error {
        (FAILURE, "error: ")
    } else {
        (FAINT, "")
    };
    line(style, &format!("← {mark}{}", head.replace('\n', "\n  ")));
}

/// Sets the answer apart from the work, where both are on one screen.
pub(super) fn gap() {
    if io::stderr().is_terminal() && io::stdout().is_terminal() {
        write("\n");
    }
}

fn line(style: Style, text: &str) {
    write(&format!("{style}{}{style:#}\n", clean(text)));
}

/// A closed stderr is no reason to lose the answer.
fn write(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}
