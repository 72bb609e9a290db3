use net_store::{Database, InvalidDatabase, Store};
use tokio::net::TcpSocket;

#[test]
fn a_database_is_shown_without_its_password() {
    for (url, shown) in [
        ("sqlite:/var/lib/a b.db", "/var/lib/a b.db"),
        ("sqlite:///var/lib/store.db", "/var/lib/store.db"),
        ("sqlite://store.db", "store.db"),
        (
            "postgres://me:hunter2@db.test:5432/net",
            "postgres://me@db.test:5432/net",
        ),
        (
            "postgres://me:hunter@2@db.test:5432/net",
            "postgres://me@db.test:5432/net",
        ),
        (
            "postgresql://me@db.test:6432/net?password=hunter2&sslmode=require",
            "postgres://me@db.test:6432/net",
        ),
        (
            "postgres:///net?user=me&port=5432&host=/run/postgresql",
            "postgres://me@:5432/net?host=/run/postgresql",
        ),
    ] {
        let database: Database = url.parse().unwrap();
        assert_eq!([database.to_string(), format!("{database:?}")], [shown; 2]);
    }
}

#[test]
fn a_url_that_could_be_misread_is_refused() {
    for (url, expected) in [
        ("", InvalidDatabase::Form),
        ("store.db", InvalidDatabase::Form),
        ("sqlite:", InvalidDatabase::Form),
        ("sqlite::memory:", InvalidDatabase::Form),
        ("mysql://me:hunter2@db.test/net", InvalidDatabase::Form),
        ("postgres:me:hunter2@db.test/net", InvalidDatabase::Url),
        ("postgres://me:12/hunter2@db.test/net", InvalidDatabase::Url),
        (
            "postgres://me:hunter2@db.test:port/net",
            InvalidDatabase::Url,
        ),
        (
            "postgres://me@db.test/net?pasword=hunter2",
            InvalidDatabase::Parameter,
        ),
        (
            "postgres://me@db.test/net?connect_timeout=soon",
            InvalidDatabase::Value("`connect_timeout` is a number of seconds"),
        ),
    ] {
        assert_eq!(url.parse::<Database>().unwrap_err(), expected, "{url}");
    }
}

#[tokio::test]
async fn a_server_that_is_not_running_is_named() {
    // It holds the port, and does not listen.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    let database = format!("postgres://me:hunter2@{address}/net")
        .parse()
        .unwrap();
    let error = Store::open(&database).await.unwrap_err().to_string();
    assert!(
        error.starts_with(&format!(
            "the store at postgres://me@{address}/net cannot be used"
        )),
        "{error}"
    );
    assert!(
        error.ends_with("check that the database is running and can be reached"),
        "{error}"
    );
}

#[tokio::test]
async fn connect_timeout_ends_the_wait_for_a_silent_server() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let url = format!("postgres://me@{address}/net?connect_timeout=2");
    let error = Store::open(&url.parse().unwrap()).await.unwrap_err();
    let error = error.to_string();
    assert!(error.contains("it does not answer in 2 s"), "{error}");
}
