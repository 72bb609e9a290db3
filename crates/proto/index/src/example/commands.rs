//! Shell commands that send a request to a server on this machine.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::protocols::Protocols;
use crate::schema::{Item, Method, SchemaFile};
use crate::well_known;

const ADDRESS: &str = "localhost:8080";

/// Those for the protocols that the project serves.
pub struct Commands {
    /// By the Connect protocol or Twirp.
    pub curl: Option<String>,
    pub grpcurl: Option<String>,
}

impl Commands {
    /// The file that they read the request from.
    pub const BODY: &str = "request.json";

    /// `filters` make with jq the body that grpcurl takes.
    pub(super) fn new(method: Method<'_>, protocols: &Protocols, filters: &[String]) -> Commands {
        let path = format!("{}/{}", Item::Method(method).scope(), method.name());
        Commands {
            curl: curl(method, protocols, &path),
            grpcurl: protocols.grpc.then(|| grpcurl(method, filters, &path)),
        }
    }
}

fn curl(method: Method<'_>, protocols: &Protocols, path: &str) -> Option<String> {
    let (body, streams) = (
        Commands::BODY,
        [method.input().streaming, method.output().streaming],
    );
    let is_unary = streams == [false; 2];
    let prefix = match protocols {
        Protocols { connect: true, .. } => "",
        Protocols { twirp: true, .. } if is_unary => "/twirp",
        _ => return None,
    };
    let url = quoted(&format!("http://{ADDRESS}{prefix}/{path}"));
    if is_unary {
        return Some(format!(
            "curl -H 'Content-Type: application/json' -d @{body} {url}"
        ));
    }
    // In a stream, a byte of flags and four of length stand before each message.
    let envelope =
        r#"printf "$(printf '\\%o' 0 $((n>>24)) $((n>>16&255)) $((n>>8&255)) $((n&255)))""#;
    let http2 = if streams == [true; 2] {
        " --http2-prior-knowledge"
    } else {
        ""
    };
    Some(format!(
        "n=$(wc -c <{body}); {envelope} | cat - {body} | curl{http2} -H 'Content-Type: application/connect+json' --data-binary @- -o - {url}"
    ))
}

fn grpcurl(method: Method<'_>, filters: &[String], path: &str) -> String {
    let (file, body) = (Item::Method(method).file(), Commands::BODY);
    let sources = import_paths(file).map_or_else(String::new, |paths| {
        let paths = paths
            .iter()
            .map(|path| format!(" -import-path {}", quoted(path)));
        format!(
            "{} -proto {}",
            String::from_iter(paths),
            quoted(file.name())
        )
    });
    let call = format!(
        "grpcurl -plaintext{sources} -d @ {ADDRESS} {}",
        quoted(path)
    );
    if filters.is_empty() {
        return format!("{call} <{body}");
    }
    // A deleted item moves those after it.
    let filters: Vec<_> = filters.iter().rev().map(String::as_str).collect();
    format!("jq {} {body} | {call}", quoted(&filters.join(" | ")))
}

/// A NUL, the one thing that cannot be quoted, is in no path, and JSON escapes it.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// From the project root. `None` if no such list finds every import, and reflection must do.
fn import_paths(file: SchemaFile<'_>) -> Option<BTreeSet<&str>> {
    let mut paths = BTreeSet::new();
    let (mut pending, mut seen) = (vec![(file.name(), file)], HashSet::default());
    while let Some((name, file)) = pending.pop() {
        if well_known::contains(name) || !seen.insert(name) {
            continue;
        }
        if file.is_built_in() {
            return None;
        }
        paths.insert(match file.path().strip_suffix(name)? {
            "" => ".",
            root => root.strip_suffix('/')?,
        });
        for import in file.imports() {
            pending.push((import.name, import.target?));
        }
    }
    Some(paths)
}
