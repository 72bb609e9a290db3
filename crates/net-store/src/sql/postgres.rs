//! Connections to PostgreSQL.

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection as _, Executor, PgPool};

use super::connect::pool_of;
use super::transaction::in_time;
use crate::Fault;

/// A stronger `synchronous_commit`, such as `remote_apply`, is left alone. The idle limit frees the
/// locks of a monitor that has frozen.
const POSTGRES_SETTINGS: &str = "
    SET lock_timeout = '5s';
    SET idle_in_transaction_session_timeout = '10s';
    SET client_min_messages = error;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

/// Checks the database, and returns what makes a pool of so many connections to it.
pub(super) async fn pools(options: &PgConnectOptions) -> Result<impl Fn(u32) -> PgPool, Fault> {
    let mut options = options.clone().disable_statement_logging();
    if options.get_application_name().is_none() {
        options = options.application_name("wirelore");
    }
    // A pool would retry a refused connection, and then report only that it ran out of time.
    let encoding: String = in_time(async {
        let mut connection = options.connect().await?;
        let query = sqlx::query_scalar("SELECT current_setting('server_encoding')");
        let encoding = query.fetch_one(&mut connection).await?;
        connection.close().await?;
        Ok(encoding)
    })
    .await?;
    // SQL_ASCII keeps any bytes. Every other encoding would refuse some device's text.
    if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        let remedy = "create the database with `createdb --encoding UTF8 --template template0`";
        return Err(Fault::unavailable(
            format!("its encoding is {encoding}"),
            remedy,
        ));
    }

    Ok(move |connections| {
        let settings = pool_of::<sqlx::Postgres>(connections).after_connect(|connection, _| {
            Box::pin(async move { connection.execute(POSTGRES_SETTINGS).await.map(drop) })
        });
        settings.connect_lazy_with(options.clone())
    })
}
