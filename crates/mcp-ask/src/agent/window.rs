//! Keeps the prompt within the model's context. It never touches the question, and it reports
//! everything else that it gives up.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::conversation::{Conversation, Step};
use super::ports::{Message, Prompt, Tool};

/// Enough to tell what a result was about.
const STUB_BYTES: usize = 200;
/// The note on a shortened result, in bytes, rounded up.
const NOTE_BYTES: usize = 160;
/// What a chat template puts around a message or a tool.
const FRAME_TOKENS: usize = 12;

pub(super) struct Window {
    /// `None` until the provider names a size or refuses a prompt.
    limit: Option<usize>,
    reply_room: usize,
    /// Real tokens for each estimated one.
    scale: f64,
}

impl Window {
    pub(super) fn new(limit: Option<usize>) -> Self {
        Self {
            limit,
            reply_room: 4096,
            scale: 1.0,
        }
    }

    /// Takes in the provider's count for a prompt.
    pub(super) fn learn(&mut self, prompt: &Prompt<'_>, tokens: usize) {
        // A lower count proves nothing, as some providers leave out what they had cached.
        self.scale = self.scale.max(tokens as f64 / estimate(prompt) as f64);
    }

    /// Makes the next prompt smaller than `refused`, or its context larger.
    pub(super) fn tighten(&mut self, refused: &Prompt<'_>) {
        match self.limit {
            None => self.limit = Some(self.tokens(refused)),
            Some(_) => self.scale *= 1.4,
        }
    }

    pub(super) fn allow_longer_replies(&mut self) {
        self.reply_room = (self.reply_room * 2).min(32_768);
    }

    /// Returns the prompt, and a line for each kind of thing that was given up for it.
    pub(super) fn fit<'a>(
        &self,
        conversation: &mut Conversation,
        tools: &'a [Tool],
        may_call: bool,
    ) -> Result<(Prompt<'a>, Vec<String>)> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let reply_room = self.reply_room.min(limit / 4);
        let excess = |conversation: &Conversation| {
            let tokens = self.tokens(&conversation.prompt(tools, may_call));
            let excess = (tokens + reply_room).saturating_sub(limit);
            (excess as f64 / self.scale).ceil() as usize
        };
        let mut losses = Vec::new();
        for give_up in [old_results, earlier_exchanges, thinking, newest_results] {
            let excess = excess(conversation);
            if excess == 0 {
                break;
            }
            losses.extend(give_up(conversation, excess).map(|loss| {
                format!("{loss}, to fit the context of {limit} tokens (see --context)")
            }));
        }
        let mut prompt = conversation.prompt(tools, may_call);
        let tokens = self.tokens(&prompt);
        // The estimate errs high, so a near miss is left for the provider to judge.
        ensure!(tokens - tokens / 4 <= limit, self.too_small(&prompt));
        prompt.reply_room = reply_room;
        prompt.context = (tokens + reply_room).min(limit);
        Ok((prompt, losses))
    }

    pub(super) fn too_small(&self, prompt: &Prompt<'_>) -> String {
        let size = (self.limit).map_or(String::new(), |limit| format!(" of {limit}"));
        format!(
            "the question and the tools need about {} tokens, which do not fit the context{size}; \
             raise --context if the model allows, or offer fewer tools with --tools",
            self.tokens(prompt)
        )
    }

    fn tokens(&self, prompt: &Prompt<'_>) -> usize {
        (estimate(prompt) as f64 * self.scale) as usize
    }
}

// Each of these frees up to `excess` estimated tokens, and says what it cost.

fn old_results(conversation: &mut Conversation, mut excess: usize) -> Option<String> {
    let current = &mut conversation.current.turns;
    let newest = current.iter().rposition(|turn| !turn.steps.is_empty());
    let earlier = conversation.earlier.iter_mut().flat_map(|it| &mut it.turns);
    let turns = earlier.chain(&mut current[..newest.unwrap_or(0)]);
    let mut shortened = Vec::new();
    for step in turns.flat_map(|turn| &mut turn.steps) {
        if excess > 0 && shorten(step, &mut excess) {
            shortened.push(step.call.name.as_str());
        }
    }
    (!shortened.is_empty()).then(|| format!("shortened old results of {}", shortened.join(", ")))
}

