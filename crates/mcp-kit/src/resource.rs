//! Resources, each of which is a tool's answer under a URI.

use percent_encoding::percent_decode_str;
use rmcp::model::{self, JsonObject};

/// Reading `{prefix}{argument}` calls `tool` with that one argument. It is offered while the tool is.
pub struct ResourceTemplate {
    pub name: &'static str,
    pub description: &'static str,
    pub prefix: &'static str,
    pub argument: &'static str,
    pub tool: &'static str,
}

impl ResourceTemplate {
    pub(crate) fn listing(&self) -> model::ResourceTemplate {
        model::ResourceTemplate::new(format!("{}{{{}}}", self.prefix, self.argument), self.name)
            .with_description(self.description)
            .with_mime_type("text/plain")
    }

    /// The tool's arguments, if `uri` is one of this template's.
    pub(crate) fn arguments(&self, uri: &str) -> Option<JsonObject> {
        let value = percent_decode_str(uri.strip_prefix(self.prefix)?).decode_utf8_lossy();
        Some(JsonObject::from_iter([(
            self.argument.to_owned(),
            value.into(),
        )]))
    }
}
