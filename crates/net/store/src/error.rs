//! What can go wrong, in words for the operator.

use net_model::DeviceId;
use net_text::{Text, ToText, catalogue};

/// The error holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.to_text())]
pub struct StoreError {
    pub database: String,
    pub fault: Fault,
}

impl ToText for StoreError {
    fn to_text(&self) -> Text {
        catalogue::store_error(&self.database, &self.fault)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum Fault {
    NameTaken {
        kind: Text,
        name: String,
        site: String,
    },
    NoSuchNode(DeviceId),
    Newer {
        found: i64,
        known: i64,
    },
    Foreign(Text),
    Damaged(Text),
    Empty,
    Missing,
    Lost,
    Unsaved(Box<Fault>),
    Displaced {
        rescued: String,
    },
    Refused(Text),
    Outdated,
    /// The database is away, full, locked or misconfigured. The same request may succeed later.
    Unavailable {
        problem: Text,
        remedy: Text,
    },
    Closed,
}

impl ToText for Fault {
    fn to_text(&self) -> Text {
        match self {
            Self::NameTaken { kind, name, site } => catalogue::store_name_taken(
                kind,
                format_args!("{name:.80}"),
                format_args!("{site:.80}"),
            ),
            Self::NoSuchNode(node) => catalogue::store_lacks_node(node),
            Self::Newer { found, known } => catalogue::store_newer(found, known),
            Self::Foreign(sign) => catalogue::store_foreign(sign),
            Self::Damaged(sign) => catalogue::store_damaged(sign),
            Self::Empty => catalogue::store_empty(),
            Self::Missing => catalogue::store_missing(),
            Self::Lost => catalogue::store_lost(),
            Self::Unsaved(fault) => catalogue::store_unsaved(&**fault),
            Self::Displaced { rescued } => catalogue::store_displaced(rescued),
            Self::Refused(cause) => catalogue::store_refused(cause),
            Self::Outdated => catalogue::store_outdated(),
            Self::Unavailable { problem, remedy } => catalogue::store_unavailable(problem, remedy),
            Self::Closed => catalogue::store_closed(),
        }
    }
}

impl Fault {
    pub(crate) fn unavailable(problem: Text, remedy: Text) -> Fault {
        Fault::Unavailable { problem, remedy }
    }

    pub(crate) fn no_room_for_logs() -> Fault {
        Fault::unavailable(catalogue::no_room_for_logs(), catalogue::free_space())
    }

    /// Whether the same request may succeed soon.
    pub fn may_pass(&self) -> bool {
        matches!(
            self,
            Fault::Unavailable { .. } | Fault::Lost | Fault::Closed
        )
    }

    pub fn no_answer() -> Fault {
        Fault::unavailable(catalogue::store_silent(), catalogue::check_store_server())
    }
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Fault {
        match error {
            sqlx::Error::Database(error) => reported(&*error),
            sqlx::Error::PoolClosed => Fault::Closed,
            sqlx::Error::PoolTimedOut => Fault::no_answer(),
            sqlx::Error::Io(error) => {
                Fault::unavailable(Text::verbatim(error), catalogue::check_store_server())
            }
            sqlx::Error::Tls(error) => {
                Fault::unavailable(Text::verbatim(error), catalogue::check_store_tls())
            }
            sqlx::Error::ColumnDecode { .. } => Fault::Damaged(Text::verbatim(error)),
            error => Fault::unavailable(Text::verbatim(error), catalogue::check_store_log()),
        }
    }
}

/// Takes only the message: PostgreSQL's details can quote a row, with its secrets.
fn reported(error: &dyn sqlx::error::DatabaseError) -> Fault {
    let message = Text::verbatim(error.message());
    let code = error.code().unwrap_or_default();
    let remedy = if error
        .try_downcast_ref::<sqlx::sqlite::SqliteError>()
        .is_some()
    {
        // https://www.sqlite.org/rescode.html; the low byte is the primary code.
        match code.parse::<u32>().unwrap_or_default() & 0xff {
            5 | 6 => catalogue::check_store_locks(),
            3 | 8 | 10 | 14 => catalogue::check_store_file(),
            11 => return Fault::Damaged(message),
            13 => catalogue::free_space(),
            18 | 19 => return Fault::Refused(message),
            26 => return Fault::Foreign(catalogue::not_sqlite()),
            _ => catalogue::check_store_log(),
        }
    } else {
        // https://www.postgresql.org/docs/current/errcodes-appendix.html
        match &*code {
            "28000" | "28P01" => catalogue::check_store_login(),
            "3D000" => catalogue::create_database(),
            "3F000" | "42501" => catalogue::grant_tables(),
            "53100" => catalogue::free_space(),
            "55P03" | "40P01" => catalogue::check_store_locks(),
            "57P01" | "57P02" | "57P03" => catalogue::check_store_server(),
            "23503" | "23505" | "54000" => return Fault::Refused(message),
            _ => catalogue::check_store_log(),
        }
    };
    Fault::unavailable(message, remedy)
}
