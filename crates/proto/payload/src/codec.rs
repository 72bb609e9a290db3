//! One message from one form to the other.

use std::cell::OnceCell;

use proto_index::{Index, Message, Validator, Violation};
use serde_json::Value;

use crate::batch::Batch;
use crate::findings::UnknownField;
use crate::json::JsonError;
use crate::record::{Datum, Record};
use crate::schema::{MessageType, Types};
use crate::wire::{self, WireError};

/// It costs nothing to make, and keeps the types that it has read.
pub struct Codec<'a> {
    pub(crate) types: Types<'a>,
    pub(crate) gives_json: bool,
    pub(crate) validator: OnceCell<Validator<'a>>,
}

#[derive(Debug, Default)]
pub struct Converted {
    /// In the form that protobuf's own libraries write.
    pub json: Value,
    /// What [`Codec::encode`] wrote. It is empty after decoding.
    pub bytes: Vec<u8>,
    /// The first of the fields that `json` lacks.
    pub unknown: Vec<UnknownField>,
    pub unknown_count: usize,
    /// What no writer of this type would send, or JSON cannot show.
    pub warnings: Vec<String>,
    pub violations: Vec<Violation>,
}

impl Converted {
    /// Whether `json` says all that the bytes do, and nothing suggests another type.
    pub fn is_clean(&self) -> bool {
        self.unknown_count == 0 && self.warnings.is_empty()
    }
}

impl<'a> Codec<'a> {
    pub fn new(index: &'a Index) -> Codec<'a> {
        Codec {
            types: Types::new(index),
            gives_json: true,
            validator: OnceCell::new(),
        }
    }

    /// For a caller that reads only the bytes and the findings. Objects in `json` stay empty.
    pub fn without_json(self) -> Codec<'a> {
        Codec {
            gives_json: false,
            ..self
        }
    }

    pub fn message(&self, message: Message<'a>) -> MessageType {
        self.types.declared(message)
    }

    pub fn encode(&self, id: MessageType, json: &Value) -> Result<Converted, JsonError> {
        let mut batch = Batch::new(self, id, false);
        let bytes = batch.encode(json)?;
        Ok(Converted {
            bytes,
            ..batch.finish()
        })
    }

    /// `bytes` are one message, without a frame.
    pub fn decode(&self, id: MessageType, bytes: &[u8]) -> Result<Converted, WireError> {
        let mut batch = Batch::new(self, id, false);
        match batch.decode(bytes, 0) {
            Ok(()) => Ok(batch.finish()),
            Err(error) => Err(batch.abandon(error)),
        }
    }

    /// Decodes a `google.rpc.Status`, as `grpc-status-details-bin` has it.
    pub fn status(&self, bytes: &[u8]) -> Result<Converted, WireError> {
        self.decode(self.built_in("google.rpc.Status"), bytes)
    }

    /// The JSON of an `Any` with this type and these bytes. The type may be a URL or a full name.
    pub fn detail(&self, type_url: &str, bytes: &[u8]) -> Value {
        let url = match type_url.contains('/') {
            true => type_url.to_owned(),
            false => format!("type.googleapis.com/{type_url}"),
        };
        let id = self.built_in("google.protobuf.Any");
        let mut any = Record::new(self.types.layout(id));
        any.set(0, Datum::String(url));
        any.set(1, Datum::Bytes(bytes.into()));
        let decoded = self.decode(id, &wire::write(&any));
        decoded.map_or_else(|error| *error.partial, |it| it.json)
    }

    pub(crate) fn built_in(&self, name: &str) -> MessageType {
        let message = Index::built_in().message(name);
        self.message(message.expect("it is built in"))
    }
}
