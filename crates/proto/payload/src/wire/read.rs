//! Reads a message as protobuf's own parsers do, and notes what they would pass over.

use std::rc::Rc;

use prost::encoding::WireType;
use proto_index::Scalar;

use super::cursor::{Cursor, looks_like_message, too_deep};
use super::occurrence::{Occurrence, accepts, error, mismatch};
use super::{WireError, scalar};
use crate::MAX_DEPTH;
use crate::findings::Findings;
use crate::path::Path;
use crate::record::{Datum, Record};
use crate::schema::{Field, Form, Kind, Label, Types};

/// An empty message takes two bytes on the wire and hundreds in memory.
const MOST_VALUES: usize = 5_000_000;

pub(crate) struct Reader<'r, 'a> {
    types: &'r Types<'a>,
    findings: &'r mut Findings,
    depth: usize,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(crate) fn new(types: &'r Types<'a>, findings: &'r mut Findings) -> Reader<'r, 'a> {
        Reader {
            types,
            findings,
            depth: 0,
        }
    }

    /// `offset` is that of `bytes` in all the input. After an error, `record` has what was read.
    pub(crate) fn read(
        &mut self,
        record: &mut Record,
        bytes: &[u8],
        offset: usize,
        path: &Path,
    ) -> Result<(), WireError> {
        self.message(record, &mut Cursor::new(bytes, offset), None, path)
    }

    /// `group` is the number of the tag that ends it, if it has no length.
    fn message(
        &mut self,
        record: &mut Record,
        cursor: &mut Cursor,
        group: Option<u32>,
        path: &Path,
    ) -> Result<(), WireError> {
        if self.depth > MAX_DEPTH {
            return Err(error(cursor.offset(), path, too_deep()));
        }
        self.depth += 1;
        let outcome = self.fields(record, cursor, group, path);
        self.depth -= 1;
        outcome
    }

    fn fields(
        &mut self,
        record: &mut Record,
        cursor: &mut Cursor,
        group: Option<u32>,
        path: &Path,
    ) -> Result<(), WireError> {
        let (layout, mut packed) = (Rc::clone(&record.layout), None);
        while !cursor.rest.is_empty() {
            let offset = cursor.offset();
            let (number, wire_type) = cursor.tag().map_err(|it| error(offset, path, it))?;
            if wire_type == WireType::EndGroup && group == Some(number) {
                return Ok(());
            }
            let found = Occurrence {
                outer: path,
                number,
                wire_type,
                offset,
                value: *cursor,
            };
            let position = layout.position(number);
            let declared = position.map(|it| &layout.fields[it]);
            match position.zip(declared) {
                Some((position, field)) if accepts(field, wire_type) => {
                    if layout.form == Form::Any && number == 2 {
                        packed = Some(*cursor);
                    }
                    if let Some(other) = layout.fields.get(position + 1)
                        && other.number == number
                    {
                        let (own, other) = (&field.name, &other.name);
                        let text = format_args!("{own} is a guess: {other} has its number too");
                        self.findings.warn(path, text);
                    }
                    self.field(record, position, field, &found, cursor)?;
                }
                _ => {
                    let skipped = cursor.skip(number, wire_type);
                    skipped.map_err(|it| found.error(path, format!("field {number}: {it}")))?;
                    (self.findings).unknown(|| found.unknown(declared.map(mismatch)));
                }
            }
        }
        if group.is_some() {
            let problem = "the bytes end within a group".into();
            return Err(error(cursor.offset(), path, problem));
        }
        if layout.form == Form::Any {
            self.unpack(record, packed.and_then(|mut it| it.whole().ok()), path);
        }
        Ok(())
    }

    /// What an `Any` holds is only bytes to the message around it, so a fault there ends nothing.
    fn unpack(&mut self, any: &mut Record, value: Option<Cursor>, path: &Path) {
        any.packed = None;
        let Some(id) = self.types.of_url(any.text(1)) else {
            return;
        };
        let mut packed = Record::new(self.types.layout(id));
        let offset = value.map_or(0, |it| it.offset());
        match self.read(&mut packed, any.bytes(2), offset, path) {
            Ok(()) => any.packed = Some(Box::new(packed)),
            Err(error) => {
                let text = format_args!("its bytes are no {}: {error}", packed.layout.name);
                self.findings.warn(path, text);
            }
        }
    }

