//! Somewhere to keep a store, and a way into it that goes around the code under test.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use net_store::{Database, Store};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, SqliteConnection};
use tempfile::TempDir;

pub(crate) enum Place {
    Sqlite(TempDir),
    /// A database's name.
    Postgres(String),
}

pub(crate) enum Outsider {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

pub(crate) fn server_url() -> String {
    std::env::var("WIRELORE_POSTGRES")
        .expect("WIRELORE_POSTGRES is not set: run this with scripts/with-postgres")
}

pub(crate) async fn on_server(sql: &str) {
    let connection = PgConnection::connect(&server_url()).await.unwrap();
    Outsider::Postgres(connection).run(sql).await;
}

impl Place {
    pub(crate) fn sqlite() -> Place {
        Place::Sqlite(TempDir::new().unwrap())
    }

    pub(crate) async fn postgres() -> Place {
        Place::postgres_with("").await
    }

    pub(crate) async fn postgres_with(options: &str) -> Place {
        let name = format!("store_{:016x}", RandomState::new().hash_one(()));
        on_server(&format!("CREATE DATABASE {name} {options}")).await;
        Place::Postgres(name)
    }

    /// Another empty place of the same kind.
    pub(crate) async fn another(&self) -> Place {
        match self {
            Place::Sqlite(_) => Place::sqlite(),
            Place::Postgres(_) => Place::postgres().await,
        }
    }

    pub(crate) async fn remove(self) {
        if let Place::Postgres(name) = self {
            on_server(&format!("DROP DATABASE {name} WITH (FORCE)")).await;
        }
    }

    pub(crate) fn path(&self) -> PathBuf {
        match self {
            Place::Sqlite(directory) => directory.path().join("a store?#%.db"),
            Place::Postgres(_) => panic!("PostgreSQL has no file"),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Place::Sqlite(_) => panic!("SQLite has no name"),
            Place::Postgres(name) => name,
        }
    }

    pub(crate) fn url(&self) -> String {
        match self {
            Place::Sqlite(_) => format!("sqlite:{}", self.path().display()),
            Place::Postgres(name) => format!("{}/{name}", server_url().rsplit_once('/').unwrap().0),
        }
    }

    pub(crate) fn database(&self) -> Database {
        self.url().parse().unwrap()
    }

    pub(crate) async fn open(&self) -> Store {
        Store::open(&self.database()).await.unwrap()
    }

    pub(crate) async fn connect(&self) -> Outsider {
        match self {
            Place::Sqlite(_) => {
                let options = SqliteConnectOptions::new()
                    .filename(self.path())
                    .create_if_missing(true);
                Outsider::Sqlite(SqliteConnection::connect_with(&options).await.unwrap())
            }
            Place::Postgres(_) => {
                Outsider::Postgres(PgConnection::connect(&self.url()).await.unwrap())
            }
        }
    }

    pub(crate) async fn run(&self, sql: &str) {
        let mut outsider = self.connect().await;
        outsider.run(sql).await;
        outsider.close().await;
    }

    /// The first column, which must be text.
    pub(crate) async fn texts(&self, sql: &str) -> Vec<String> {
        let mut outsider = self.connect().await;
        let sql = AssertSqlSafe(sql);
        let texts = match &mut outsider {
            Outsider::Sqlite(connection) => sqlx::query_scalar(sql).fetch_all(connection).await,
            Outsider::Postgres(connection) => sqlx::query_scalar(sql).fetch_all(connection).await,
        };
        outsider.close().await;
        texts.unwrap()
    }

    pub(crate) async fn number(&self, query: &str) -> u64 {
        let texts = self.texts(&format!("SELECT CAST(({query}) AS TEXT)")).await;
        texts[0].parse().unwrap()
    }

    pub(crate) async fn rows(&self, table: &str) -> u64 {
        self.number(&format!("SELECT count(*) FROM {table}")).await
    }
}

impl Outsider {
    pub(crate) async fn run(&mut self, sql: &str) {
        let sql = AssertSqlSafe(sql);
        match self {
            Outsider::Sqlite(connection) => connection.execute(sql).await.map(drop).unwrap(),
            Outsider::Postgres(connection) => connection.execute(sql).await.map(drop).unwrap(),
        }
    }

    pub(crate) async fn close(self) {
        match self {
            Outsider::Sqlite(connection) => connection.close().await.unwrap(),
            Outsider::Postgres(connection) => connection.close().await.unwrap(),
        }
    }
}

pub(crate) async fn eventually(condition: impl AsyncFn() -> bool) {
    for _ in 0..1200 {
        if condition().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("it did not happen in a minute");
}
