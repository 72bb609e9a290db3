//! Names the build by a hash of its sources, so that processes of different builds refuse each other's requests.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut crates = vec![PathBuf::from("."), PathBuf::from("../mcp-kit")];
    crates.extend(entries(Path::new("../net"))?);
    let mut hasher = DefaultHasher::new();
    for sources in crates
        .iter()
        .map(|it| it.join("src"))
        .filter(|it| it.is_dir())
    {
        println!("cargo::rerun-if-changed={}", sources.display());
        hash(&sources, &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        entries(path)?.iter().try_for_each(|it| hash(it, hasher))?;
    } else if path.is_file() && path.extension().is_some_and(|it| it == "rs") {
        hasher.write(&fs::read(path)?);
    }
    Ok(())
}

fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
