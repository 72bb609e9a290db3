//! Connections to PostgreSQL, made as libpq makes them.

mod chain;
mod constraints;
mod server;
mod tls;
mod tunnel;
mod verifier;

use std::sync::Arc;
use std::time::Duration;

use net_text::catalogue;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection as _, Executor, PgConnection, PgPool};

pub(crate) use self::server::Server;
use self::tunnel::Tunnel;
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

/// The way to a server.
pub(crate) struct Route {
    options: PgConnectOptions,
    connect_timeout: Duration,
    _tunnel: Option<Tunnel>,
}

impl Server {
    pub(crate) fn route(&self) -> Result<Route, Fault> {
        let mut options = (self.options.clone())
            .disable_statement_logging()
            // PgBouncer refuses this parameter, and no float travels as text.
            .extra_float_digits(None)
            .ssl_mode(PgSslMode::Disable);
        if options.get_application_name().is_none() {
            options = options.application_name("wirelore");
        }
        // libpq has no TLS on a Unix socket, whatever the mode.
        let is_tcp = options.get_socket().is_none() && !options.get_host().starts_with('/');
        let tunnel = is_tcp.then(|| Tunnel::to(self.clone())).transpose();
        let tunnel = tunnel.map_err(sqlx::Error::Io)?;
        if let Some(tunnel) = &tunnel {
            options = options.socket(tunnel.directory());
        }
        Ok(Route {
            options,
            connect_timeout: self.connect_timeout,
            _tunnel: tunnel,
        })
    }
}

impl Route {
    pub(crate) async fn connect(&self) -> Result<PgConnection, Fault> {
        let error = match tokio::time::timeout(self.connect_timeout, self.options.connect()).await {
            Ok(Ok(connection)) => return Ok(connection),
            Ok(Err(sqlx::Error::Database(error)))
                if error.code().as_deref() == Some(tunnel::TLS_FAILED) =>
            {
                sqlx::Error::Tls(error.message().into())
            }
            Ok(Err(error)) => error,
            Err(_) => sqlx::Error::Io(tunnel::no_answer(self.connect_timeout)),
        };
        Err(error.into())
    }
}

/// Checks the database, and returns what makes a pool of so many connections to it.
pub(super) async fn pools(server: &Server) -> Result<impl Fn(u32) -> PgPool, Fault> {
    let route = Arc::new(server.route()?);
    // A pool would retry a refused connection, and then report only that it ran out of time.
    let mut connection = route.connect().await?;
    let encoding: String = in_time(async {
        let query = sqlx::query_scalar("SELECT current_setting('server_encoding')");
        let encoding = query.fetch_one(&mut connection).await?;
        connection.close().await?;
        Ok(encoding)
    })
    .await?;
    // SQL_ASCII keeps any bytes. Every other encoding would refuse some device's text.
    if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        let remedy = catalogue::create_utf8_database();
        return Err(Fault::unavailable(
            catalogue::other_encoding(encoding),
            remedy,
        ));
    }

    Ok(move |connections| {
        let (settings, kept) = (pool_of::<sqlx::Postgres>(connections), Arc::clone(&route));
        let longest_wait = settings.get_acquire_timeout().max(route.connect_timeout);
        settings
            .acquire_timeout(longest_wait)
            .after_connect(move |connection, _| {
                let _lives_as_long_as_the_pool = &kept;
                Box::pin(async move { connection.execute(POSTGRES_SETTINGS).await.map(drop) })
            })
            .connect_lazy_with(route.options.clone())
    })
}
