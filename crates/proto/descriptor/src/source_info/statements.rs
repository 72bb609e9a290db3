//! The locations of a file's statements, and of the blocks that declare types and services.

use super::tokens::Token;
use super::{Recorder, Statement};
use crate::numbers::{NAME, enum_value, enumeration, file, message, method, oneof, service};

/// How many elements each repeated field of one descriptor has so far, by its number.
#[derive(Default)]
pub(super) struct Counts([u32; file::OPTION_DEPENDENCY as usize + 1]);

impl Counts {
    /// The path to one more element.
    pub(super) fn next(&mut self, number: u32) -> [u32; 2] {
        self.0[number as usize] += 1;
        [number, self.0[number as usize] - 1]
    }
}

/// A file or a message, as the holder of what is declared in it.
pub(super) struct Holder {
    pub(super) counts: Counts,
    /// The number of its field for messages.
    pub(super) messages: u32,
}

impl Holder {
    fn new(messages: u32) -> Holder {
        Holder {
            counts: Counts::default(),
            messages,
        }
    }
}

impl Recorder<'_> {
    pub(super) fn file(&mut self) {
        let end = self.tokens.len() - 1;
        // The span of a file with no token ends at its start, though it begins after any comments.
        let last = (end.checked_sub(1)).map_or_else(Token::default, |last| self.tokens[last]);
        let open = self.open_span(&[], self.tokens[0], last);
        self.wire.close(open);
        let mut holder = Holder::new(file::MESSAGE_TYPE);
        self.statements(0, end, |recorder, statement| {
            let (statement, counts) = (recorder.without_visibility(statement), &mut holder.counts);
            match recorder.text(statement.first) {
                "syntax" | "edition" => recorder.commented(&[file::SYNTAX], statement),
                "package" => recorder.commented(&[file::PACKAGE], statement),
                "import" => recorder.import(statement, counts),
                "option" => recorder.option_statement(file::OPTIONS, statement),
                "message" => recorder.message(counts.next(file::MESSAGE_TYPE), statement),
                "enum" => recorder.enumeration(counts.next(file::ENUM_TYPE), statement),
                "service" => recorder.service(counts.next(file::SERVICE), statement),
                _ => recorder.extend(file::EXTENSION, statement, &mut holder),
            }
        });
    }

    /// protoc starts the span of a message or an enum after its `export` or `local`.
    fn without_visibility(&self, statement: Statement) -> Statement {
        let has_visibility = statement.terminator == statement.first + 3
            && self.is(statement.terminator, b'{')
            && matches!(self.text(statement.first), "export" | "local");
        Statement {
            first: statement.first + usize::from(has_visibility),
            ..statement
        }
    }

    fn import(&mut self, statement: Statement, counts: &mut Counts) {
        let kind = statement.first + 1;
        let (list, sublist) = match self.text(kind) {
            "option" => (file::OPTION_DEPENDENCY, None),
            "public" => (file::DEPENDENCY, Some(file::PUBLIC_DEPENDENCY)),
            "weak" => (file::DEPENDENCY, Some(file::WEAK_DEPENDENCY)),
            _ => (file::DEPENDENCY, None),
        };
        self.commented(&counts.next(list), statement);
        if let Some(sublist) = sublist {
            self.part(&counts.next(sublist), kind..=kind);
        }
    }

    /// Records a declaration whose name follows its keyword, and then what `rest` does within it.
    fn named(&mut self, steps: [u32; 2], statement: Statement, rest: impl FnOnce(&mut Self)) {
        self.within(&steps, |recorder| {
            recorder.commented(&[], statement);
            recorder.token(NAME, statement.first + 1);
            rest(recorder);
        });
    }

    fn message(&mut self, steps: [u32; 2], block: Statement) {
        self.named(steps, block, |recorder| recorder.message_body(block));
    }

    pub(super) fn message_body(&mut self, block: Statement) {
        let mut holder = Holder::new(message::NESTED_TYPE);
        self.body(block, |recorder, statement| {
            let (statement, counts) = (recorder.without_visibility(statement), &mut holder.counts);
            match recorder.text(statement.first) {
                "message" => recorder.message(counts.next(message::NESTED_TYPE), statement),
                "enum" => recorder.enumeration(counts.next(message::ENUM_TYPE), statement),
                "extensions" => recorder.extension_ranges(statement, counts),
                "reserved" => {
                    let numbers = [message::RESERVED_RANGE, message::RESERVED_NAME];
                    recorder.reserved(numbers, statement, counts);
                }
                "extend" => recorder.extend(message::EXTENSION, statement, &mut holder),
                "option" => recorder.option_statement(message::OPTIONS, statement),
                "oneof" => recorder.oneof(statement, &mut holder),
                _ => recorder.field(message::FIELD, statement, None, &mut holder),
            }
        });
    }

    fn oneof(&mut self, block: Statement, holder: &mut Holder) {
        let steps = holder.counts.next(message::ONEOF_DECL);
        self.named(steps, block, |_| {});
        self.body(block, |recorder, statement| {
            match recorder.text(statement.first) {
                "option" => recorder.within(&steps, |it| {
                    it.option_statement(oneof::OPTIONS, statement);
                }),
                _ => recorder.field(message::FIELD, statement, None, holder),
            }
        });
    }

    fn extend(&mut self, number: u32, block: Statement, holder: &mut Holder) {
        self.commented(&[number], block);
        self.body(block, |recorder, statement| {
            let extendee = block.first + 1..=block.terminator - 1;
            recorder.field(number, statement, Some(extendee), holder);
        });
    }

    fn enumeration(&mut self, steps: [u32; 2], block: Statement) {
        let mut counts = Counts::default();
        let read = |recorder: &mut Self, statement: Statement| match recorder.text(statement.first)
        {
            "option" => recorder.option_statement(enumeration::OPTIONS, statement),
            "reserved" => {
                let numbers = [enumeration::RESERVED_RANGE, enumeration::RESERVED_NAME];
                recorder.reserved(numbers, statement, &mut counts);
            }
            _ => recorder.within(&counts.next(enumeration::VALUE), |recorder| {
                let end = recorder.find(statement.first, b"[;");
                recorder.commented(&[], statement);
                recorder.token(NAME, statement.first);
                recorder.part(&[enum_value::NUMBER], statement.first + 2..=end - 1);
                recorder.bracketed_options(enum_value::OPTIONS, end..=statement.terminator - 1);
            }),
        };
        self.named(steps, block, |recorder| recorder.body(block, read));
    }

    fn service(&mut self, steps: [u32; 2], block: Statement) {
        let mut counts = Counts::default();
        let read = |recorder: &mut Self, statement: Statement| match recorder.text(statement.first)
        {
            "option" => recorder.option_statement(service::OPTIONS, statement),
            _ => recorder.named(counts.next(service::METHOD), statement, |recorder| {
                recorder.method(statement);
            }),
        };
        self.named(steps, block, |recorder| recorder.body(block, read));
    }

    fn method(&mut self, statement: Statement) {
        let mut at = statement.first;
        for (streaming, payload) in [
            (method::CLIENT_STREAMING, method::INPUT_TYPE),
            (method::SERVER_STREAMING, method::OUTPUT_TYPE),
        ] {
            at = self.find(at, b"(") + 1;
            if self.text(at) == "stream" {
                self.token(streaming, at);
                at += 1;
            }
            self.part(&[payload], at..=self.find(at, b")") - 1);
        }
        self.body(statement, |recorder, option| {
            recorder.option_statement(method::OPTIONS, option);
        });
    }
}
