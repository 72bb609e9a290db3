//! Messages of one type that are converted together: a single one, or a stream.

use std::collections::BTreeSet;

use proto_index::{Item, Validator, Violation};
use serde_json::Value;

use crate::codec::{Codec, Converted};
use crate::findings::Findings;
use crate::json::{self, JsonError};
use crate::path::Path;
use crate::record::Record;
use crate::rules;
use crate::schema::MessageType;
use crate::wire::{self, WireError};

pub(crate) struct Batch<'c, 'a> {
    codec: &'c Codec<'a>,
    id: MessageType,
    /// A stream's JSON is a list, and each path begins with a position in it.
    is_stream: bool,
    records: Vec<Record>,
    findings: Findings,
}

fn place(is_stream: bool, position: usize) -> Path<'static> {
    match is_stream {
        true => Path::Item(&Path::Top, position),
        false => Path::Top,
    }
}

impl<'c, 'a> Batch<'c, 'a> {
    pub(crate) fn new(codec: &'c Codec<'a>, id: MessageType, is_stream: bool) -> Batch<'c, 'a> {
        Batch {
            codec,
            id,
            is_stream,
            records: Vec::new(),
            findings: Findings::default(),
        }
    }

    pub(crate) fn encode(&mut self, json: &Value) -> Result<Vec<u8>, JsonError> {
        let (types, path) = (&self.codec.types, place(self.is_stream, self.records.len()));
        let record = json::Reader { types, depth: 0 }.message(self.id, json, &path)?;
        let bytes = wire::write(&record);
        self.records.push(record);
        Ok(bytes)
    }

    /// `offset` is that of `bytes` in all the input.
    pub(crate) fn decode(&mut self, bytes: &[u8], offset: usize) -> Result<(), WireError> {
        let (types, path) = (&self.codec.types, place(self.is_stream, self.records.len()));
        let mut record = Record::new(types.layout(self.id));
        let mut reader = wire::Reader::new(types, &mut self.findings);
        let outcome = reader.read(&mut record, bytes, offset, &path);
        self.records.push(record);
        outcome
    }

    /// Adds what was read to an error.
    pub(crate) fn abandon(mut self, error: WireError) -> WireError {
        WireError {
            partial: self.json().into(),
            ..error
        }
    }

    pub(crate) fn finish(mut self) -> Converted {
        let (json, used) = (self.json(), self.codec.types.in_use());
        let files = used.iter().map(|it| Item::Message(*it).file());
        let damaged = files.filter(|it| it.has_syntax_error()).map(|it| it.path());
        for path in damaged.collect::<BTreeSet<_>>() {
            let text =
                format_args!("{path} has a syntax error, so a type may lack fields or rules");
            self.findings.warn(&Path::Top, text);
        }
        let has_rules = used.iter().any(|it| it.may_have_rules());
        Converted {
            json,
            bytes: Vec::new(),
            violations: if has_rules {
                self.violations()
            } else {
                Vec::new()
            },
            warnings: self.findings.warnings(),
            unknown: self.findings.unknown,
            unknown_count: self.findings.unknown_count,
        }
    }

    fn json(&mut self) -> Value {
        let (types, findings) = (&self.codec.types, &mut self.findings);
        let mut writer = json::Writer {
            types,
            findings,
            fills_objects: self.codec.gives_json,
        };
        let mut all = (self.records.iter().enumerate())
            .map(|(at, record)| writer.message(record, &place(self.is_stream, at)));
        match self.is_stream {
            true => all.collect(),
            false => all.next().unwrap_or_default(),
        }
    }

    fn violations(&self) -> Vec<Violation> {
        let types = &self.codec.types;
        let Some(message) = types.declaration(self.id) else {
            return Vec::new();
        };
        let validator = self.codec.validator.get_or_init(Validator::for_payloads);
        let each = self.records.iter().enumerate().flat_map(|(at, record)| {
            let found = validator.validate(message, &rules::message(record, types));
            found.into_iter().map(move |it| {
                let outer = place(self.is_stream, at);
                let dot = if self.is_stream && !it.path.is_empty() {
                    "."
                } else {
                    ""
                };
                let path = format!("{outer}{dot}{}", it.path);
                Violation { path, ..it }
            })
        });
        each.collect()
    }
}
