//! A text that a user picks to start a task.

use std::collections::HashMap;

use rmcp::model::{self, GetPromptResult, JsonObject, PromptArgument, PromptMessage, Role};
use serde_json::Value;

use crate::suggest;

/// Those that were given and are not blank.
pub type PromptArguments<'a> = HashMap<&'a str, &'a str>;

pub struct Prompt {
    pub name: &'static str,
    /// Other names that get it, and are not listed.
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    /// Names and descriptions.
    pub arguments: &'static [(&'static str, &'static str)],
    /// The arguments that must be given.
    pub required: &'static [&'static str],
    /// It is offered only while these are.
    pub tools: &'static [&'static str],
    pub write: fn(&PromptArguments<'_>) -> String,
}

impl Prompt {
    pub(crate) fn listing(&self) -> model::Prompt {
        let arguments = self.arguments.iter().map(|(name, description)| {
            PromptArgument::new(*name)
                .with_description(*description)
                .with_required(self.required.contains(name))
        });
        model::Prompt::new(self.name, Some(self.description), Some(arguments.collect()))
    }

    pub(crate) fn get(&self, given: &JsonObject) -> Result<GetPromptResult, String> {
        let known: Vec<_> = self.arguments.iter().map(|(name, _)| *name).collect();
        let mut arguments = PromptArguments::new();
        for (name, value) in given {
            if !known.contains(&name.as_str()) {
                let remedy = suggest::remedy(name, &known);
                return Err(format!(
                    "unknown argument `{}`; {remedy}",
                    suggest::excerpt(name)
                ));
            }
            match value {
                Value::String(text) if !text.trim().is_empty() => {
                    arguments.insert(name, text.trim());
                }
                Value::String(_) | Value::Null => {}
                _ => return Err(format!("invalid argument `{name}`: it must be a string")),
            }
        }
        if let Some(name) = (self.required.iter()).find(|name| !arguments.contains_key(*name)) {
            return Err(format!("missing required argument `{name}`"));
        }
        let message = PromptMessage::new_text(Role::User, (self.write)(&arguments));
        Ok(GetPromptResult::new(vec![message]).with_description(self.description))
    }
}
