//! The locations of fields, ranges and options.

use proto_syntax::Scalar;

use super::statements::{Counts, Holder};
use super::{Extent, Recorder, Statement};
use crate::numbers::{NAME, field, message, range};
use crate::options::OptionPath;

impl<'a> Recorder<'a> {
    pub(super) fn field(
        &mut self,
        number: u32,
        statement: Statement,
        extendee: Option<Extent>,
        holder: &mut Holder,
    ) {
        let has_label = matches!(
            self.text(statement.first),
            "optional" | "required" | "repeated"
        );
        let type_start = statement.first + usize::from(has_label);
        let name = self.find(type_start, b"=") - 1;
        let is_group = statement.last > statement.terminator;
        let steps = holder.counts.next(number);
        self.within(&steps, |recorder| {
            match is_group {
                true => recorder.part(&[], statement.extent()),
                false => recorder.commented(&[], statement),
            }
            if let Some(extendee) = extendee {
                recorder.part(&[field::EXTENDEE], extendee);
            }
            if has_label {
                recorder.token(field::LABEL, statement.first);
            }
            let edition = recorder.file.tree().edition;
            let kind = match Scalar::from_keyword(recorder.text(type_start), edition) {
                None if !is_group => field::TYPE_NAME,
                _ => field::TYPE,
            };
            recorder.part(&[kind], type_start..=name - 1);
            recorder.token(NAME, name);
            recorder.token(field::NUMBER, name + 2);
            recorder.bracketed_options(field::OPTIONS, name + 3..=statement.terminator - 1);
        });
        if is_group {
            let [messages, position] = holder.counts.next(holder.messages);
            self.commented(&[messages, position], statement);
            self.part(&[messages, position, NAME], name..=name);
            self.part(&[number, steps[1], field::TYPE_NAME], name..=name);
            self.within(&[messages, position], |it| it.message_body(statement));
        } else if self.is(name - 1, b'>') {
            // The entry type of a map takes a position among the messages, but has no location.
            holder.counts.next(holder.messages);
        }
    }

    pub(super) fn extension_ranges(&mut self, statement: Statement, counts: &mut Counts) {
        self.commented(&[message::EXTENSION_RANGE], statement);
        let end = self.find(statement.first, b"[;");
        let mut ranges = Vec::new();
        self.items(statement.first + 1..=end - 1, |recorder, item| {
            let steps = counts.next(message::EXTENSION_RANGE);
            recorder.within(&steps, |recorder| recorder.range(item));
            ranges.push(steps);
        });
        for steps in ranges {
            self.within(&steps, |recorder| {
                recorder.bracketed_options(range::OPTIONS, end..=statement.terminator - 1);
            });
        }
    }

    pub(super) fn reserved(
        &mut self,
        [ranges, names]: [u32; 2],
        statement: Statement,
        counts: &mut Counts,
    ) {
        let list = statement.first + 1..=statement.terminator - 1;
        let has_numbers = matches!(self.tokens[*list.start()].first_byte, b'0'..=b'9' | b'-');
        self.commented(&[if has_numbers { ranges } else { names }], statement);
        self.items(list, |recorder, item| match has_numbers {
            true => recorder.within(&counts.next(ranges), |recorder| recorder.range(item)),
            false => recorder.part(&counts.next(names), item),
        });
    }

    fn range(&mut self, item: Extent) {
        let (first, last) = (*item.start(), *item.end());
        let number = first + usize::from(self.is(first, b'-'));
        self.part(&[], item);
        self.part(&[range::START], first..=number);
        // For the end of a single negative number, protoc gives only its sign.
        let end = match number < last {
            true => number + 2..=last,
            false => first..=first,
        };
        self.part(&[range::END], end);
    }

    /// That of the setting which starts at `first`. A field's `default` and `json_name` have none.
    fn option_path(&self, first: usize) -> Option<&'a OptionPath> {
        let name = first + usize::from(self.is(first, b'('));
        self.option_paths.get(&self.tokens[name].span.start)
    }

    pub(super) fn option_statement(&mut self, number: u32, statement: Statement) {
        let path = self.option_path(statement.first + 1);
        if path.is_some_and(|it| it.has_holder) {
            self.part(&[number], statement.extent());
        }
        match path.and_then(|it| it.numbers.as_ref()) {
            Some(numbers) => self.within(&[number], |it| it.commented(numbers, statement)),
            None => self.upcoming = self.comments_after(statement.terminator),
        }
    }

    /// `brackets` is empty if the declaration has none.
    pub(super) fn bracketed_options(&mut self, number: u32, brackets: Extent) {
        if brackets.is_empty() {
            return;
        }
        let list = brackets.start() + 1..=brackets.end() - 1;
        let mut has_holder = true;
        self.items(list.clone(), |recorder, item| {
            has_holder &= (recorder.option_path(*item.start())).is_none_or(|it| it.has_holder);
        });
        if has_holder {
            self.part(&[number], brackets);
        }
        self.items(list, |recorder, item| {
            let value = item.start() + 2..=*item.end();
            match recorder.option_path(*item.start()).map(|it| &it.numbers) {
                Some(Some(numbers)) => recorder.within(&[number], |it| it.part(numbers, item)),
                Some(None) => {}
                None if recorder.text(*item.start()) == "default" => {
                    recorder.part(&[field::DEFAULT_VALUE], value);
                }
                None => {
                    recorder.part(&[field::JSON_NAME], item);
                    recorder.part(&[field::JSON_NAME], value);
                }
            }
        });
    }
}
