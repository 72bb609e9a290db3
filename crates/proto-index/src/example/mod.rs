//! A request that protobuf's JSON parsers accept, and the commands that send it.

mod commands;
mod value;

use serde_json::{Value as Json, json};

pub use self::commands::Commands;
use self::value::Builder;
use crate::schema::{Item, Message, Type};

/// An example gains levels while it has no more values than this. It is sent three times.
const BRIEF_VALUES: usize = 60;
const MOST_LEVELS: usize = 8;

pub struct Example<'a> {
    pub message: Message<'a>,
    pub json: Json,
    /// If optional fields were left out for being deep: how many levels have all of theirs.
    pub whole_levels: Option<usize>,
    /// The types that were not found, whose fields are left out.
    pub unresolved: Vec<String>,
    /// For an RPC.
    pub commands: Option<Commands>,
}

#[derive(Debug, thiserror::Error)]
pub enum ExampleError {
    #[error("`{name:.200}` is not a message or an RPC, but of the kind {kind}. Name one of those.")]
    WrongKind { name: String, kind: &'static str },
    #[error("The request type `{0:.200}` was not found as a message. Check the file's imports.")]
    UnknownRequest(String),
}

impl<'a> Example<'a> {
    pub fn of(item: Item<'a>) -> Result<Example<'a>, ExampleError> {
        let message = match item {
            Item::Message(message) => message,
            Item::Method(method) => match method.input().message {
                Type::Message(message) => message,
                other => return Err(ExampleError::UnknownRequest(other.name().to_owned())),
            },
            _ => {
                return Err(ExampleError::WrongKind {
                    name: item.full_name().into(),
                    kind: item.kind().word(),
                });
            }
        };
        let build = |depth| {
            let mut builder = Builder::new(depth);
            (builder.message(message).unwrap_or_default(), builder, depth)
        };
        let deeper = |(_, builder, depth): &(Json, Builder, usize)| {
            let next = (builder.is_cut && *depth < MOST_LEVELS).then(|| build(depth + 1));
            next.filter(|(_, builder, _)| builder.values <= BRIEF_VALUES)
        };
        let mut best = build(1);
        while let Some(better) = deeper(&best) {
            best = better;
        }
        let (json, builder, depth) = best;
        Ok(Example {
            message,
            commands: match item {
                Item::Method(method) => {
                    let mut builder = Builder::new(depth);
                    builder.omits_masks_and_any = true;
                    let for_grpcurl = builder.message(message).unwrap_or_else(|| json!({}));
                    Some(Commands::new(
                        method,
                        &json.to_string(),
                        &for_grpcurl.to_string(),
                    ))
                }
                _ => None,
            },
            json,
            whole_levels: builder.is_cut.then_some(depth),
            unresolved: builder.unresolved.into_iter().collect(),
        })
    }
}
