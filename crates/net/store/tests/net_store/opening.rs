use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use net_store::{Database, FORMAT, Fault, Store, StoreError};

use crate::examples::*;
use crate::place::Place;

on_both!(
    a_newer_store_is_refused_untouched,
    another_programs_database_is_refused_untouched,
);

const NEWER: Fault = Fault::Newer {
    found: 99,
    known: FORMAT as i64,
};

/// The bytes of an SQLite store's files, or when each of PostgreSQL's tables was last defined.
async fn contents(place: &Place) -> BTreeMap<OsString, Vec<u8>> {
    match place {
        Place::Sqlite(directory) => {
            let files = directory.path().read_dir().unwrap().map(Result::unwrap);
            files
                .map(|file| (file.file_name(), fs::read(file.path()).unwrap()))
                .collect()
        }
        Place::Postgres(_) => {
            let sql =
                "SELECT relname || xmin FROM pg_class WHERE relnamespace = 'public'::regnamespace";
            place
                .texts(sql)
                .await
                .into_iter()
                .map(|table| (table.into(), Vec::new()))
                .collect()
        }
    }
}

async fn refused_untouched(place: &Place) -> StoreError {
    let before = contents(place).await;
    let error = Store::open(&place.database()).await.unwrap_err();
    assert!(contents(place).await == before, "it was changed");
    error
}

async fn a_newer_store_is_refused_untouched(place: &Place) {
    let store = place.open().await;
    add_pollings(&store, 1).await;
    store.close().await;
    place.run("UPDATE wirelore_store SET format = 99").await;

    let error = refused_untouched(place).await;
    assert_eq!(error.fault, NEWER);
    assert!(
        error.to_string().ends_with("run a newer version"),
        "{error}"
    );
    assert_eq!(place.number("SELECT format FROM wirelore_store").await, 99);
}

async fn another_programs_database_is_refused_untouched(place: &Place) {
    place.run("CREATE TABLE nodes (name TEXT)").await;
    let error = refused_untouched(place).await.to_string();
    assert!(
        error.contains("is not a Wirelore store: it has other tables, such as \"nodes\""),
        "{error}"
    );
}

mod a_file {
    use super::*;

    on_sqlite!(
        a_newer_store_that_crashed_keeps_its_file_and_its_log,
        what_is_not_sqlite_is_refused_untouched,
        a_store_that_was_cut_short_is_called_damaged,
        an_empty_file_and_a_log_without_its_file_are_refused_untouched,
        a_missing_directory_and_a_directory_are_named,
        the_files_are_private_and_become_one_on_closing,
    );

    async fn a_newer_store_that_crashed_keeps_its_file_and_its_log(place: &Place) {
        // Copied while open, its files are as a crash leaves them: the format is only in the log.
        let running = Place::sqlite();
        running.open().await.close().await;
        let mut newer = running.connect().await;
        newer.run("UPDATE wirelore_store SET format = 99").await;
        let mut files = contents(&running).await;
        let is_kept = |name: &OsString, _: &mut Vec<u8>| !name.to_string_lossy().ends_with("-shm");
        files.retain(is_kept);
        assert_eq!(files.len(), 2);
        for (name, bytes) in &files {
            fs::write(place.path().with_file_name(name), bytes).unwrap();
        }

        assert_eq!(
            Store::open(&place.database()).await.unwrap_err().fault,
            NEWER
        );
        let mut after = contents(place).await;
        after.retain(is_kept);
        assert!(after == files, "it was changed");
    }

    async fn what_is_not_sqlite_is_refused_untouched(place: &Place) {
        for bytes in [
            b"\n".to_vec(),
            b"name,ip\n".to_vec(),
            b"web,127.0.0.1\n".repeat(1000),
        ] {
            fs::write(place.path(), bytes).unwrap();
            let error = refused_untouched(place).await.to_string();
            assert!(
                error.contains("is not a Wirelore store: it is not an SQLite file"),
                "{error}"
            );
        }
    }

