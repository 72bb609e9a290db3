//! Lines from the user, edited at a terminal or read from a pipe.

use std::io::{self, BufRead, IsTerminal};
use std::sync::Arc;

use anyhow::{Context, Result};
use nix::sys::termios::{self, FlushArg, SetArg, Termios};
use parking_lot::Mutex;
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

pub(crate) enum Typed {
    Line(String),
    Interrupt,
    End,
}

pub(super) struct Keyboard {
    /// Made at first use. Its history stays in memory, as questions may be private.
    editor: Arc<Mutex<Option<DefaultEditor>>>,
    /// Kept while the editor has the terminal in raw mode.
    cooked_mode: Option<Termios>,
}

impl Keyboard {
    pub(super) fn new() -> Self {
        Self {
            editor: Arc::default(),
            cooked_mode: None,
        }
    }

    pub(super) fn is_attended(&self) -> bool {
        io::stdin().is_terminal()
    }

    pub(super) async fn question(&mut self) -> Result<Typed> {
        if self.is_attended() {
            return self.edit("> ".to_owned(), true).await;
        }
        let read = || {
            let mut line = Vec::new();
            Ok(match io::stdin().lock().read_until(b'\n', &mut line)? {
                0 => Typed::End,
                _ => Typed::Line(encoding_rs::UTF_8.decode(&line).0.into_owned()),
            })
        };
        tokio::task::spawn_blocking(read).await?
    }

    /// What was typed before the prompt appeared is no answer to it.
    pub(super) async fn reply(&mut self, prompt: String) -> Result<Typed> {
        termios::tcflush(io::stdin(), FlushArg::TCIFLUSH)?;
        self.edit(prompt, false).await
    }

    async fn edit(&mut self, prompt: String, is_remembered: bool) -> Result<Typed> {
        let editor = self.editor.clone();
        let read = move || {
            let mut editor = editor.lock();
            let editor = match &mut *editor {
                Some(editor) => editor,
                // On the terminal itself, so that stdout holds only answers.
                None => editor.insert(DefaultEditor::with_config(
                    Config::builder().behavior(Behavior::PreferTerm).build(),
                )?),
            };
            let line = editor.readline(&prompt)?;
            if is_remembered {
                editor.add_history_entry(&line)?;
            }
            Ok(line)
        };
        self.cooked_mode = termios::tcgetattr(io::stdin()).ok();
        let typed = tokio::task::spawn_blocking(read).await?;
        self.cooked_mode = None;
        match typed {
            Ok(line) => Ok(Typed::Line(line)),
            Err(ReadlineError::Interrupted) => Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(error) => Err(error).context("cannot read from the terminal"),
        }
    }
}

/// A signal can end the run while the editor is still waiting for a key.
impl Drop for Keyboard {
    fn drop(&mut self) {
        if let Some(mode) = &self.cooked_mode {
            termios::tcsetattr(io::stdin(), SetArg::TCSANOW, mode).ok();
        }
    }
}
