//! The loop: ask the model, run its calls, and go on until it answers. Whatever a model writes,
//! the run goes on. There is no terminal or HTTP code in here.

mod calling;
mod conversation;
pub(crate) mod ports;
mod reading;
#[cfg(test)]
mod tests;
mod text_protocol;
mod think_tags;
mod window;
mod written;

use std::collections::HashSet;

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use calling::Caller;
pub(crate) use conversation::Protocol;
use conversation::{Conversation, Exchange, Turn};
use ports::{
    Ending, Event, Model, ModelError, Outcome, Piece, RawCall, Thinking, Tools, Totals, User,
};
use reading::{Meaning, Reader};
use think_tags::ThinkTags;
use window::{NoRoom, Window};

/// How often one turn may be sent again, smaller or in the other protocol.
const MOST_RESENDS: usize = 6;

pub(crate) struct Settings {
    pub(crate) system: String,
    pub(crate) max_iterations: usize,
    /// In tokens, if known.
    pub(crate) context: Option<usize>,
    pub(crate) protocol: Protocol,
}

pub(crate) struct Agent<'a, M, T> {
    model: M,
    tools: &'a T,
    max_iterations: usize,
    conversation: Conversation,
    window: Window,
    totals: Totals,
    call_ids: HashSet<String>,
}

impl<'a, M: Model, T: Tools> Agent<'a, M, T> {
    pub(crate) fn new(model: M, tools: &'a T, settings: Settings) -> Self {
        Self {
            model,
            tools,
            max_iterations: settings.max_iterations,
            conversation: Conversation {
                system: settings.system,
                protocol: settings.protocol,
                earlier: Vec::new(),
                current: Exchange::default(),
            },
            window: Window::new(settings.context),
            totals: Totals::default(),
            call_ids: HashSet::new(),
        }
    }

    /// The model remembers earlier questions, also those that were stopped.
    pub(crate) async fn ask(
        &mut self,
        question: &str,
        user: &mut impl User,
        stop: &CancellationToken,
    ) -> Outcome {
        user.see(Event::Question { text: question });
        self.conversation.begin(question);
        self.totals = Totals::default();
        let outcome = self.work(user, stop).await.unwrap_or_else(|error| {
            let text = &format!("{error:#}");
            user.see(Event::Error { text });
            if error.is::<NoRoom>() && self.conversation.current.steps().any(|step| step.ran) {
                self.answer(self.findings(), user);
            }
            Outcome::Failed
        });
        let totals = self.totals;
        user.see(Event::End { outcome, totals });
        outcome
    }

    async fn work(&mut self, user: &mut impl User, stop: &CancellationToken) -> Result<Outcome> {
        for _ in 0..self.max_iterations {
            let Some(heard) = stop.run_until_cancelled(self.listen(true, user)).await else {
                return Ok(Outcome::Interrupted);
            };
            let (mut turn, meaning) = heard?;
            match meaning {
                Meaning::Answer(answer) => {
                    self.answer(answer, user);
                    return Ok(Outcome::Answered);
                }
                Meaning::Calls { remark, calls } => {
                    show_remark(&remark, user);
                    turn.text = remark;
                    self.conversation.current.turns.push(turn);
                    self.run_calls(calls, user, stop).await;
                }
                Meaning::Unusable(complaint) => {
                    show_remark(&turn.text, user);
                    let first_sentence = complaint.split(". ").next().unwrap_or_default();
                    let text = &format!("told the model: {first_sentence}");
                    user.see(Event::Notice { text });
                    turn.complaint = Some(complaint);
                    self.conversation.current.turns.push(turn);
                }
            }
        }
        let concluded = stop.run_until_cancelled(self.conclude(user)).await;
        Ok(concluded.unwrap_or(Outcome::Interrupted))
    }

