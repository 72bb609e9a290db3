//! The declaration of one tool.

use std::borrow::Cow;
use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::arguments::{self, Conventions};
use crate::{Call, Role, ToolError, ToolResult, Upstream};

pub(crate) type Run<S> =
    Box<dyn Fn(Arc<S>, Call, JsonObject) -> BoxFuture<'static, ToolResult> + Send + Sync>;

pub type Route<S> = fn(&Arc<S>, &mut JsonObject) -> Result<Option<Arc<dyn Upstream>>, ToolError>;

/// A tool of a server whose shared state is `S`.
///
/// Its function is `async fn(Arc<S>, Call, Args) -> ToolResult`. The fields of `Args` are the
/// arguments, and their doc comments the descriptions. `#[schemars(range(min = 1, max = 9))]`,
/// enums and `#[serde(default = "…")]` are enforced and described with no further code.
pub struct Tool<S> {
    pub(crate) declaration: Declaration,
    pub(crate) run: Run<S>,
}

pub(crate) struct Declaration {
    pub(crate) name: &'static str,
    pub(crate) aliases: Vec<&'static str>,
    pub(crate) description: Cow<'static, str>,
    pub(crate) schema: Value,
    pub(crate) conventions: Conventions,
    pub(crate) writes: bool,
    pub(crate) barrier: bool,
    destructive: bool,
    open_world: bool,
    role: Option<Role>,
}

impl<S: Send + Sync + 'static> Tool<S> {
    /// A tool that changes nothing outside its connection.
    pub fn reads<A, F>(
        name: &'static str,
        description: impl Into<Cow<'static, str>>,
        run: fn(Arc<S>, Call, A) -> F,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = ToolResult> + Send + 'static,
    {
        Self {
            declaration: Declaration {
                name,
                aliases: Vec::new(),
                description: description.into(),
                schema: arguments::derive_schema::<A>(),
                conventions: Conventions::default(),
                writes: false,
                barrier: false,
                destructive: false,
                open_world: false,
                role: None,
            },
            run: Box::new(move |state, call, given| {
                Box::pin(async move {
                    let running = run(state, call, arguments::deserialize(given)?);
                    running.await
                })
            }),
        }
    }

    /// A tool that changes something. It is a [`barrier`](Self::barrier), `--read-only` hides it,
    /// and once started it is not dropped on cancellation, so that no change is left half made.
    pub fn writes<A, F>(
        name: &'static str,
        description: impl Into<Cow<'static, str>>,
        run: fn(Arc<S>, Call, A) -> F,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = ToolResult> + Send + 'static,
    {
        let mut tool = Self::reads(name, description, run).barrier();
        tool.declaration.writes = true;
        tool
    }

    /// On its connection, it starts after all earlier calls end, and ends before later ones start.
    pub fn barrier(mut self) -> Self {
        self.declaration.barrier = true;
        self
    }

    /// `route` sees each call's checked arguments, may rewrite them, and says which other server is to answer, if any.
    pub fn routed(mut self, route: Route<S>) -> Self {
        let (name, writes, here) = (self.declaration.name, self.declaration.writes, self.run);
        self.run =
            Box::new(
                move |state, call, mut arguments| match route(&state, &mut arguments) {
                    Ok(None) => here(state, call, arguments),
                    Ok(Some(upstream)) => Box::pin(crate::relay::forward(
                        upstream, name, writes, call, arguments,
                    )),
                    Err(error) => Box::pin(std::future::ready(Err(error))),
                },
            );
        self
    }

    /// It is a writer that may delete or overwrite.
    pub fn destructive(mut self) -> Self {
        self.declaration.destructive = true;
        self
    }

    /// It reaches systems outside the server.
    pub fn open_world(mut self) -> Self {
        self.declaration.open_world = true;
        self
    }

    /// The least role that may call it. Without this, a tool that writes needs `admin`, one that
    /// reaches outside needs `operate`, and only the rest are open to `read`.
    pub fn role(mut self, least: Role) -> Self {
        self.declaration.role = Some(least);
        self
    }

    /// Another name that calls it, and is not listed.
    pub fn alias(mut self, name: &'static str) -> Self {
        self.declaration.aliases.push(name);
        self
    }

    /// Another name for `argument`, which is not listed.
    pub fn argument_alias(mut self, alias: &'static str, argument: &'static str) -> Self {
        self.declaration.conventions.aliases.push((alias, argument));
        self
    }

    /// For these arguments, 0 means the same as leaving them out.
    pub fn zero_is_absent(mut self, arguments: &[&'static str]) -> Self {
        self.declaration
            .conventions
            .zero_is_absent
            .extend(arguments);
        self
    }

    /// What the error begins with when the required `argument` is absent.
    pub fn when_missing(mut self, argument: &'static str, phrase: &'static str) -> Self {
        let conventions = &mut self.declaration.conventions;
        conventions.when_missing.push((phrase, argument));
        self
    }

    /// For these text arguments, a number stands for its digits.
    pub fn number_is_text(mut self, arguments: &[&'static str]) -> Self {
        self.declaration
            .conventions
            .number_is_text
            .extend(arguments);
        self
    }

    /// For these text arguments, a list of strings stands for its items with commas between them.
    pub fn list_is_text(mut self, arguments: &[&'static str]) -> Self {
        self.declaration.conventions.list_is_text.extend(arguments);
        self
    }

    /// For these text arguments, any other JSON value stands for its text.
    pub fn json_is_text(mut self, arguments: &[&'static str]) -> Self {
        self.declaration.conventions.json_is_text.extend(arguments);
        self
    }

    /// For these lists of `name: value` lines, an object stands for its members, and a string for one line.
    pub fn object_is_lines(mut self, arguments: &[&'static str]) -> Self {
        self.declaration
            .conventions
            .object_is_lines
            .extend(arguments);
        self
    }

    /// For these arguments, `""` is a value and not the same as leaving them out.
    pub fn empty_is_value(mut self, arguments: &[&'static str]) -> Self {
        self.declaration
            .conventions
            .empty_is_value
            .extend(arguments);
        self
    }
}

impl Declaration {
    pub(crate) fn annotations(&self) -> ToolAnnotations {
        // Both hints default to true, so they must be spelled out; one applies to writers only.
        let annotations = ToolAnnotations::new()
            .read_only(!self.writes)
            .open_world(self.open_world);
        if self.writes {
            annotations.destructive(self.destructive)
        } else {
            annotations
        }
    }

    pub(crate) fn least_role(&self) -> Role {
        self.role.unwrap_or(match (self.writes, self.open_world) {
            (true, _) => Role::Admin,
            (false, true) => Role::Operate,
            (false, false) => Role::Read,
        })
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.writes && self.least_role() == Role::Read {
            return Err("a tool that writes cannot be open to the role `read`".to_owned());
        }
        if self.destructive && !self.writes {
            return Err("only a tool that writes can be destructive".to_owned());
        }
        Ok(())
    }
}
