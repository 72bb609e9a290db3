//! A request that protobuf's JSON parsers and its own validation rules accept, and the commands
//! that send it.
//!
//! Values are proposed from what the rules mention, and `validation` judges each. So a rule that
//! the search cannot meet is known, and is reported.

mod builder;
mod candidates;
mod commands;
mod distance;
mod hints;
mod json;
mod masks;
mod pattern;
mod place;
mod protocols;
mod repair;
mod text;

use std::collections::BTreeMap;

use serde_json::Value as Json;

use self::builder::{Builder, count};
pub use self::commands::Commands;
use self::json::Writer;
use self::protocols::Protocols;
use crate::project::Project;
use crate::schema::{Item, Message, Type};
use crate::validation::{Rules, Violation};

/// An example gains levels while it has no more values than this.
const BRIEF_VALUES: usize = 60;
const MOST_LEVELS: usize = 8;

pub struct Example<'a> {
    pub message: Message<'a>,
    pub json: Json,
    /// The rules that it breaks, or that could not be evaluated.
    pub violations: Vec<Violation>,
    /// If optional fields were left out for being deep: how many levels have all of theirs.
    pub whole_levels: Option<usize>,
    /// The types that were not found, whose fields are left out.
    pub unresolved: Vec<String>,
    /// The optional fields that are left out, each with the rule that no value was found for.
    pub unmet: BTreeMap<String, String>,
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
    pub fn of(item: Item<'a>, project: &Project) -> Result<Example<'a>, ExampleError> {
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
        let method = match item {
            Item::Method(method) => Some(method),
            _ => None,
        };
        let response = method.and_then(|it| match it.output().message {
            Type::Message(response) => Some(response),
            _ => None,
        });
        let (mut builder, rules) = (Builder::new(response), Rules::of_message(message));
        let (mut value, mut omissions) = builder.build(&rules, 1);
        let (mut violations, mut depth) = (builder.validator.check(&rules, Some(&value)), 1);
        while omissions.is_cut && depth < MOST_LEVELS && count(&value) <= BRIEF_VALUES {
            let deeper = builder.build(&rules, depth + 1);
            let broken = builder.validator.check(&rules, Some(&deeper.0));
            let decided = |all: &[Violation]| all.iter().filter(|it| !it.is_undecided).count();
            if count(&deeper.0) > BRIEF_VALUES
                || decided(&broken) > decided(&violations)
                || builder.is_exhausted()
            {
                break;
            }
            ((value, omissions), violations, depth) = (deeper, broken, depth + 1);
        }
        let mut writer = Writer::default();
        Ok(Example {
            message,
            json: writer.write(&value, &rules.value_type),
            violations,
            whole_levels: omissions.is_cut.then_some(depth),
            unresolved: omissions.unresolved.into_iter().collect(),
            unmet: omissions.unmet,
            commands: method.map(|method| {
                let protocols = Protocols::of(project, item.file());
                Commands::new(method, &protocols, &writer.for_grpcurl)
            }),
        })
    }
}
