//! Tools and pages render the answers of `net-query`, and reach nothing beneath it.

use std::fs;
use std::path::Path;

/// Fails if the file at `path`, or one under it, has any of the words.
fn assert_lacks(path: &Path, words: &[&str]) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            assert_lacks(&entry.unwrap().path(), words);
        }
    } else {
        let text = fs::read_to_string(path).unwrap();
        for word in words {
            assert!(!text.contains(word), "{} has `{word}`", path.display());
        }
    }
}

#[test]
fn no_tool_or_page_reaches_the_store_or_the_prober() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for path in ["src/tools", "src/twsnmp", "src/web.rs", "../net/web/src"] {
        let words = ["net_store", "net_probe", ".store()", ".prober()"];
        assert_lacks(&root.join(path), &words);
    }
    let manifest = root.join("../net/web/Cargo.toml");
    assert_lacks(&manifest, &["net-store", "net-probe"]);
}
