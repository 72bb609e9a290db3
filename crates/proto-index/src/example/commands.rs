//! Shell commands that send a request to a server on this machine.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::schema::{Item, Method, SchemaFile};
use crate::well_known;

const ADDRESS: &str = "localhost:8080";

pub struct Commands {
    /// By the Connect protocol.
    pub curl: String,
    pub grpcurl: String,
}

impl Commands {
    pub(super) fn new(method: Method<'_>, json: &str, for_grpcurl: &str) -> Commands {
        let item = Item::Method(method);
        let path = format!("{}/{}", item.scope(), method.name());
        let (url, body) = (quoted(&format!("http://{ADDRESS}/{path}")), quoted(json));
        let curl = match (method.input().streaming, method.output().streaming) {
            (false, false) => format!("curl -H 'Content-Type: application/json' -d {body} {url}"),
            (is_sent, is_received) => {
                // In a stream, a byte of flags and four of length stand before each message.
                let envelope = [0].into_iter().chain((json.len() as u32).to_be_bytes());
                let envelope: String = envelope.map(|byte| format!("\\{byte:03o}")).collect();
                let http2 = if is_sent && is_received {
                    " --http2-prior-knowledge"
                } else {
                    ""
                };
                format!(
                    "printf '{envelope}%s' {body} | curl{http2} -H 'Content-Type: application/connect+json' --data-binary @- -o - {url}"
                )
            }
        };
        let sources = import_paths(item.file()).map_or_else(String::new, |paths| {
            let paths: String = paths
                .iter()
                .map(|path| format!(" -import-path {}", quoted(path)))
                .collect();
            format!("{paths} -proto {}", quoted(item.file().name()))
        });
        let grpcurl = format!(
            "grpcurl -plaintext{sources} -d {} {ADDRESS} {}",
            quoted(for_grpcurl),
            quoted(&path)
        );
        Commands { curl, grpcurl }
    }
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
