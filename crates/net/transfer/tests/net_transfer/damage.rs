use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use tempfile::NamedTempFile;

use crate::{assert_refused, fixture, read, read_path};

const PAGE: usize = 4096;

fn database() -> Vec<u8> {
    fs::read(fixture("twsnmpfk.db")).unwrap()
}

fn copy(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for name in ["twsnmpfk.db", "map.json", "export-1.json", "ledger.xlsx"] {
        let bytes = fs::read(fixture(name)).unwrap();
        // A database ends in room that it does not use yet.
        let used = bytes.iter().rposition(|byte| *byte > b' ').unwrap();
        for length in (30..used).step_by(used / 100) {
            assert_refused(&bytes[..length], "damaged");
        }
    }
    assert_refused("name,ip,mac\na,127.0.0.1", "ends within line 2");
    assert_refused(
        "ip,name\n::1,\"a\n::2,b\n",
        "quote in line 2 is never closed",
    );
}

#[test]
fn a_changed_byte_of_a_workbook_is_refused_or_changes_nothing() {
    let bytes = fs::read(fixture("map.xlsx")).unwrap();
    let whole = read(&bytes).unwrap();
    let mut refused = 0;
    for position in (0..bytes.len()).step_by(17) {
        let mut damaged = bytes.clone();
        damaged[position] ^= 0x55;
        match read(damaged) {
            Ok(source) => assert_eq!(source, whole, "byte {position}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn no_change_to_the_structure_of_a_database_crashes_the_reader() {
    let bytes = database();
    let file = copy(&bytes);
    let mut refused = 0;
    for page in (0..bytes.len()).step_by(PAGE) {
        for position in page..page + 48 {
            for byte in [0xff, 0x04, bytes[position]] {
                let at = position as u64;
                file.as_file().write_all_at(&[byte], at).unwrap();
                if byte != bytes[position] && bytes[page] != 0 {
                    refused += usize::from(read_path(file.path(), "UTF-8").is_err());
                }
            }
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_page_that_is_its_own_child_is_refused() {
    let mut bytes = database();
    let branches = bytes.chunks_mut(PAGE).filter(|page| page[8..10] == [1, 0]);
    branches.for_each(|page| page.copy_within(0..8, 24));
    assert_refused(bytes, "is not where it should be");
}

#[test]
fn a_torn_last_commit_gives_the_one_before() {
    let has_removed_node = |bytes: &[u8]| read(bytes).unwrap().to_string().contains("removed");
    let mut bytes = database();
    assert!(!has_removed_node(&bytes));
    bytes[PAGE + 72] ^= 1;
    assert!(has_removed_node(&bytes));
    bytes[72] ^= 1;
    assert_refused(bytes, "checksums are wrong");
}

#[test]
fn a_database_that_twsnmp_has_open_is_refused() {
    let file = copy(&database());
    let held = File::open(&file).unwrap();
    held.lock().unwrap();
    let message = read_path(file.path(), "UTF-8").unwrap_err();
    assert!(message.contains("TWSNMP FK has it open"), "{message}");
}

#[test]
fn the_size_limit_counts_only_what_is_read() {
    let read_enlarged = |bytes: &[u8]| {
        let file = copy(bytes);
        file.as_file().set_len((256 << 20) + 1).unwrap();
        read_path(file.path(), "UTF-8")
    };
    let message = read_enlarged(b"name,ip\n").unwrap_err();
    assert!(message.contains("limit of 256 MiB"), "{message}");
    assert_eq!(read_enlarged(&database()), Ok(read(database()).unwrap()));
}

#[test]
fn a_misplaced_secret_is_not_quoted() {
    for snmp in [
        r#"{"community":20261}"#,
        r#"{"mode":"20261"}"#,
        r#""20261""#,
    ] {
        let message = read(format!(r#"{{"version":1,"nodes":[{{"snmp":{snmp}}}]}}"#)).unwrap_err();
        assert!(
            message.contains("line 1") && !message.contains("20261"),
            "{message}"
        );
    }
}
