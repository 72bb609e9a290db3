//! Why a project, or one file of it, could not be read.

use std::io;
use std::path::PathBuf;

use crate::{CONFIG_FILE, GitError, MAX_DIRECTORIES, MAX_FILE_BYTES, MAX_FILES, WriteError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    // The path is an argument of a call, and may be of any length.
    #[error("Cannot open the project directory {:.400}: {cause}.", path.to_string_lossy())]
    Root { path: PathBuf, cause: ReadError },
    #[error("Cannot read {}: {cause}.", path.display())]
    Unreadable { path: PathBuf, cause: ReadError },
    #[error("{} is not valid: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
    #[error(
        "The project has more than the limit of {MAX_FILES} .proto files. Narrow proto_files in {CONFIG_FILE}."
    )]
    TooManyFiles,
    #[error(
        "The project has more than the limit of {MAX_DIRECTORIES} directories. Choose a smaller one, \
         or narrow proto_files in {CONFIG_FILE}."
    )]
    TooManyDirectories,
    #[error("Project already initialized. Configuration file already exists.")]
    AlreadyInitialized,
    #[error("Cannot write {}: {cause}.", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Edit(#[from] WriteError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("against_dir is the project itself. Name a directory that holds an earlier version.")]
    AgainstItself,
    #[error("In the earlier version: {0}")]
    EarlierVersion(Box<Error>),
}

/// The cause alone, worded to follow a path and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it is not a directory")]
    NotDirectory,
    #[error("it is not a regular file")]
    NotFile,
    #[error("it is outside {}, the only directory that this server may read", .0.display())]
    Outside(PathBuf),
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("the full names that it declares are too long to hold")]
    NamesTooLong,
    #[error("{0}")]
    System(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> ReadError {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::Missing,
            _ => ReadError::System(error.to_string()),
        }
    }
}