    fn field(
        &mut self,
        record: &mut Record,
        position: usize,
        field: &Field,
        found: &Occurrence,
        cursor: &mut Cursor,
    ) -> Result<(), WireError> {
        let path = Path::Field(found.outer, &field.name);
        if field.label.has_presence() || field.label == Label::Implicit {
            let earlier = record.take(position);
            if earlier.is_some() {
                let text = format_args!(
                    "it is not repeated, but occurs again at offset {}",
                    found.offset
                );
                self.findings.warn(&path, text);
            }
            let key = record
                .get(1)
                .filter(|_| record.layout.form == Form::MapEntry);
            let path = key.map_or(path, |key| Path::Key(found.outer, key));
            let mut datum = earlier;
            let outcome = self.value(&mut datum, field, found, cursor, &path);
            if let Some(datum) = datum {
                if let Some(rival) = record.rival(field) {
                    let (own, rival_name) = (&field.name, &record.layout.fields[rival].name);
                    let text = format_args!("{own} replaces {rival_name}, which is in its oneof");
                    self.findings.warn(found.outer, text);
                    record.take(rival);
                }
                record.set(position, datum);
            }
            return outcome;
        }
        let items = record.list(position);
        if field.label == Label::Map {
            return self.entry(items, field, found, cursor, &path);
        }
        let mut push = |found: &Occurrence, cursor: &mut Cursor| {
            let (mut item, path) = (None, Path::Item(&path, items.len()));
            let outcome = self.value(&mut item, field, found, cursor, &path);
            items.extend(item);
            outcome
        };
        let Some(wire_type) = field.kind.wire_type().filter(|it| *it != found.wire_type) else {
            return push(found, cursor);
        };
        let (mut run, cut) = cursor.prefixed().map_err(|it| found.error(&path, it))?;
        while !run.rest.is_empty() {
            let item = Occurrence {
                wire_type,
                offset: run.offset(),
                value: run,
                ..*found
            };
            push(&item, &mut run)?;
        }
        cut.map_or(Ok(()), |it| Err(found.error(&path, it)))
    }

    fn entry(
        &mut self,
        entries: &mut Vec<Datum>,
        field: &Field,
        found: &Occurrence,
        cursor: &mut Cursor,
        path: &Path,
    ) -> Result<(), WireError> {
        let (mut entry, unknown) = (None, self.findings.unknown_count);
        let outcome = self.value(&mut entry, field, found, cursor, path);
        if let Some(Datum::Message(mut entry)) = entry {
            // A zero must not stand in for a key or a value that was there and could not be read.
            let is_whole = outcome.is_ok() && self.findings.unknown_count == unknown;
            let has_enum = matches!(entry.layout.fields[1].kind, Kind::Enum(_));
            if is_whole || entry.get(2).is_some() || outcome.is_ok() && !has_enum {
                entry.fill(self.types);
                entries.push(Datum::Message(entry));
            }
        }
        outcome
    }

    /// A message is merged into what `slot` has, and any other value replaces it.
    fn value(
        &mut self,
        slot: &mut Option<Datum>,
        field: &Field,
        found: &Occurrence,
        cursor: &mut Cursor,
        path: &Path,
    ) -> Result<(), WireError> {
        let fail = |problem| found.error(path, problem);
        self.findings.values += 1;
        if self.findings.values > MOST_VALUES {
            return Err(fail(format!(
                "there are more than the limit of {MOST_VALUES} values"
            )));
        }
        *slot = Some(match &field.kind {
            Kind::Message(_) | Kind::Group(_) => {
                return self.nested(slot, field, found, cursor, path);
            }
            Kind::Scalar(Scalar::Bytes) => Datum::Bytes(cursor.whole().map_err(fail)?.rest.into()),
            Kind::Scalar(Scalar::String) => {
                let body = cursor.whole().map_err(fail)?;
                Datum::String(match str::from_utf8(body.rest) {
                    Ok(text) => {
                        if looks_like_message(body.rest) {
                            let text = format_args!("the string looks like an encoded message");
                            self.findings.warn(path, text);
                        }
                        text.to_owned()
                    }
                    Err(error) => {
                        let offset = body.offset() + error.valid_up_to();
                        let problem = format!("the string is not UTF-8 at offset {offset}");
                        if field.verifies_utf8 {
                            return Err(fail(problem));
                        }
                        let text = format_args!("{problem}, so the JSON has U+FFFD there");
                        self.findings.warn(path, text);
                        String::from_utf8_lossy(body.rest).into()
                    }
                })
            }
            kind => {
                let bits = cursor.bits(found.wire_type).map_err(fail)?;
                if !scalar::fits(kind, bits) {
                    let text = format_args!("the bytes have {bits}, which does not fit its type");
                    self.findings.warn(path, text);
                }
                if let Kind::Enum(declared) = kind
                    && declared.is_closed
                    && !declared.names.contains_key(&(bits as i32))
                {
                    let reason = || format!("the closed enum {} has no such value", declared.name);
                    self.findings.unknown(|| found.unknown(Some(reason())));
                    return Ok(());
                }
                scalar::from_bits(kind, bits)
            }
        });
        Ok(())
    }

    fn nested(
        &mut self,
        slot: &mut Option<Datum>,
        field: &Field,
        found: &Occurrence,
        cursor: &mut Cursor,
        path: &Path,
    ) -> Result<(), WireError> {
        let (Kind::Message(id) | Kind::Group(id)) = field.kind else {
            unreachable!("only a message is nested");
        };
        let mut record = match slot.take() {
            Some(Datum::Message(earlier)) => earlier,
            _ => Record::new(self.types.layout(id)),
        };
        let outcome = match field.kind {
            Kind::Group(_) => self.message(&mut record, cursor, Some(field.number), path),
            _ => {
                let (mut body, cut) = cursor.prefixed().map_err(|it| found.error(path, it))?;
                let outcome = self.message(&mut record, &mut body, None, path);
                outcome.and(cut.map_or(Ok(()), |it| Err(found.error(path, it))))
            }
        };
        *slot = Some(Datum::Message(record));
        outcome
    }
}
