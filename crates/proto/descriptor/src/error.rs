//! Why a set cannot be built.

use proto_index::Diagnostic;

#[derive(thiserror::Error)]
pub enum BuildError {
    /// The errors of the files and of those that they import.
    #[error("the files have errors")]
    Invalid(Vec<Diagnostic>),
    #[error(
        "{path} is imported as \"{}\" and as \"{}\", so protoc would define its names twice; use one of them",
        names[0], names[1]
    )]
    TwoNames { path: String, names: [String; 2] },
    #[error(
        "{} and {} are both named \"{name}\", and a set holds one file of a name; name the files or directories to build",
        paths[0], paths[1]
    )]
    TwoFiles { name: String, paths: [String; 2] },
    #[error(
        "{} and {} both define `{name}`, which protoc refuses in one set; name the files or directories to build",
        paths[0], paths[1]
    )]
    TwoDefinitions { name: String, paths: [String; 2] },
    #[error("{0} has an edition after 2024, whose descriptors are not known")]
    LaterEdition(String),
    #[error("{0} sets an option or a feature that no known edition has")]
    UnknownOption(String),
    #[error(
        "{path} has a {part} that is not valid in the project's encoding; save it as UTF-8, or state `encoding` in .protobuf-mcp.yml"
    )]
    Garbled { path: String, part: &'static str },
}

/// A diagnostic can be shown only with its index.
impl std::fmt::Debug for BuildError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{self}")
    }
}