fn earlier_exchanges(conversation: &mut Conversation, mut excess: usize) -> Option<String> {
    let mut forgotten = 0;
    while excess > 0 && !conversation.earlier.is_empty() {
        let exchange = conversation.earlier.remove(0);
        excess = excess.saturating_sub(tokens_in(&exchange.question));
        for turn in &exchange.turns {
            let results = turn.steps.iter().map(shown_tokens).sum::<usize>();
            excess = excess.saturating_sub(tokens_in(&turn.text) + results + FRAME_TOKENS);
        }
        forgotten += 1;
    }
    (forgotten > 0).then(|| format!("left out the chat's oldest questions ({forgotten})"))
}

fn thinking(conversation: &mut Conversation, _excess: usize) -> Option<String> {
    let mut freed = 0;
    for turn in &mut conversation.current.turns {
        freed += std::mem::take(&mut turn.thinking.text).len();
        if turn.complaint.is_some() {
            freed += std::mem::take(&mut turn.text).len();
        }
    }
    (freed > 0).then(|| "left out the model's earlier thinking and failed replies".to_owned())
}

/// The longest go first, and none is cut below the next longest while that can still give.
fn newest_results(conversation: &mut Conversation, excess: usize) -> Option<String> {
    let turns = &mut conversation.current.turns;
    let steps = &mut turns.iter_mut().rfind(|turn| !turn.steps.is_empty())?.steps;
    let mut sizes: Vec<usize> = steps.iter().map(shown_tokens).collect();
    sizes.sort_unstable();
    let mut room = sizes.iter().sum::<usize>().saturating_sub(excess);
    let mut share = 0;
    for (index, size) in sizes.iter().enumerate() {
        share = room / (sizes.len() - index);
        if *size > share {
            break;
        }
        room -= size;
    }
    let mut shortened = Vec::new();
    for step in steps {
        let mut over = shown_tokens(step).saturating_sub(share);
        if over > 0 && shorten(step, &mut over) {
            let (name, whole) = (&step.call.name, step.result.text.len());
            shortened.push(format!("{name} to {} of {whole} bytes", step.shown));
        }
    }
    (!shortened.is_empty()).then(|| format!("shortened the result of {}", shortened.join(", ")))
}

/// Takes what it frees off `excess`. False if the result is as short as it gets.
fn shorten(step: &mut Step, excess: &mut usize) -> bool {
    let text = &step.result.text;
    let shown = &text[..text.floor_char_boundary(step.shown)];
    if shown.len() <= STUB_BYTES + NOTE_BYTES {
        return false;
    }
    let before = shown_tokens(step);
    let room = before.saturating_sub(*excess + NOTE_BYTES / 2) * SIXTHS;
    let mut used = 0;
    let fits = shown.bytes().take_while(|&byte| {
        used += sixths_of_a_token(byte);
        used <= room
    });
    step.shown = text.floor_char_boundary(fits.count().max(STUB_BYTES));
    *excess = excess.saturating_sub(before.saturating_sub(shown_tokens(step)));
    true
}

fn shown_tokens(step: &Step) -> usize {
    tokens_in(&step.shown_result().text)
}

fn estimate(prompt: &Prompt<'_>) -> usize {
    let tools = prompt.tools.iter().map(|tool| {
        tokens_in(&tool.name) + tokens_in(&tool.description) + json_tokens(&tool.parameters)
    });
    let messages = prompt.messages.iter().map(|message| match message {
        Message::User(text) => tokens_in(text),
        Message::Result(_, result) => tokens_in(&result.text),
        Message::Assistant {
            thinking,
            text,
            calls,
        } => {
            let calls = calls.iter().map(|call| {
                FRAME_TOKENS + tokens_in(&call.name) + json_tokens(&call.arguments.clone().into())
            });
            tokens_in(&thinking.text) + tokens_in(text) + calls.sum::<usize>()
        }
    });
    let parts = tools.chain(messages).chain([tokens_in(&prompt.system)]);
    parts.map(|tokens| tokens + FRAME_TOKENS).sum()
}

fn json_tokens(value: &Value) -> usize {
    tokens_in(&value.to_string())
}

const SIXTHS: usize = 6;

/// No provider-neutral tokenizer exists. Many give each digit a token, and each kanji about one.
fn sixths_of_a_token(byte: u8) -> usize {
    match byte {
        b'0'..=b'9' => SIXTHS,
        b' ' => 1,
        _ if byte.is_ascii_punctuation() => 3,
        _ => 2,
    }
}

fn tokens_in(text: &str) -> usize {
    let sixths: usize = text.bytes().map(sixths_of_a_token).sum();
    sixths.div_ceil(SIXTHS)
}
