//! Keeps the prompt within the model's context. It never touches the question, and it reports
//! everything else that it gives up.

use serde_json::Value;

use super::conversation::{Conversation, Protocol, Step, Turn};
use super::ports::{Message, Prompt, Tool};

/// Enough to tell what a result was about.
const STUB_BYTES: usize = 200;
/// The note on a shortened result, in bytes, rounded up.
const NOTE_BYTES: usize = 160;
/// What a chat template puts around a message or a tool.
const FRAME_TOKENS: usize = 12;
const FIRST_REPLY_ROOM: usize = 4096;
/// No tokenizer is thriftier than this, so a lower count has left something out.
const LEAST_SCALE: f64 = 0.4;

/// A prompt does not fit, though all that can give way has.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct NoRoom(String);

pub(super) struct Window {
    /// `None` until the provider names a size or refuses a prompt.
    limit: Option<usize>,
    reply_room: usize,
    /// Real tokens for each estimated one.
    scale: f64,
    /// What a refused prompt has shown `scale` to be at least.
    proven_scale: f64,
    /// The estimate of each part of the prompt that was last counted.
    counted: Vec<usize>,
}

impl Window {
    pub(super) fn new(limit: Option<usize>) -> Self {
        Self {
            limit,
            reply_room: FIRST_REPLY_ROOM,
            scale: 1.0,
            proven_scale: 0.0,
            counted: Vec::new(),
        }
    }

    /// Takes in the provider's count for a prompt.
    pub(super) fn learn(&mut self, prompt: &Prompt<'_>, tokens: usize) {
        let parts = estimates(prompt);
        let ratio = tokens as f64 / parts.iter().sum::<usize>() as f64;
        // Some providers leave out the prefix that they had cached. A count is whole if the rest
        // of the prompt cannot account for it.
        let shared = parts
            .iter()
            .zip(&self.counted)
            .take_while(|(new, old)| new == old)
            .count();
        let rest = parts[shared..].iter().sum::<usize>() as f64 * self.scale.max(1.0);
        let is_whole = ratio >= LEAST_SCALE && (shared == 0 || tokens as f64 > rest);
        self.scale = ratio.max(if is_whole {
            self.proven_scale
        } else {
            self.scale
        });
        self.counted = parts;
    }

    /// Makes the next prompt smaller than `refused`, or its context larger.
    pub(super) fn tighten(&mut self, refused: &Prompt<'_>) {
        match self.limit {
            None => self.limit = Some(self.tokens(refused)),
            Some(_) => self.scale *= 1.4,
        }
        self.proven_scale = self.scale;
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
    ) -> Result<(Prompt<'a>, Vec<String>), NoRoom> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let mut reply_room = self.reply_room.min(limit / 4);
        let history: [GiveUp; 5] = [
            old_results,
            earlier_exchanges,
            thinking,
            remarks,
            old_turns_beyond_their_share,
        ];
        let mut losses = self.make_room(conversation, tools, may_call, reply_room, &history);
        // Few replies need all their room, so half of it is lent if that spares the newest results.
        let left = limit.saturating_sub(self.tokens(&conversation.prompt(tools, may_call)));
        if left >= reply_room / 2 && self.reply_room == FIRST_REPLY_ROOM {
            reply_room = reply_room.min(left);
        } else {
            let the_rest: [GiveUp; 2] = [newest_results, old_turns];
            losses.extend(self.make_room(conversation, tools, may_call, reply_room, &the_rest));
        }
        let mut prompt = conversation.prompt(tools, may_call);
        let tokens = self.tokens(&prompt);
        // The estimate errs high, so a near miss is left for the provider to judge.
        if tokens - tokens / 4 > limit {
            return Err(self.too_small(&prompt));
        }
        prompt.reply_room = reply_room;
        prompt.context = (tokens + reply_room).min(limit);
        Ok((prompt, losses))
    }

    fn make_room(
        &self,
        conversation: &mut Conversation,
        tools: &[Tool],
        may_call: bool,
        reply_room: usize,
        steps: &[GiveUp],
    ) -> Vec<String> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let mut losses = Vec::new();
        for give_up in steps {
            let tokens = self.tokens(&conversation.prompt(tools, may_call));
            let excess = (tokens + reply_room).saturating_sub(limit);
            if excess == 0 {
                break;
            }
            let excess = (excess as f64 / self.scale).ceil() as usize;
            losses.extend(give_up(conversation, excess).map(|loss| {
                format!("{loss}, to fit the context of {limit} tokens (see --context)")
            }));
        }
        losses
    }

    pub(super) fn too_small(&self, prompt: &Prompt<'_>) -> NoRoom {
        let size = (self.limit).map_or(String::new(), |limit| format!(" of {limit}"));
        let what = match prompt.messages.len() {
            0 | 1 => "the question and the tools",
            _ => "the model's last calls, with the question and the tools,",
        };
        NoRoom(format!(
            "{what} need about {} tokens, which do not fit the context{size}; \
             raise --context if the model allows, or offer fewer tools with --tools",
            self.tokens(prompt)
        ))
    }

    fn tokens(&self, prompt: &Prompt<'_>) -> usize {
        (estimates(prompt).iter().sum::<usize>() as f64 * self.scale) as usize
    }
}

