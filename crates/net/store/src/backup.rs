//! A copy of the store as it was at one moment, taken beside any monitor that writes to it.
//!
//! It does not open a [`crate::Store`], which would upgrade what is being saved from an upgrade.

use std::path::Path;
use std::process::Stdio;

use net_text::{Text, catalogue};
use percent_encoding::percent_decode_str;

use sqlx::{ConnectOptions, Connection};
use tokio::process::Command;
use url::Url;

use crate::database::Location;
use crate::sql::sqlite::{self, files};
use crate::sql::{Server, in_time};
use crate::{Database, Fault, StoreError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackupKind {
    /// A store in its own right.
    Sqlite,
    /// An archive for `pg_restore`.
    Postgres,
}

impl Database {
    /// Fills `copy`, which is an empty file. The caller syncs it.
    pub async fn back_up(&self, copy: &Path) -> Result<BackupKind, StoreError> {
        let outcome = match &self.0 {
            Location::Sqlite(path) => sqlite(path, copy).await,
            Location::Postgres(server, url) => postgres(server, url.expose(), copy).await,
        };
        outcome.map_err(|fault| self.error(fault))
    }
}

fn not_a_store() -> Fault {
    let remedy = catalogue::name_database();
    Fault::unavailable(catalogue::nothing_to_back_up(), remedy)
}

/// `copy` is an empty file.
pub(crate) async fn vacuum_into(
    connection: &mut sqlx::SqliteConnection,
    copy: &Path,
) -> Result<(), Fault> {
    // A relative name could be taken for a URI.
    let copy = std::path::absolute(copy).map_err(files::fault)?;
    let vacuum = sqlx::query("VACUUM INTO CAST(? AS TEXT)");
    let vacuum = vacuum.bind(copy.as_os_str().as_encoded_bytes());
    Ok(vacuum.execute(connection).await.map(drop)?)
}

async fn sqlite(path: &Path, copy: &Path) -> Result<BackupKind, Fault> {
    let mut connection = sqlite::options(path).connect().await?;
    let outcome = async {
        let find = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = 'wirelore_store'");
        let found = find.fetch_optional(&mut connection).await?;
        found.ok_or_else(not_a_store)?;
        vacuum_into(&mut connection, copy).await?;
        Ok(BackupKind::Sqlite)
    }
    .await;
    connection.close().await?;
    outcome
}

async fn postgres(server: &Server, url: &str, copy: &Path) -> Result<BackupKind, Fault> {
    let schema: Option<String> = in_time(async {
        let route = server.route()?;
        let mut connection = route.connect().await?;
        let find = "SELECT quote_ident(schemaname) FROM pg_tables
                    WHERE schemaname = current_schema() AND tablename = 'wirelore_store'";
        let found = sqlx::query_scalar(find).fetch_optional(&mut connection);
        let found = found.await?;
        connection.close().await?;
        Ok(found)
    })
    .await?;
    let schema = schema.ok_or_else(not_a_store)?;

    let mut pg_dump = libpq_command("pg_dump", url);
    pg_dump
        .args(["--format=custom", "--lock-wait-timeout=30s"])
        // Other schemas may be another program's.
        .arg(format!("--table={schema}.*"))
        .arg("--file")
        .arg(copy);
    let remedy = catalogue::needs_pg_dump();
    run(&mut pg_dump, remedy).await?;
    Ok(BackupKind::Postgres)
}

/// One of PostgreSQL's own programs, pointed at the database.
pub(crate) fn libpq_command(program: &str, url: &str) -> Command {
    let (url, password) = without_password(url);
    let mut command = Command::new(program);
    command
        .arg("--no-password")
        .arg(format!("--dbname={url}"))
        .envs(password.map(|password| ("PGPASSWORD", password)))
        .stdin(Stdio::null())
        .kill_on_drop(true);
    command
}

/// Returns what it printed.
pub(crate) async fn run(command: &mut Command, remedy: Text) -> Result<String, Fault> {
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    let outcome = command.output().await;
    let problem = match &outcome {
        Ok(output) if output.status.success() => return Ok(text(&output.stdout)),
        Ok(output) => text(&output.stderr),
        Err(error) => {
            let program = command.as_std().get_program().display();
            format!("{program} did not start: {error}")
        }
    };
    Err(Fault::unavailable(Text::verbatim(problem), remedy))
}

/// Other users can read a command line.
fn without_password(url: &str) -> (Url, Option<String>) {
    let mut url = Url::parse(url).expect("sqlx has parsed it");
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    // sqlx reads `+` as a space there, and libpq does not.
    let query = url.query().unwrap_or_default().replace('+', "%20");
    let (secret, others): (Vec<_>, Vec<_>) = query
        .split_terminator('&')
        .partition(|pair| pair.starts_with("password="));
    let in_query = secret.last().map(|pair| &pair["password=".len()..]);
    let password = in_query.or(url.password()).map(decode);
    url.set_query((!others.is_empty()).then(|| others.join("&")).as_deref());
    // It fails only without a host, where there is no password either.
    url.set_password(None).ok();
    (url, password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_password_is_left_in_the_url_for_pg_dump() {
        for given in [
            "postgres://me:a%40b@db.test/net?options=-c+x",
            "postgres://me@db.test/net?password=a%40b&options=-c+x",
        ] {
            let (url, password) = without_password(given);
            assert_eq!(url.as_str(), "postgres://me@db.test/net?options=-c%20x");
            assert_eq!(password.as_deref(), Some("a@b"));
        }
    }
}
