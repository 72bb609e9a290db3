//! What has been said, and its form as a prompt.

use std::collections::BTreeSet;

use super::ports::{Call, Message, Prompt, Thinking, Tool, ToolResult};
use super::text_protocol;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Protocol {
    Native,
    Text,
}

pub(super) struct Conversation {
    pub(super) system: String,
    pub(super) protocol: Protocol,
    pub(super) earlier: Vec<Exchange>,
    pub(super) current: Exchange,
}

/// A question, and all that followed it.
#[derive(Default)]
pub(super) struct Exchange {
    pub(super) question: String,
    pub(super) turns: Vec<Turn>,
}

/// Holding each call with its result keeps the history valid wherever a run is interrupted.
#[derive(Default)]
pub(super) struct Turn {
    pub(super) thinking: Thinking,
    pub(super) text: String,
    pub(super) steps: Vec<Step>,
    /// Why the turn could not be used.
    pub(super) complaint: Option<String>,
    /// The model no longer sees it, but its calls still count as made.
    pub(super) is_left_out: bool,
}

pub(super) struct Step {
    pub(super) call: Call,
    pub(super) result: ToolResult,
    /// How many bytes of the result the model still sees.
    pub(super) shown: usize,
    pub(super) ran: bool,
}

const ANSWER_NOW: &str = "No more tools can be called. Answer the question now from the results \
    above, and say what you could not find out. The question was:";

impl Conversation {
    pub(super) fn begin(&mut self, question: &str) {
        let mut last = std::mem::take(&mut self.current);
        self.current.question = question.to_owned();
        // A question that got nowhere would otherwise be answered along with the next.
        if !last.turns.is_empty() {
            for turn in &mut last.turns {
                turn.thinking = Thinking::default();
            }
            self.earlier.push(last);
        }
    }

    /// Its sizes are left for the window to fill in.
    pub(super) fn prompt<'a>(&self, tools: &'a [Tool], may_call: bool) -> Prompt<'a> {
        let mut prompt = Prompt {
            system: self.system.clone(),
            messages: Vec::new(),
            tools,
            may_call,
            stop_at: None,
            context: 0,
            reply_room: 0,
        };
        if self.protocol == Protocol::Text {
            prompt.tools = &[];
            prompt.stop_at = Some(text_protocol::STOP);
            if may_call && !tools.is_empty() {
                prompt.system += &text_protocol::instructions(tools);
            }
        }
        let messages = &mut prompt.messages;
        for exchange in self.earlier.iter().chain([&self.current]) {
            exchange.write(self.protocol, messages);
        }
        if !may_call {
            tell(messages, &format!("{ANSWER_NOW} {}", self.current.question));
        }
        prompt
    }
}

/// Some chat templates refuse two user messages in a row.
fn tell(messages: &mut Vec<Message>, text: &str) {
    match messages.last_mut() {
        Some(Message::User(before)) => *before += &format!("\n\n{text}"),
        _ => messages.push(Message::User(text.to_owned())),
    }
}

impl Exchange {
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.turns.iter().flat_map(|turn| &turn.steps)
    }

    pub(super) fn write(&self, protocol: Protocol, messages: &mut Vec<Message>) {
        tell(messages, &self.question);
        let left_out = self.turns.iter().filter(|turn| turn.is_left_out);
        let ran = left_out
            .flat_map(|turn| &turn.steps)
            .filter(|step| step.ran);
        let names: BTreeSet<&str> = ran.map(|step| step.call.name.as_str()).collect();
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(", ");
            let note = format!("[Your first calls, of {names}, were run but no longer fit here.]");
            tell(messages, &note);
        }
        for turn in self.turns.iter().filter(|turn| !turn.is_left_out) {
            turn.write(protocol, messages);
        }
    }
}

impl Turn {
    pub(super) fn write(&self, protocol: Protocol, messages: &mut Vec<Message>) {
        let calls = self.steps.iter().map(|step| step.call.clone());
        let (text, calls) = match protocol {
            Protocol::Native => (self.text.clone(), calls.collect()),
            Protocol::Text => (text_protocol::write(&self.text, calls), Vec::new()),
        };
        if !text.is_empty() || !calls.is_empty() {
            messages.push(Message::Assistant {
                thinking: self.thinking.clone(),
                text,
                calls,
            });
        }
        for step in &self.steps {
            let result = step.shown_result();
            match protocol {
                Protocol::Native => messages.push(Message::Result(step.call.clone(), result)),
                Protocol::Text => tell(messages, &text_protocol::observation(&result.text)),
            }
        }
        if let Some(complaint) = &self.complaint {
            tell(messages, complaint);
        }
    }
}

impl Step {
    pub(super) fn shown_result(&self) -> ToolResult {
        let ToolResult { text, is_error } = &self.result;
        let head = &text[..text.floor_char_boundary(self.shown)];
        let mut shown = String::from(if *is_error { "Error: " } else { "" }) + head;
        if head.len() < text.len() {
            shown += &format!(
                "… [shortened to {} of {} bytes to fit the context; call the tool with narrower \
                 arguments if you need the rest]",
                head.len(),
                text.len()
            );
        } else if text.is_empty() {
            shown += "(no output)";
        }
        ToolResult {
            text: shown,
            is_error: *is_error,
        }
    }
}
