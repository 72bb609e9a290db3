//! `tests/network/test_mibs.py` at the root compares real modules with net-snmp.

mod adding;
mod cache;
mod indexes;
mod names;
mod rendering;
mod search;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use net_mib::{AddReport, LibraryError, MibLibrary, Mibs, Value, numeric};
use net_model::Charset;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// It imports from four standard modules, which no test supplies.
const ACME: &str = include_str!("ACME-MIB.txt");

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A module that gives one name to `enterprises.<arc>`.
fn tiny(module: &str, name: &str, arc: u32) -> String {
    format!(
        "{module} DEFINITIONS ::= BEGIN\nIMPORTS enterprises FROM SNMPv2-SMI;\n\
         {name} OBJECT IDENTIFIER ::= {{ enterprises {arc} }}\nEND\n"
    )
}

#[track_caller]
fn oid_of(mibs: &Mibs, name: &str) -> String {
    numeric(&mibs.resolve(name).unwrap())
}

#[track_caller]
fn shown(mibs: &Mibs, name: &str, value: Value) -> String {
    mibs.render(&mibs.resolve(name).unwrap(), &value, Charset::default())
}

fn octets(bytes: impl AsRef<[u8]>) -> Value {
    Value::OctetString(bytes.as_ref().to_vec())
}

/// A folder of downloads, and a library.
struct Home(TempDir);

impl Home {
    fn new() -> Home {
        Home(TempDir::new().unwrap())
    }

    fn with_acme() -> Home {
        let home = Home::new();
        assert_eq!(home.add_file("acme.my", ACME).problems, []);
        home
    }

    fn library(&self) -> PathBuf {
        self.0.path().join("mibs")
    }

    fn downloads(&self) -> PathBuf {
        self.0.path().join("downloads")
    }

    fn download(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.downloads().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn add_file(&self, name: &str, content: impl AsRef<[u8]>) -> AddReport {
        MibLibrary::add(&self.library(), &self.download(name, content), |_| ()).unwrap()
    }

    fn add_downloads(&self) -> Result<AddReport, LibraryError> {
        MibLibrary::add(&self.library(), &self.downloads(), |_| ())
    }

    fn open(&self) -> Arc<Mibs> {
        MibLibrary::open(self.library()).unwrap().current()
    }
}
