//! Reports the places that have an old name and may or may not mean it.

use proto_index::{Item, Mentions, Message, SchemaFile, Type, statement, whole_words};
use proto_syntax::Span;
use rayon::prelude::*;

use crate::error::examples;
use crate::extent::Extent;
use crate::plan::Plan;
use crate::renaming::Survey;

pub(crate) struct Doubts<'a> {
    /// The spellings of the old name.
    pub(crate) words: &'a [String],
    /// Those that a comment is outdated by.
    pub(crate) words_in_comments: &'a [String],
    /// The message of a field or a oneof. Their names are common words, so only what is written
    /// near that message is in doubt.
    pub(crate) holder: Option<Message<'a>>,
}

impl<'a> Doubts<'a> {
    pub(crate) fn new(words: &'a [String], holder: Option<Message<'a>>) -> Doubts<'a> {
        Doubts {
            words,
            words_in_comments: words,
            holder,
        }
    }

    pub(crate) fn report(&self, survey: &Survey, plan: &mut Plan) {
        self.notes(survey)
            .into_iter()
            .for_each(|note| plan.note(note));
    }

    pub(crate) fn notes(&self, survey: &Survey) -> Vec<String> {
        let mut notes = Vec::new();
        let (mut names, mut strings) = (Vec::new(), Vec::new());
        for (file, mentions) in survey.iter().filter(|(file, _)| !file.is_built_in()) {
            let place = |offset| (file.path(), file.syntax().line(offset));
            names.extend(self.unresolved(mentions).map(place));
            strings.extend(self.in_strings(mentions).into_iter().map(place));
        }
        let own = survey.par_iter().filter(|(file, _)| file.is_own());
        let comments = own.flat_map_iter(|(file, _)| {
            let offsets = self.in_comments(*file).into_iter();
            offsets.map(|offset| (file.path(), file.syntax().line(offset)))
        });
        strings.retain(|place| !names.contains(place));
        for (mut places, what) in [
            (names, "names that could not be resolved"),
            (strings, "strings in options"),
            (comments.collect(), "comments"),
        ] {
            places.sort_unstable();
            places.dedup();
            if !places.is_empty() {
                let places = places.iter().map(|(path, line)| format!("{path}:{line}"));
                let (word, listed) = (&self.words[0], examples(places, ", "));
                notes.push(format!(
                    "Not changed, but may mean `{word}`: {what} at {listed}."
                ));
            }
        }
        notes
    }

    fn unresolved(&self, mentions: &Mentions) -> impl Iterator<Item = u32> {
        let unresolved = mentions.unresolved.iter().filter(|it| {
            (it.is_quoted || self.holder.is_none())
                && (self.words.iter()).any(|word| whole_words(&it.written, word).next().is_some())
        });
        unresolved.map(|it| it.span.start)
    }

    fn in_strings(&self, mentions: &Mentions) -> Vec<u32> {
        let mut known = Vec::from_iter(mentions.found.iter().map(|it| it.span));
        known.sort_unstable_by_key(|span| span.start);
        let is_known = |offset| {
            let before = &known[..known.partition_point(|span| span.start <= offset)];
            before
                .last()
                .is_some_and(|span| statement::holds(*span, offset))
        };
        let found = mentions.texts.iter().flat_map(|text| {
            let spans = self.words.iter().flat_map(|word| text.find(word));
            spans.filter(|span| !is_known(span.start) && self.is_near(text.user))
        });
        found.map(|span| span.start).collect()
    }

    /// Whether `user` is the holder or in it, or is about a message that is or holds it.
    fn is_near(&self, user: Item) -> bool {
        let Some(holder) = self.holder else {
            return true;
        };
        let is_holder = |message: Message| message.full_name() == holder.full_name();
        let holds_it = |message: Message| {
            is_holder(message)
                || message
                    .fields()
                    .filter_map(|it| it.held_message())
                    .any(is_holder)
        };
        match (user, user.parent()) {
            (Item::Message(message), _) | (Item::Field(_), Some(Item::Message(message))) => {
                holds_it(message)
            }
            (Item::Method(method), _) => [method.input(), method.output()]
                .iter()
                .any(|it| matches!(it.message, Type::Message(message) if holds_it(message))),
            _ => false,
        }
    }

    fn in_comments(&self, file: SchemaFile) -> Vec<u32> {
        let syntax = file.syntax();
        let range = match self.holder.map(Item::Message) {
            Some(holder) if holder.file() == file => Extent::of(holder).commented,
            Some(_) => return Vec::new(),
            None => Span {
                start: 0,
                end: syntax.source().len() as u32,
            },
        };
        let found = self
            .words_in_comments
            .iter()
            .flat_map(|word| whole_words(syntax.text(range), word));
        let mut offsets = Vec::from_iter(found.map(|at| range.start + at as u32));
        offsets.sort_unstable();
        // What no token holds is in a comment. A dotted name's first part is a token too.
        let mut tokens = syntax.spans_from(0).peekable();
        offsets.retain(|&offset| {
            while tokens.next_if(|token| token.end <= offset).is_some() {}
            tokens.peek().is_none_or(|token| token.start > offset)
        });
        offsets
    }
}
