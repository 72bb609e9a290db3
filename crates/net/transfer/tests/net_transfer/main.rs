//! Reading each kind of file. What an import then does is tested through the executable.

mod damage;
mod lists;

use std::fs;
use std::path::{Path, PathBuf};

use net_transfer::Source;
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.join("tests/fixtures").join(name)
}

fn read_path(path: &Path, encoding: &str) -> Result<Value, String> {
    let source = Source::read(path, encoding.parse().unwrap());
    let mut source = serde_json::to_value(source.map_err(|error| error.to_string())?).unwrap();
    source["name"].take();
    Ok(source)
}

fn read_as(content: impl AsRef<[u8]>, encoding: &str) -> Result<Value, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    read_path(file.path(), encoding)
}

fn read(content: impl AsRef<[u8]>) -> Result<Value, String> {
    read_as(content, "UTF-8")
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, part: &str) {
    let message = read(content).unwrap_err();
    assert!(message.contains(part), "{message}");
}
