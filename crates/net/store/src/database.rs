//! Where a store is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use net_model::Secret;

use crate::sql::Server;
use crate::{Fault, StoreError};

/// An SQLite file or a PostgreSQL database. Neither `Display` nor `Debug` shows a password.
#[derive(Clone)]
pub struct Database(pub(crate) Location);

#[derive(Clone)]
pub(crate) enum Location {
    Sqlite(PathBuf),
    /// A server, with the URL that it came from.
    Postgres(Box<Server>, Secret),
}

/// The error quotes nothing, since any part of a mistyped URL may be the password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidDatabase {
    #[error("a database is `sqlite:PATH` or `postgres://USER:PASSWORD@HOST:PORT/NAME`")]
    Form,
    #[error(
        "the PostgreSQL URL is not valid; write `postgres://USER:PASSWORD@HOST:PORT/NAME`, and \
         percent-encode any of `@/?#%` within its parts"
    )]
    Url,
    #[error("the PostgreSQL URL has an unknown parameter; it may have {}", PARAMETERS.join(", "))]
    Parameter,
    #[error("a setting of the PostgreSQL URL, or its PG variable, is not valid; {0}")]
    Value(&'static str),
    #[error(
        "what {0} asks of a PostgreSQL connection is not supported; unset it, and give the settings in the URL"
    )]
    Unsupported(&'static str),
}

/// sqlx would ignore any other, such as a mistyped `sslmode` or `password`, and log its value.
const PARAMETERS: &[&str] = &[
    "application_name",
    "connect_timeout",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslcrl",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "user",
];

impl Database {
    pub fn sqlite(path: impl Into<PathBuf>) -> Database {
        Database(Location::Sqlite(path.into()))
    }

    /// The URL by which another process, in any directory, finds the same store.
    pub fn url(&self) -> Secret {
        match &self.0 {
            Location::Sqlite(path) => {
                let absolute = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                Secret::new(format!("sqlite://{}", absolute.display()))
            }
            Location::Postgres(_, url) => url.clone(),
        }
    }

    pub(crate) fn error(&self, fault: Fault) -> StoreError {
        let database = self.to_string();
        StoreError { database, fault }
    }

    /// The file of an SQLite store.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Location::Sqlite(path) => Some(path),
            Location::Postgres(..) => None,
        }
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self.0, Location::Postgres(..))
    }

    /// Whether it is an SQLite file that is yet to be made.
    pub fn is_missing(&self) -> bool {
        matches!(&self.0, Location::Sqlite(path) if matches!(path.try_exists(), Ok(false)))
    }
}

impl FromStr for Database {
    type Err = InvalidDatabase;

    fn from_str(url: &str) -> Result<Database, InvalidDatabase> {
        match url.split_once(':') {
            Some(("sqlite", rest)) => match rest.strip_prefix("//").unwrap_or(rest) {
                "" | ":memory:" => Err(InvalidDatabase::Form),
                path => Ok(Database::sqlite(path)),
            },
            Some(("postgres" | "postgresql", rest)) => {
                check_postgres_url(rest.strip_prefix("//").ok_or(InvalidDatabase::Url)?)?;
                let server = Server::at(url)?;
                let url = Secret::new(url);
                Ok(Database(Location::Postgres(Box::new(server), url)))
            }
            _ => Err(InvalidDatabase::Form),
        }
    }
}

fn check_postgres_url(after_scheme: &str) -> Result<(), InvalidDatabase> {
    // A `/` in a password ends the host early, and the rest would be shown as the database's name.
    let authority_end = after_scheme.find(['/', '?', '#']);
    if authority_end.is_some_and(|end| after_scheme[end..].contains('@')) {
        return Err(InvalidDatabase::Url);
    }
    let (_, query) = after_scheme.split_once('?').unwrap_or_default();
    let is_known = |pair: &str| PARAMETERS.contains(&pair.split_once('=').unwrap_or_default().0);
    if query.split_terminator('&').all(is_known) {
        Ok(())
    } else {
        Err(InvalidDatabase::Parameter)
    }
}

impl fmt::Display for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::Sqlite(path) => path.display().fmt(formatter),
            Location::Postgres(server, _) => {
                let options = &server.options;
                let (user, port) = (options.get_username(), options.get_port());
                let name = options.get_database().unwrap_or(user);
                write!(formatter, "postgres://{user}@")?;
                match options.get_socket() {
                    Some(directory) => {
                        write!(formatter, ":{port}/{name}?host={}", directory.display())
                    }
                    None => write!(formatter, "{}:{port}/{name}", options.get_host()),
                }
            }
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
