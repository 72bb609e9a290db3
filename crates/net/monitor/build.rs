//! Packs the IEEE's registries for `src/addresses/vendor.rs`.
//!
//! Linked as it is, `oui-data` holds 165,000 pointers, which every process would relocate at its
//! start, touching 8 MB. These files hold none, and only the pages that are used are ever read.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut entries = Vec::from_iter(oui_data::OUI_ENTRIES.values());
    entries.sort_by_key(|entry| entry.oui());
    let (mut index, mut names) = (Vec::new(), String::new());
    for entry in entries {
        index.extend(format!("{:9}", entry.oui()).bytes());
        index.extend(u32::try_from(names.len())?.to_le_bytes());
        // Some names come with line breaks.
        names += &Vec::from_iter(entry.organization().split_whitespace()).join(" ");
        names.push('\n');
    }
    let directory = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(directory.join("vendor_index"), index)?;
    fs::write(directory.join("vendor_names"), names)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
