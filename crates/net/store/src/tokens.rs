//! The hashes of named tokens.

use net_model::StoredToken;
use net_text::catalogue;
use sqlx::{ConnectOptions, Connection};

use crate::database::Location;
use crate::sql::sqlite::{files, only_reading};
use crate::sql::{Row, Transaction, args, in_time};
use crate::{Database, Fault, Store, StoreError};

const SELECT: &str = "SELECT name, role, hash, added, is_removed FROM tokens ORDER BY added, name";

fn read(row: &mut Row) -> Result<StoredToken, Fault> {
    let unreadable = |_| Fault::Damaged(catalogue::token_unreadable());
    Ok(StoredToken {
        name: row.get()?,
        role: row.word()?,
        hash: row.get::<Vec<u8>>()?.try_into().map_err(unreadable)?,
        added: row.get()?,
        is_removed: row.get::<i64>()? != 0,
    })
}

/// Gives false if the name is taken.
async fn add(transaction: &mut Transaction, token: &StoredToken) -> Result<bool, Fault> {
    let sql = "INSERT INTO tokens (name, role, hash, added, is_removed) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT DO NOTHING";
    let (hash, is_removed) = (token.hash.to_vec(), i64::from(token.is_removed));
    let args = args![
        &token.name,
        token.role.as_str(),
        &hash,
        token.added,
        is_removed
    ];
    Ok(transaction.execute(sql, &args).await? > 0)
}

impl Database {
    /// Works as [`Store::tokens`], but neither makes nor upgrades a store, and can read one that is damaged elsewhere.
    pub async fn tokens(&self) -> Result<Vec<StoredToken>, StoreError> {
        let reading = in_time(async {
            let rows = match &self.0 {
                Location::Sqlite(path) => {
                    let path = path.canonicalize().map_err(files::fault)?;
                    let mut connection = only_reading(&path).connect().await?;
                    let rows = sqlx::query(SELECT).fetch_all(&mut connection).await;
                    connection.close().await?;
                    Vec::from_iter(rows?.into_iter().map(Row::from))
                }
                Location::Postgres(server, _) => {
                    let route = server.route()?;
                    let mut connection = route.connect().await?;
                    let rows = sqlx::query(SELECT).fetch_all(&mut connection).await;
                    connection.close().await?;
                    Vec::from_iter(rows?.into_iter().map(Row::from))
                }
            };
            rows.into_iter().map(|mut it| read(&mut it)).collect()
        });
        Box::pin(reading).await.map_err(|fault| self.error(fault))
    }

    /// Leaves the store just these tokens.
    pub async fn replace_tokens(&self, tokens: &[StoredToken]) -> Result<(), StoreError> {
        let store = Store::open(self).await?;
        let replacing = store.write(async |transaction| {
            transaction.script("DELETE FROM tokens").await?;
            for token in tokens {
                add(transaction, token).await?;
            }
            Ok(())
        });
        let outcome = replacing.await;
        store.close().await;
        outcome
    }
}

impl Store {
    /// Oldest first. Once a token has been added the list is never empty, since the last one to be
    /// removed stays in it.
    pub async fn tokens(&self) -> Result<Vec<StoredToken>, StoreError> {
        self.read_now(async |it| it.query(SELECT, &[], read).await)
            .await
    }

    /// Gives false if the name is taken.
    pub async fn add_token(&self, token: &StoredToken) -> Result<bool, StoreError> {
        self.write(async |it| add(it, token).await).await
    }

    /// Gives false if no token has the name.
    pub async fn remove_token(&self, name: &str) -> Result<bool, StoreError> {
        self.write(async |transaction| {
            let sql = "UPDATE tokens SET is_removed = 1 WHERE name = $1 AND is_removed = 0 RETURNING hash";
            let removed = transaction.query(sql, &args![name], Row::get::<Vec<u8>>).await?;
            for hash in &removed {
                let sql = "DELETE FROM tokens WHERE is_removed = 1 AND hash <> $1";
                transaction.execute(sql, &args![hash]).await?;
            }
            Ok(!removed.is_empty())
        })
        .await
    }
}
