//! The query tools as commands. Each makes the call that a client would.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use mcp_kit::ToolSettings;
use proto_index::Environment;
use serde::Serialize;
use serde_json::{Value, json};

use super::report;
use crate::{Workspace, tools};

/// 1 is for findings, so that CI can tell them from a check that could not run.
pub(super) const FAILED: u8 = 2;

#[derive(Subcommand, Serialize)]
#[serde(tag = "tool", content = "arguments")]
pub(super) enum Query {
    /// Find symbols by words, HTTP route or option
    #[serde(rename = "search_symbols")]
    Search {
        /// Words, or a route such as GET /v1/users/42
        #[serde(serialize_with = "joined")]
        query: Vec<String>,
        /// service, method, message, field, enum, enum_value or extension
        #[arg(long)]
        kind: Option<String>,
        /// Only this package and those below it
        #[arg(long)]
        package: Option<String>,
        /// Only what carries this option, such as deprecated or field_behavior=REQUIRED
        #[arg(long)]
        option: Option<String>,
        /// The most results [default: 20]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
    /// Show a symbol as .proto source, or an overview of the project
    #[serde(rename = "describe_symbol")]
    Describe {
        /// A full name, its last parts, a file or a package
        name: Option<String>,
        /// How many levels of used types to show [default: 1]
        #[arg(long, value_name = "N")]
        depth: Option<usize>,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
    /// List what uses a type, an option, a file or a package
    #[serde(rename = "find_references")]
    Refs {
        /// A full name, its last parts, a file or a package
        name: String,
        /// List instead every RPC that a change to it affects
        #[arg(long)]
        transitive: bool,
        /// Also list its handlers, callers and uses in the application's source
        #[arg(long)]
        code: bool,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
    /// Report what protoc would refuse; exits 1 on errors
    #[serde(rename = "check_project")]
    Check {
        /// Only this file
        #[serde(serialize_with = "from_here")]
        file: Option<PathBuf>,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
    /// Report changes that break clients; exits 1 on any
    #[serde(rename = "find_breaking_changes")]
    Breaking {
        /// The git revision to compare with [default: HEAD]
        #[arg(long, value_name = "REVISION")]
        against: Option<String>,
        /// A directory to compare with instead
        #[arg(long, value_name = "DIR")]
        #[serde(serialize_with = "from_here")]
        against_dir: Option<PathBuf>,
        /// wire, json or source [default: as buf.yaml says, else json]
        #[arg(long)]
        level: Option<String>,
        /// Also list what was added, for a changelog
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
    /// Print a valid request, and for an RPC the commands that send it
    #[serde(rename = "example_request")]
    Example {
        /// An RPC or a message
        name: String,
        #[command(flatten)]
        #[serde(skip)]
        common: Common,
    },
}

#[derive(Args)]
pub(super) struct Common {
    /// The project's directory
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(super) project: PathBuf,
    /// Print the tool's result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Common {
    /// Reports that a command could not run.
    pub(super) fn fail(&self, error: &anyhow::Error) -> ExitCode {
        let message = format!("{error:#}");
        match self.json {
            true => println!("{}", json!({"success": false, "message": message})),
            false => eprint!("error: {}", report::one_line(&message)),
        }
        ExitCode::from(FAILED)
    }
}

fn joined<S: serde::Serializer>(words: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&words.join(" "))
}

/// A path that exists is meant from the working directory, as in any command. The tools go by the project.
fn from_here<S: serde::Serializer>(
    path: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let whole = path.as_ref().and_then(|path| path.canonicalize().ok());
    whole.as_ref().or(path.as_ref()).serialize(serializer)
}

/// A closed pipe is no failure: `| head` has read all that it wants.
pub(super) fn unless_closed(printed: io::Result<()>) -> io::Result<()> {
    printed.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}

impl Query {
    fn common(&self) -> &Common {
        let (Query::Search { common, .. }
        | Query::Describe { common, .. }
        | Query::Refs { common, .. }
        | Query::Check { common, .. }
        | Query::Breaking { common, .. }
        | Query::Example { common, .. }) = self;
        common
    }

    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let result = self.call()?;
        let printed = if self.common().json {
            writeln!(io::stdout(), "{result}")
        } else {
            io::stdout()
                .write_all(report::body(self, &result).as_bytes())
                .and_then(|()| io::stderr().write_all(report::remarks(&result).as_bytes()))
        };
        unless_closed(printed)?;
        Ok(match self {
            _ if result["success"] == false => ExitCode::from(FAILED),
            Query::Check { .. } if result["errors"] != 0 => ExitCode::FAILURE,
            Query::Breaking { .. } if result["total"] != 0 => ExitCode::FAILURE,
            _ if result["incomplete"] == true => ExitCode::from(FAILED),
            _ => ExitCode::SUCCESS,
        })
    }

    fn call(&self) -> anyhow::Result<Value> {
        let workspace = Workspace::new(Environment::of_user(), Some(self.common().project.clone()));
        let settings = ToolSettings {
            max_result_bytes: 0,
            ..ToolSettings::default()
        };
        let server = tools::server(workspace, &settings)?;
        let mut call = serde_json::to_value(self)?;
        if let Query::Check { .. } | Query::Breaking { .. } = self {
            call["arguments"]["limit"] = u32::MAX.into();
        }
        let arguments = serde_json::from_value(call["arguments"].take())?;
        let answer = super::run_to_exit(server, async |server| {
            server
                .call(call["tool"].as_str().unwrap_or_default(), arguments)
                .await
        })?;
        Ok(match self {
            Query::Describe { .. } if !answer.is_error() => {
                json!({ "success": true, "text": answer.text() })
            }
            _ => serde_json::from_str(&answer.text())?,
        })
    }
}
