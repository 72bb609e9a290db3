//! Embeds the well-known `google/protobuf` files and the table of common dependencies. Only the
//! text of the vendored protoc is used, so this works on any host.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

/// `xtask/generate_dependencies.py` writes it: each file follows a line of `# ` and its name.
const DEPENDENCIES: &str = include_str!("data/dependencies.table");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let include = protoc_bin_vendored_linux_x86_64::include_path();
    let mut names = Vec::new();
    for directory in ["google/protobuf", "google/protobuf/compiler"] {
        for entry in fs::read_dir(include.join(directory))? {
            names.push(format!("{directory}/{}", entry?.file_name().display()));
        }
    }
    names.retain(|name| name.ends_with(".proto"));
    names.sort();

    let mut table = String::from("&[\n");
    for name in names {
        writeln!(
            table,
            "({name:?}, include_str!({:?})),",
            include.join(&name)
        )?;
    }
    for file in DEPENDENCIES.trim_start_matches("# ").split("\n# ") {
        let (name, text) = file.split_once('\n').ok_or("a dependency has no text")?;
        writeln!(table, "({:?}, {text:?}),", name.trim_end())?;
    }
    table.push(']');
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("well_known.rs"),
        table,
    )?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
