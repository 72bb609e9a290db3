//! A payload as a user has it: JSON text or captured bytes, of one message or a stream.

use std::borrow::Cow;

use proto_index::{LookupError, Message};
use serde_json::Value;

use crate::batch::Batch;
use crate::codec::{Codec, Converted};
use crate::frame::{self, Frame, Frames};
use crate::schema::Form;
use crate::{JsonError, MAX_BYTES, Subject, WireError, from_base64, parse_json};

#[derive(Clone, Copy)]
pub enum Input<'i> {
    Json(&'i str),
    Bytes(&'i [u8]),
}

pub struct Conversion<'a> {
    /// The type that it was read as.
    pub message: Message<'a>,
    /// Its `json` is a list, unless there is exactly one message.
    pub converted: Converted,
    /// The bytes of each message, without a frame.
    pub messages: Vec<Vec<u8>>,
    pub was_framed: bool,
    /// The offsets of unknown fields then count in the decompressed message.
    pub was_compressed: bool,
    pub trailers: Option<String>,
    /// The `google.rpc.Status` in the trailers.
    pub status: Option<Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConvertError {
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error("`{0:.200}` is not a message or an RPC, but of the kind {1}. Name one of those.")]
    WrongKind(String, &'static str),
    #[error("The type `{0:.200}` was not found as a message. Check the file's imports.")]
    MissingType(String),
    #[error("The payload is larger than the limit of {} MiB.", MAX_BYTES >> 20)]
    TooLarge,
    #[error("Cannot encode {name}: {error}")]
    Json { name: String, error: JsonError },
    #[error("Cannot decode {name} {error}{}.", hint.as_ref().map(|it| format!("; {it}")).unwrap_or_default())]
    Wire {
        name: String,
        error: WireError,
        /// What else the bytes could be.
        hint: Option<String>,
    },
}

impl Conversion<'_> {
    /// Only frames can keep several messages apart, so a stream always has them.
    pub fn bytes(&self, is_framed: bool) -> Cow<'_, [u8]> {
        if let ([only], false) = (&self.messages[..], is_framed) {
            return only.into();
        }
        let mut framed = Vec::new();
        for message in &self.messages {
            frame::push_frame(message, false, &mut framed);
        }
        framed.into()
    }
}

pub fn convert<'a>(
    codec: &Codec<'a>,
    subject: &Subject<'a>,
    input: Input,
) -> Result<Conversion<'a>, ConvertError> {
    let mut conversion = match input {
        Input::Json(text) if text.len() <= MAX_BYTES => encode(codec, subject.message, text)
            .map_err(|error| ConvertError::Json {
                name: subject.message.full_name().to_owned(),
                error,
            }),
        Input::Bytes(bytes) if bytes.len() <= MAX_BYTES => decode(codec, subject, bytes),
        _ => Err(ConvertError::TooLarge),
    }?;
    conversion.converted.warnings.extend(subject.doubts.clone());
    Ok(conversion)
}

fn encode<'a>(
    codec: &Codec<'a>,
    message: Message<'a>,
    text: &str,
) -> Result<Conversion<'a>, JsonError> {
    let id = codec.message(message);
    let form = codec.types.layout(id).form;
    let is_string = matches!(form, Form::Duration | Form::Timestamp | Form::FieldMask);
    let mut values = match is_string && !text.contains('"') {
        true => vec![text.trim().into()],
        false => parse_json(text)?,
    };
    match (&mut values[..], form) {
        ([], _) => {
            let problem = "the JSON is empty. A message with no field set is {}.".into();
            return Err(JsonError {
                path: String::new(),
                problem,
            });
        }
        (_, Form::Value | Form::Transparent) => {}
        ([Value::Array(stream)], _) => values = std::mem::take(stream),
        // A log line holds JSON as a string.
        ([Value::String(inner)], Form::Object) if inner.starts_with('{') => {
            values = parse_json(inner)?
        }
        _ => {}
    }
    let mut batch = Batch::new(codec, id, values.len() != 1);
    let messages: Result<_, _> = values.into_iter().map(|it| batch.encode(&it)).collect();
    Ok(Conversion {
        message,
        messages: messages?,
        converted: batch.finish(),
        was_framed: false,
        was_compressed: false,
        trailers: None,
        status: None,
    })
}

fn decode<'a>(
    codec: &Codec<'a>,
    subject: &Subject<'a>,
    bytes: &[u8],
) -> Result<Conversion<'a>, ConvertError> {
    let (mut frames, was_framed) = (Frames::default(), frame::is_framed(bytes));
    let unframing = match was_framed {
        true => frames.read(bytes),
        false => Frame::bare(bytes).map(|it| frames.messages.push(it)),
    };
    // Only a response has trailers.
    let response = subject.response();
    let (message, rival) = match frames.trailers {
        Some(_) => (response.unwrap_or(subject.message), None),
        None => (subject.message, response),
    };
    let id = codec.message(message);
    let mut batch = Batch::new(codec, id, frames.messages.len() != 1);
    let decoding = frames.messages.iter().try_for_each(|frame| {
        let header = if was_framed { frame::HEADER_BYTES } else { 0 };
        let start = if frame.is_compressed {
            0
        } else {
            frame.offset + header
        };
        batch.decode(&frame.bytes, start).map_err(|mut error| {
            if frame.is_compressed {
                error.problem += " (offsets count in the decompressed message)";
            }
            error
        })
    });
    let first = frames.messages.first().map_or(bytes, |it| &it.bytes);
    let as_response = rival.filter(|it| codec.reads_cleanly(codec.message(*it), first));
    let as_response = as_response.map(|it| {
        format!(
            "the bytes read cleanly as the RPC's response, {}, so name the one that they are",
            it.full_name()
        )
    });
    let unframing = unframing.map_err(|it| WireError {
        offset: it.offset,
        path: String::new(),
        problem: it.problem,
        partial: Box::default(),
    });
    if let Err(error) = decoding.and(unframing) {
        return Err(ConvertError::Wire {
            name: message.full_name().to_owned(),
            error: batch.abandon(error),
            hint: as_response.or_else(|| codec.hint(id, first)),
        });
    }
    let mut converted = batch.finish();
    let hint = as_response.or_else(|| (!converted.is_clean()).then(|| codec.hint(id, first))?);
    converted.warnings.extend(hint);
    let status = frames.trailers.as_deref().and_then(|it| status(codec, it));
    let status = status.and_then(|it| it.map_err(|it| converted.warnings.push(it)).ok());
    Ok(Conversion {
        message,
        converted,
        was_framed,
        was_compressed: frames.messages.iter().any(|it| it.is_compressed),
        messages: frames
            .messages
            .into_iter()
            .map(|it| it.bytes.into())
            .collect(),
        trailers: frames.trailers,
        status,
    })
}

/// The error is a warning.
fn status(codec: &Codec, trailers: &str) -> Option<Result<Value, String>> {
    const NAME: &str = "grpc-status-details-bin";
    let mut headers = frame::trailer_lines(trailers);
    let (_, value) = headers.find(|(name, _)| name.eq_ignore_ascii_case(NAME))?;
    let bytes = from_base64(value).map_err(|it| it.to_string());
    let status = bytes.and_then(|it| codec.status(&it).map_err(|it| it.to_string()));
    Some(
        status
            .map(|it| it.json)
            .map_err(|it| format!("{NAME} cannot be read: {it}")),
    )
}