/// Frees up to so many estimated tokens, and says what it cost.
type GiveUp = fn(&mut Conversation, usize) -> Option<String>;

fn old_results(conversation: &mut Conversation, mut excess: usize) -> Option<String> {
    let current = &mut conversation.current.turns;
    let newest = current.iter().rposition(|turn| !turn.steps.is_empty());
    let earlier = conversation.earlier.iter_mut().flat_map(|it| &mut it.turns);
    let turns = earlier
        .chain(&mut current[..newest.unwrap_or(0)])
        .filter(|turn| !turn.is_left_out);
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
        let mut messages = Vec::new();
        conversation
            .earlier
            .remove(0)
            .write(conversation.protocol, &mut messages);
        excess = excess.saturating_sub(messages.iter().map(message_tokens).sum());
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

fn remarks(conversation: &mut Conversation, _excess: usize) -> Option<String> {
    let mut shortened = 0;
    for Turn { text, .. } in &mut conversation.current.turns {
        if text.len() > STUB_BYTES + NOTE_BYTES {
            text.replace_range(text.floor_char_boundary(STUB_BYTES).., "… [shortened]");
            shortened += 1;
        }
    }
    (shortened > 0).then(|| format!("shortened the model's remarks ({shortened})"))
}

/// Old turns and the newest results share the room evenly, so that neither crowds out the other.
fn old_turns_beyond_their_share(conversation: &mut Conversation, excess: usize) -> Option<String> {
    let protocol = conversation.protocol;
    let turns = &conversation.current.turns;
    let newest = turns.iter().rposition(|turn| !turn.steps.is_empty())?;
    let old: usize = turns[..newest]
        .iter()
        .map(|it| turn_tokens(it, protocol))
        .sum();
    let room = (old + turn_tokens(&turns[newest], protocol)).saturating_sub(excess);
    old_turns(conversation, old.saturating_sub(room / 2).min(excess))
}

/// Oldest first. The last turn stays, and so do the newest results.
fn old_turns(conversation: &mut Conversation, mut excess: usize) -> Option<String> {
    let turns = &mut conversation.current.turns;
    let newest = turns.iter().rposition(|turn| !turn.steps.is_empty());
    let mut left_out = 0;
    for (index, turn) in turns.split_last_mut()?.1.iter_mut().enumerate() {
        if excess > 0 && !turn.is_left_out && Some(index) != newest {
            excess = excess.saturating_sub(turn_tokens(turn, conversation.protocol));
            turn.is_left_out = true;
            left_out += 1;
        }
    }
    (left_out > 0).then(|| format!("left out the model's oldest turns ({left_out})"))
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

fn turn_tokens(turn: &Turn, protocol: Protocol) -> usize {
    let mut messages = Vec::new();
    if !turn.is_left_out {
        turn.write(protocol, &mut messages);
    }
    messages.iter().map(message_tokens).sum()
}

/// For the system prompt with the tools, and then for each message.
fn estimates(prompt: &Prompt<'_>) -> Vec<usize> {
    let tools = prompt.tools.iter().map(|tool| {
        let words = tokens_in(&tool.name) + tokens_in(&tool.description);
        FRAME_TOKENS + words + json_tokens(&tool.parameters)
    });
    let head = FRAME_TOKENS + tokens_in(&prompt.system) + tools.sum::<usize>();
    let messages = prompt.messages.iter().map(message_tokens);
    [head].into_iter().chain(messages).collect()
}

fn message_tokens(message: &Message) -> usize {
    let content = match message {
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
    };
    FRAME_TOKENS + content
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each turn adds a message of so many estimated tokens, and is counted as so many.
    fn scale_after(turns: &[(usize, usize)]) -> f64 {
        let mut window = Window::new(Some(4096));
        let mut prompt = Prompt {
            system: "1".repeat(1000 - FRAME_TOKENS),
            messages: Vec::new(),
            tools: &[],
            may_call: true,
            stop_at: None,
            context: 0,
            reply_room: 0,
        };
        for &(added, count) in turns {
            prompt
                .messages
                .push(Message::User("1".repeat(added - FRAME_TOKENS)));
            window.learn(&prompt, count);
        }
        window.scale
    }

    #[test]
    fn a_whole_count_corrects_the_estimate_both_ways() {
        assert_eq!(scale_after(&[(1000, 1000)]), 0.5);
        assert_eq!(scale_after(&[(1000, 3000)]), 1.5);
        assert_eq!(scale_after(&[(1000, 3000), (1000, 2250)]), 0.75);
    }

    #[test]
    fn a_count_without_the_cached_prefix_does_not_lower_the_estimate() {
        assert_eq!(scale_after(&[(100, 100)]), 1.0);
        assert_eq!(scale_after(&[(1000, 2000), (3000, 3000)]), 1.0);
    }
}