    async fn run_calls(
        &mut self,
        calls: Vec<RawCall>,
        user: &mut impl User,
        stop: &CancellationToken,
    ) {
        let tools = self.tools;
        let mut caller = Caller { tools, user, stop };
        for mut call in calls {
            if stop.is_cancelled() {
                break;
            }
            // Not every provider gives ids, or new ones. Mistral's template wants nine characters.
            let mut number = self.call_ids.len();
            while call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
                number += 1;
                call.id = format!("call{number:05}");
            }
            self.totals.calls += 1;
            caller.take(call, &mut self.conversation.current).await;
        }
    }

    /// Makes an answer of what was found, once the turns are used up.
    async fn conclude(&mut self, user: &mut impl User) -> Outcome {
        let text = &format!(
            "reached --max-iterations {}; asking for an answer from what was found",
            self.max_iterations
        );
        user.see(Event::Notice { text });
        let answer = match self.listen(false, user).await {
            Ok((_, Meaning::Answer(answer))) => answer,
            Ok((turn, _)) => {
                show_remark(&turn.text, user);
                self.findings()
            }
            Err(error) => {
                let text = &format!("{error:#}");
                user.see(Event::Error { text });
                self.findings()
            }
        };
        self.answer(answer, user);
        Outcome::IterationLimit
    }

    /// Stands in for an answer that the model would not give.
    fn findings(&self) -> String {
        let mut text = String::from("The model gave no answer.");
        let mut listed = HashSet::new();
        for step in self.conversation.current.steps().filter(|step| step.ran) {
            let arguments = serde_json::Value::from(step.call.arguments.clone());
            let call = format!("{} {arguments}", step.call.name);
            if listed.insert(call.clone()) {
                let result = step.result.text.replace('\n', "\n    ");
                text += &format!("\n\nIt called:\n\n    {call}\n\nand got:\n\n    {result}");
            }
        }
        text
    }

    fn answer(&mut self, text: String, user: &mut impl User) {
        user.see(Event::Answer { text: &text });
        self.conversation.current.turns.push(Turn {
            text,
            ..Turn::default()
        });
    }

    /// One turn of the model.
    async fn listen(&mut self, may_call: bool, user: &mut impl User) -> Result<(Turn, Meaning)> {
        self.totals.turns += 1;
        let tools = self.tools.list();
        let mut resends = 0;
        loop {
            let (prompt, losses) = self.window.fit(&mut self.conversation, tools, may_call)?;
            for text in &losses {
                user.see(Event::Notice { text });
            }
            let mut heard = ThinkTags::default();
            let mut show = |pieces: Vec<Piece>| {
                for piece in &pieces {
                    user.see(Event::Streamed(piece));
                }
            };
            let reply = self
                .model
                .reply(&prompt, |piece| show(heard.push(piece)))
                .await;
            show(heard.finish());
            let mut turn = Turn {
                thinking: Thinking {
                    text: heard.thinking.trim().to_owned(),
                    sealed: Vec::new(),
                },
                text: heard.text.trim().to_owned(),
                ..Turn::default()
            };
            if !turn.thinking.text.is_empty() {
                let text = &turn.thinking.text;
                user.see(Event::Thinking { text });
            }
            let protocol = self.conversation.protocol;
            match reply {
                Ok(reply) => {
                    self.totals.input_tokens += reply.input_tokens;
                    self.totals.output_tokens += reply.output_tokens;
                    self.window.learn(&prompt, reply.input_tokens);
                    if reply.ending == Ending::OutOfRoom {
                        self.window.allow_longer_replies();
                    }
                    let exchange = &self.conversation.current;
                    let reader = Reader {
                        protocol,
                        tools,
                        exchange,
                        may_call,
                    };
                    let meaning = reader.read(&turn.text, &reply);
                    turn.thinking.sealed = reply.sealed_thinking;
                    return Ok((turn, meaning));
                }
                Err(ModelError::MalformedCall(reason)) => {
                    return Ok((turn, reading::malformed(&reason)));
                }
                Err(ModelError::NoNativeTools) if protocol == Protocol::Native => {
                    self.conversation.protocol = Protocol::Text;
                    let text = "the model has no native tool calls, so it uses the text protocol";
                    user.see(Event::Notice { text });
                }
                Err(ModelError::NoNativeTools) => bail!("the model refuses tools, yet got none"),
                Err(ModelError::PromptTooLong) if resends < MOST_RESENDS => {
                    self.window.tighten(&prompt);
                }
                Err(ModelError::PromptTooLong) => bail!(self.window.too_small(&prompt)),
                Err(ModelError::Failed(error)) => {
                    show_remark(&turn.text, user);
                    return Err(error);
                }
            }
            resends += 1;
        }
    }
}

fn show_remark(text: &str, user: &mut impl User) {
    if !text.is_empty() {
        user.see(Event::Remark { text });
    }
}
