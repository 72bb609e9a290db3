//! The licences of what others wrote and an executable holds. Their texts come from the sources
//! that it was built from.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use super::crates::{Crate, Metadata};

pub(super) const FILE: &str = "LICENSE-THIRD-PARTY";

const INTRODUCTION: &str = "Wirelore is under LICENSE-MIT or LICENSE-APACHE, at your option. Its \
    executables also hold the following work of others, under these terms.\n";

const STANDARD_LIBRARY: &str = "The Rust standard library\n\nCopyright The Rust Project \
    Contributors, under MIT OR Apache-2.0. Source: https://github.com/rust-lang/rust\n";

/// Something in a crate that the crate's own licence files do not speak of.
struct Embedded {
    holder: &'static str,
    notice: &'static str,
    origin: Option<Origin>,
}

/// The crate that it is taken from.
struct Origin {
    name: &'static str,
    /// A file whose first comment has the terms, and the text that follows them.
    terms: Option<(&'static str, &'static str)>,
}

const EMBEDDED: &[Embedded] = &[
    Embedded {
        holder: "proto-index",
        notice: "The well-known google/protobuf/*.proto files\n\nThey are Google's, under \
            BSD-3-Clause, and each is embedded whole, with its own copyright line.",
        origin: Some(Origin {
            name: "protoc-bin-vendored-linux-x86_64",
            terms: Some(("include/google/protobuf/any.proto", "\nsyntax")),
        }),
    },
    Embedded {
        holder: "proto-index",
        notice: "Facts from common protobuf dependencies\n\nNames, numbers, types and options, \
            without the files' comments. They are from googleapis (Google LLC), protovalidate \
            (Buf Technologies, Inc.) and protoc-gen-validate (Envoy Project Authors), under \
            Apache-2.0, and from grpc-gateway (Gengo, Inc.) and gogoproto (The GoGo Authors), \
            under BSD-3-Clause.",
        origin: None,
    },
    Embedded {
        holder: "net-monitor",
        notice: "The IEEE's registries of MAC address blocks\n\nThe blocks and their holders' \
            names are from the public listings of the IEEE Registration Authority, at \
            https://standards-oui.ieee.org, as the crate oui-data collects them.",
        origin: Some(Origin {
            name: "oui-data",
            terms: None,
        }),
    },
    Embedded {
        holder: "net-mib",
        notice: "Facts from MIB modules\n\nNames, OIDs, types, labels, indexes, units, defaults \
            and display hints, without the modules' descriptions. They are from the modules of \
            the IETF, IANA, the IEEE and the TIA as pysnmp-pysmi collects them, from those of \
            net-snmp, and from Cisco's CISCO-CDP-MIB.",
        origin: None,
    },
    Embedded {
        holder: "libsqlite3-sys",
        notice: "SQLite\n\nIt is in the public domain.",
        origin: Some(Origin {
            name: "libsqlite3-sys",
            terms: Some(("sqlite3/sqlite3.h", "\n*****")),
        }),
    },
];

pub(super) fn of(packages: &[&str], metadata: &Metadata) -> anyhow::Result<String> {
    let mut crates = metadata.linked_into(packages)?;
    let mut sections = vec![INTRODUCTION.to_owned(), STANDARD_LIBRARY.to_owned()];
    for embedded in EMBEDDED {
        let holder = metadata.named(embedded.holder)?;
        if !crates.iter().any(|it| it.name == holder.name) {
            continue;
        }
        let mut section = format!("{}\n", embedded.notice);
        if let Some(origin) = &embedded.origin {
            let source = metadata.named(origin.name)?;
            crates.push(source);
            if let Some((file, end)) = origin.terms {
                section += &format!("\n{}\n", head(&source.folder().join(file), end)?);
            }
        }
        sections.push(section);
    }
    crates.retain(|it| it.source.is_some());
    crates.sort_by_key(|it| (&it.name, &it.version));
    crates.dedup_by_key(|it| (&it.name, &it.version));
    sections.extend(crate_sections(&crates)?);
    Ok(sections.join(&format!("\n{}\n", "=".repeat(80))))
}

/// A list of the crates, and then each different text once.
fn crate_sections(crates: &[&Crate]) -> anyhow::Result<Vec<String>> {
    let mut list = String::from("Rust crates, with their licences and sources\n\n");
    let mut users_by_text = BTreeMap::<String, Vec<String>>::new();
    for krate in crates {
        let name = format!("{} {}", krate.name, krate.version);
        let licence = krate.license.as_deref().unwrap_or("see its text");
        let source = krate.repository.as_deref().unwrap_or_default();
        list += format!("{name}: {licence}  {source}").trim_end();
        list.push('\n');
        for (file, text) in texts(krate)? {
            let users = users_by_text.entry(text).or_default();
            users.push(format!("{name}, {file}"));
        }
    }
    let mut sections = Vec::from_iter(
        (users_by_text.iter()).map(|(text, users)| format!("{}\n\n{text}\n", users.join("\n"))),
    );
    sections.sort();
    sections.insert(0, list);
    Ok(sections)
}

/// Each with its file's name. They are at any depth, since crates take in code with its licence.
fn texts(krate: &Crate) -> anyhow::Result<Vec<(String, String)>> {
    let mut texts = Vec::new();
    for entry in walkdir::WalkDir::new(krate.folder()).sort_by_file_name() {
        let entry = entry?;
        let file = entry.path().strip_prefix(krate.folder())?.to_string_lossy();
        if entry.file_type().is_file() && is_licence(&file) {
            texts.push((file.into_owned(), read(entry.path())?.trim_end().to_owned()));
        }
    }
    if texts.is_empty() {
        texts.push(("which has no licence file".to_owned(), mit_notice(krate)?));
    }
    Ok(texts)
}

fn is_licence(path: &str) -> bool {
    let path = path.to_lowercase();
    let words = ["license", "licence", "copying", "copyright", "notice"];
    words.iter().any(|word| path.contains(word)) && !path.ends_with(".rs")
}

fn mit_notice(krate: &Crate) -> anyhow::Result<String> {
    let licence = krate.license.as_deref().unwrap_or_default();
    ensure!(
        !licence.contains(" AND ") && licence.split([' ', '/']).any(|it| it == "MIT"),
        "{} has no licence file, and its licence {licence:?} does not offer MIT, whose text we have",
        krate.name
    );
    let authors = match &krate.authors[..] {
        [] => "its authors".to_owned(),
        authors => authors.join(", "),
    };
    Ok(format!(
        "By {authors}. Its manifest offers the MIT licence, whose terms are in LICENSE-MIT."
    ))
}

fn head(file: &Path, end: &str) -> anyhow::Result<String> {
    let text = read(file)?;
    let (head, _) = (text.split_once(end))
        .with_context(|| format!("cannot find where the terms end in {}", file.display()))?;
    Ok(head.trim_end().to_owned())
}

fn read(file: &Path) -> anyhow::Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}
