//! What can go wrong, in words for the operator.

use std::fmt::Display;

use net_model::DeviceId;

/// It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the store at {database} {fault}")]
pub struct StoreError {
    pub database: String,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("already has a {kind} named `{name:.80}` in site `{site:.80}`; choose another name")]
    NameTaken {
        kind: &'static str,
        name: String,
        site: String,
    },
    #[error("has no node {0}; add the node before its pollings")]
    NoSuchNode(DeviceId),
    #[error(
        "has format {found}, but this version knows formats only up to {known}; it was left as it \
         is, so run a newer version"
    )]
    Newer { found: i64, known: i64 },
    #[error(
        "is not a Wirelore store: {0}; it was left as it is, so name a new file or an empty database"
    )]
    Foreign(String),
    #[error("is damaged: {0}; restore it from a backup")]
    Damaged(String),
    #[error(
        "is an empty file, so what it held is lost; put a backup there with `network-mcp restore FILE`, \
         or delete the file to begin a new store"
    )]
    Empty,
    #[error(
        "is missing, though its `-wal` file is there; put it back, put a backup there with \
         `network-mcp restore FILE`, or delete that file to begin a new store"
    )]
    Missing,
    #[error(
        "was deleted or replaced while in use, and is being saved; check whether a change took effect \
         before you send it again"
    )]
    Lost,
    #[error(
        "was deleted or replaced while in use, and {0}; the monitor still holds it and tries again, \
         so see to that before you stop the monitor"
    )]
    Unsaved(Box<Fault>),
    #[error(
        "was deleted or replaced while in use, so this monitor takes no changes, and keeps what it \
         could save in {rescued}; restart it, and it uses the file that is in the store's place, or \
         that one if there is none"
    )]
    Displaced { rescued: String },
    #[error("refused a change: {0}")]
    Refused(String),
    #[error("has a change to the same thing that another monitor made just now; try again")]
    Outdated,
    /// The database is away, full, locked or misconfigured. The same request may succeed later.
    #[error("cannot be used: {problem}; {remedy}")]
    Unavailable {
        problem: String,
        remedy: &'static str,
    },
    #[error("is closed, because the monitor is stopping")]
    Closed,
}

pub(crate) const CHECK_FILE: &str =
    "check that its directory exists, that this user may write there, and that the disk is sound";
const CHECK_SERVER: &str = "check that the database is running and can be reached";
const FREE_SPACE: &str = "free some disk space, or lower the retention";
pub(crate) const CHECK_LOCKS: &str = "check for another program that holds a lock on it";
const CHECK_LOG: &str = "check the database, and its log if it has one";

impl Fault {
    pub(crate) fn unavailable(problem: impl Display, remedy: &'static str) -> Fault {
        let problem = problem.to_string();
        Fault::Unavailable { problem, remedy }
    }

    pub(crate) fn no_room_for_logs() -> Fault {
        Fault::unavailable(
            "its disk is full, but for what is kept for results and changes",
            FREE_SPACE,
        )
    }

    /// Whether the same request may succeed soon.
    pub fn may_pass(&self) -> bool {
        matches!(
            self,
            Fault::Unavailable { .. } | Fault::Lost | Fault::Closed
        )
    }

    pub fn no_answer() -> Fault {
        Fault::unavailable("it does not answer", CHECK_SERVER)
    }
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Fault {
        match error {
            sqlx::Error::Database(error) => reported(&*error),
            sqlx::Error::PoolClosed => Fault::Closed,
            sqlx::Error::PoolTimedOut => Fault::no_answer(),
            sqlx::Error::Io(error) => Fault::unavailable(error, CHECK_SERVER),
            sqlx::Error::Tls(error) => {
                Fault::unavailable(error, "check `sslmode` and `sslrootcert` in the URL")
            }
            sqlx::Error::ColumnDecode { .. } => Fault::Damaged(error.to_string()),
            error => Fault::unavailable(error, CHECK_LOG),
        }
    }
}

/// Takes only the message: PostgreSQL's details can quote a row, with its secrets.
fn reported(error: &dyn sqlx::error::DatabaseError) -> Fault {
    let message = error.message().to_owned();
    let code = error.code().unwrap_or_default();
    let remedy = if error
        .try_downcast_ref::<sqlx::sqlite::SqliteError>()
        .is_some()
    {
        // https://www.sqlite.org/rescode.html; the low byte is the primary code.
        match code.parse::<u32>().unwrap_or_default() & 0xff {
            5 | 6 => CHECK_LOCKS,
            3 | 8 | 10 | 14 => CHECK_FILE,
            11 => return Fault::Damaged(message),
            13 => FREE_SPACE,
            18 | 19 => return Fault::Refused(message),
            26 => return Fault::Foreign(NOT_SQLITE.to_owned()),
            _ => CHECK_LOG,
        }
    } else {
        // https://www.postgresql.org/docs/current/errcodes-appendix.html
        match &*code {
            "28000" | "28P01" => "check the user and the password in the URL",
            "3D000" => "create it, as with `createdb`",
            "3F000" | "42501" => "let the user create and change tables in its schema",
            "53100" => FREE_SPACE,
            "55P03" | "40P01" => CHECK_LOCKS,
            "57P01" | "57P02" | "57P03" => CHECK_SERVER,
            "23503" | "23505" | "54000" => return Fault::Refused(message),
            _ => CHECK_LOG,
        }
    };
    Fault::unavailable(message, remedy)
}

pub(crate) const NOT_SQLITE: &str = "it is not an SQLite file";
