//! The tools of all servers, under names that every provider takes.

use std::collections::HashSet;

use anyhow::{Result, bail};
use futures::future::join_all;
use tokio_util::sync::CancellationToken;

use super::config::Server;
use super::connection::Connection;
use super::schema;
use crate::agent::ports::{Arguments, Tool, ToolResult, Tools};

/// OpenAI's limit.
const NAME_CHARACTERS: usize = 64;

pub(crate) struct Toolbox {
    connections: Vec<Connection>,
    tools: Vec<Tool>,
    /// One for each tool.
    routes: Vec<Route>,
}

struct Route {
    connection: usize,
    own_name: String,
}

impl Toolbox {
    /// With `only`, just the tools of those names.
    pub(crate) async fn open(servers: &[Server], only: Option<&[String]>) -> Result<Self> {
        let mut toolbox = Self {
            connections: Vec::new(),
            tools: Vec::new(),
            routes: Vec::new(),
        };
        let mut failure = None;
        for opened in join_all(servers.iter().map(Connection::open)).await {
            match opened {
                Ok(connection) => toolbox.connections.push(connection),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        toolbox.gather();
        match failure.or_else(|| toolbox.keep(only?).err()) {
            None => Ok(toolbox),
            Some(error) => {
                toolbox.close().await;
                Err(error)
            }
        }
    }

    fn gather(&mut self) {
        let (mut server_names, mut tool_names) = (HashSet::new(), HashSet::new());
        let mut seen = HashSet::new();
        let clashing: HashSet<String> = (self.connections.iter().flat_map(|it| &it.tools))
            .map(|tool| tool.name.to_string())
            .filter(|name| !seen.insert(name.clone()))
            .collect();
        for (index, connection) in self.connections.iter().enumerate() {
            let server = unique(&connection.name, &mut server_names);
            for tool in &connection.tools {
                let own_name = tool.name.to_string();
                let prefix = if clashing.contains(&own_name) {
                    format!("{server}_")
                } else {
                    String::new()
                };
                self.tools.push(Tool {
                    name: unique(&(prefix + &own_name), &mut tool_names),
                    description: tool
                        .description
                        .as_deref()
                        .unwrap_or_default()
                        .trim()
                        .to_owned(),
                    parameters: schema::flatten(&tool.input_schema),
                    read_only: tool.annotations.as_ref().and_then(|it| it.read_only_hint)
                        == Some(true),
                });
                self.routes.push(Route {
                    connection: index,
                    own_name,
                });
            }
        }
    }

    fn keep(&mut self, names: &[String]) -> Result<()> {
        let mut kept = HashSet::new();
        for name in names
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
        {
            kept.extend(self.named(name)?);
        }
        let all = self.tools.drain(..).zip(self.routes.drain(..)).enumerate();
        (self.tools, self.routes) = all
            .filter_map(|(at, pair)| kept.contains(&at).then_some(pair))
            .unzip();
        Ok(())
    }

    /// The listed name of the one tool that the user means.
    pub(crate) fn resolve(&self, name: &str) -> Result<&str> {
        match self.named(name)?[..] {
            [only] => Ok(&self.tools[only].name),
            ref several => bail!(
                "several servers have {name}; use one of: {}",
                self.names(several.iter().copied())
            ),
        }
    }

    /// A name that clashes means the tool of each server.
    fn named(&self, name: &str) -> Result<Vec<usize>> {
        let all = 0..self.tools.len();
        let is_meant =
            |&at: &usize| self.tools[at].name == name || self.routes[at].own_name == name;
        let found: Vec<usize> = all.clone().filter(is_meant).collect();
        if found.is_empty() {
            bail!(
                "there is no tool {name}; the tools are: {}",
                self.names(all)
            );
        }
        Ok(found)
    }

    fn names(&self, positions: impl Iterator<Item = usize>) -> String {
        let names: Vec<_> = positions.map(|at| self.tools[at].name.as_str()).collect();
        names.join(", ")
    }

    /// What the servers whose tools are on offer want a model to know.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = String> {
        self.connections
            .iter()
            .enumerate()
            .filter_map(|(index, connection)| {
                let text = connection.instructions.as_deref()?.trim();
                let is_offered = self.routes.iter().any(|route| route.connection == index);
                (is_offered && !text.is_empty())
                    .then(|| format!("About {}: {text}", connection.name))
            })
    }

    pub(crate) async fn close(self) {
        join_all(self.connections.into_iter().map(Connection::close)).await;
    }
}

impl Tools for Toolbox {
    fn list(&self) -> &[Tool] {
        &self.tools
    }

    async fn call(&self, name: &str, arguments: Arguments, stop: &CancellationToken) -> ToolResult {
        let Some(at) = self.tools.iter().position(|tool| tool.name == name) else {
            return ToolResult::error(format!("there is no tool {name}"));
        };
        let route = &self.routes[at];
        let connection = &self.connections[route.connection];
        connection.call(&route.own_name, arguments, stop).await
    }
}

/// `name` in the characters that providers allow, with a number if it is taken.
fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let allowed = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    let cut = |length| name.chars().map(allowed).take(length).collect::<String>();
    let (mut candidate, mut number) = (cut(NAME_CHARACTERS), 1);
    while candidate.is_empty() || !taken.insert(candidate.clone()) {
        number += 1;
        let suffix = format!("-{number}");
        candidate = cut(NAME_CHARACTERS - suffix.len()) + &suffix;
    }
    candidate
}
