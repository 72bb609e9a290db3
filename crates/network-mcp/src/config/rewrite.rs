//! Sets keys at the top of `network-mcp.toml`, and leaves every other byte of it alone.
//!
//! It splices bytes, since an editor of TOML documents would rewrite CRLF and comments in Shift-JIS.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use net_system::files::copy_owner;
use net_text::{Text, catalogue};
use tempfile::NamedTempFile;
use toml::de::DeTable;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Either all the keys are set or none is. The values must need no escaping.
pub(crate) fn set_keys(path: &Path, keys: &[(&str, String)]) -> Result<()> {
    replace(path, keys).map_err(|error| {
        let cause = error.downcast().unwrap_or_else(Text::verbatim);
        catalogue::labelled(catalogue::cannot_keep_setting(path.display()), cause).into()
    })
}

fn replace(path: &Path, keys: &[(&str, String)]) -> Result<()> {
    // A link stays a link.
    let (path, is_new) = match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => (path.to_owned(), true),
        real => (real?, false),
    };
    // Its mode is 0600, which suits a new file.
    let mut draft = NamedTempFile::new_in(path.parent().context("it is no file")?)?;
    let mut bytes = Vec::new();
    if !is_new {
        let old = fs::metadata(&path)?;
        ensure!(!old.permissions().readonly(), catalogue::config_read_only());
        copy_owner(&old, draft.as_file()).map_err(|error| {
            catalogue::labelled(catalogue::config_of_other_owner(), Text::verbatim(error))
        })?;
        draft.as_file().set_permissions(old.permissions())?;
        bytes = fs::read(&path)?;
    }
    for (key, value) in keys {
        set(&mut bytes, key, value)?;
    }
    draft.write_all(&bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

fn set(bytes: &mut Vec<u8>, key: &str, value: &str) -> Result<()> {
    let start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
    // A comment may be in Shift-JIS. One `?` for each such byte keeps the offsets.
    let text: String = bytes[start..]
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
        .collect();
    // The parser's message would quote a line, which may hold a password.
    let table = DeTable::parse(&text).map_err(|_| catalogue::config_not_toml())?;
    let (span, new) = match table.get_ref().get(key) {
        Some(old) => {
            ensure!(old.get_ref().is_str(), catalogue::config_key_not_text(key));
            (old.span(), format!("\"{value}\""))
        }
        None => {
            let offset = place_for_new_key(&text, table.get_ref());
            let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let starts_line = offset == 0 || text[..offset].ends_with('\n');
            let before = if starts_line { "" } else { line_end };
            let line = format!("{before}{key} = \"{value}\"{line_end}");
            (offset..offset, line)
        }
    };
    bytes.splice(start + span.start..start + span.end, new.into_bytes());
    Ok(())
}

/// A new key goes after the last top-level key, or else after the comment that opens the file.
fn place_for_new_key(text: &str, top: &DeTable<'_>) -> usize {
    let is_assigned = |key_end: usize| text[key_end..].trim_start().starts_with('=');
    let assignments = top.iter().filter(|(key, _)| is_assigned(key.span().end));
    match assignments.map(|(_, value)| value.span().end).max() {
        Some(end) => text[end..].find('\n').map_or(text.len(), |at| end + at + 1),
        None => heading_length(text),
    }
}

/// A comment that touches a table is that table's, and no heading.
fn heading_length(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        match line.trim_start().chars().next() {
            None => break,
            Some('#') => {}
            Some(_) => return 0,
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    fn turn_off(path: &Path) -> Result<()> {
        set_keys(path, &[("transport", "off".to_owned())])
    }

    #[track_caller]
    fn check(before: &[u8], after: &[u8]) {
        let mut bytes = before.to_vec();
        set(&mut bytes, "transport", "off").unwrap();
        assert_eq!(
            bytes.escape_ascii().to_string(),
            after.escape_ascii().to_string()
        );
    }

    #[test]
    fn only_the_value_changes() {
        check(
            b"\xef\xbb\xbf# \x90\xdd\x92\xe8\r\n'transport'  = 'all' # why\r\n[arp]",
            b"\xef\xbb\xbf# \x90\xdd\x92\xe8\r\n'transport'  = \"off\" # why\r\n[arp]",
        );
    }

    #[test]
    fn a_new_key_follows_the_last_top_level_key() {
        check(
            b"# ours\nsite = 'a' # why\n\n# a\n[a.b]\n[a]\n[[c]]\nd = 1",
            b"# ours\nsite = 'a' # why\ntransport = \"off\"\n\n# a\n[a.b]\n[a]\n[[c]]\nd = 1",
        );
        check(
            b"toolsets = [\r\n'core',\r\n]",
            b"toolsets = [\r\n'core',\r\n]\r\ntransport = \"off\"\r\n",
        );
    }

    #[test]
    fn a_first_key_follows_the_heading_and_parts_no_comment_from_its_table() {
        check(b"", b"transport = \"off\"\n");
        check(b"# ours", b"# ours\ntransport = \"off\"\n");
        check(
            b"# ours\r\n\r\n[a]\r\ntransport = 1",
            b"# ours\r\n\r\ntransport = \"off\"\r\n[a]\r\ntransport = 1",
        );
        check(b"# arp\n[arp]", b"transport = \"off\"\n# arp\n[arp]");
    }

    #[test]
    fn a_link_and_a_mode_are_kept_and_a_new_file_is_private() {
        let directory = tempfile::tempdir().unwrap();
        let [real, link] = ["real", "link"].map(|name| directory.path().join(name));
        let mode = || fs::metadata(&real).unwrap().mode() & 0o777;
        set_keys(&real, &[("transport", "sse".to_owned())]).unwrap();
        assert_eq!(mode(), 0o600);
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        turn_off(&link).unwrap();
        assert_eq!(fs::read_to_string(&real).unwrap(), "transport = \"off\"\n");
        assert!(link.is_symlink() && mode() == 0o640);
    }

    #[test]
    fn a_broken_or_read_only_file_is_left_alone_and_not_quoted() {
        for (text, mode, cause) in [
            ("password = s3cret", 0o600, "not valid TOML"),
            ("", 0o400, "read-only"),
        ] {
            let directory = tempfile::tempdir().unwrap();
            let path = directory.path().join("config");
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
            let error = format!("{:#}", turn_off(&path).unwrap_err());
            assert!(
                error.contains(cause) && !error.contains("s3cret"),
                "{error}"
            );
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
            assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
        }
    }
}