    async fn a_store_that_was_cut_short_is_called_damaged(place: &Place) {
        place.open().await.close().await;
        let whole = fs::read(place.path()).unwrap();
        fs::write(place.path(), &whole[..whole.len() / 2]).unwrap();
        let error = refused_untouched(place).await;
        assert!(matches!(error.fault, Fault::Damaged(_)), "{error}");
    }

    async fn an_empty_file_and_a_log_without_its_file_are_refused_untouched(place: &Place) {
        fs::write(format!("{}-wal", place.path().display()), "frames").unwrap();
        assert_eq!(refused_untouched(place).await.fault, Fault::Missing);
        fs::write(place.path(), "").unwrap();
        assert_eq!(refused_untouched(place).await.fault, Fault::Empty);
    }

    async fn a_missing_directory_and_a_directory_are_named(place: &Place) {
        let inside = place.path().join("store.db");
        let error = Store::open(&Database::sqlite(&inside))
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(inside.to_str().unwrap()), "{error}");
        assert!(error.contains("check that its directory exists"), "{error}");

        fs::create_dir(place.path()).unwrap();
        let error = Store::open(&place.database()).await.unwrap_err();
        assert!(matches!(error.fault, Fault::Foreign(_)), "{error}");
    }

    async fn the_files_are_private_and_become_one_on_closing(place: &Place) {
        // As another program leaves it.
        place.run("VACUUM").await;
        let store = place.open().await;
        add_pollings(&store, 1).await;
        store.load().await.unwrap();
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let files = place.path().parent().unwrap().read_dir().unwrap();
            let modes =
                files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
            assert_eq!(Vec::from_iter(modes), [0o600; 3]);
        }
        store.close().await;
        assert_eq!(contents(place).await.len(), 1);
        assert_eq!(place.texts("PRAGMA journal_mode").await, ["wal"]);
    }
}

mod a_server {
    use super::*;

    on_postgres!(
        monitors_that_start_together_make_one_store,
        a_wrong_password_or_name_says_what_to_do,
        an_encoding_that_lacks_characters_is_refused,
        a_schema_of_its_own_lets_it_share_a_database,
    );

    async fn monitors_that_start_together_make_one_store(place: &Place) {
        tokio::join!(place.open(), place.open(), place.open());
        assert_eq!(place.rows("wirelore_store").await, 1);
    }

    async fn a_wrong_password_or_name_says_what_to_do(place: &Place) {
        let refusal = async |url: String| {
            Store::open(&url.parse().unwrap())
                .await
                .unwrap_err()
                .to_string()
        };
        let error = refusal(format!("{}?password=hunter2", place.url())).await;
        assert!(
            error.ends_with("check the user and the password in the URL"),
            "{error}"
        );
        assert!(!error.contains("hunter2"), "{error}");

        let error = refusal(format!("{}_missing", place.url())).await;
        assert!(
            error.ends_with("does not exist; create it, as with `createdb`"),
            "{error}"
        );
    }

    async fn an_encoding_that_lacks_characters_is_refused(_: &Place) {
        let latin = Place::postgres_with("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0").await;
        let error = refused_untouched(&latin).await.to_string();
        assert!(error.contains("its encoding is LATIN1"), "{error}");
        latin.remove().await;
    }

    async fn a_schema_of_its_own_lets_it_share_a_database(place: &Place) {
        place
            .run("CREATE TABLE nodes (name TEXT); CREATE SCHEMA monitor")
            .await;
        let url = format!("{}?options=-c%20search_path%3Dmonitor", place.url());
        add_pollings(&Store::open(&url.parse().unwrap()).await.unwrap(), 1).await;
        assert_eq!(
            (
                place.rows("monitor.devices").await,
                place.rows("public.nodes").await
            ),
            (1, 0)
        );
    }
}
