use std::fs::{self, File};
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

/// A directory that holds the files `a` and `b`.
fn two_files() -> (TempDir, [PathBuf; 2]) {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["a", "b"].map(|name| directory.path().canonicalize().unwrap().join(name));
    for path in &paths {
        fs::write(path, "").unwrap();
    }
    (directory, paths)
}

fn suspected<const N: usize>(watcher: &mut Watcher, paths: &[PathBuf; N]) -> [bool; N] {
    let suspects = watcher.drain();
    paths.each_ref().map(|path| {
        suspects.everything || suspects.paths.iter().any(|(suspect, _)| suspect == path)
    })
}

#[test]
fn only_the_file_that_was_written_is_checked_again() {
    let (_directory, paths) = two_files();
    let watcher = &mut Watcher::start();
    assert!(paths.iter().all(|path| watcher.watch(path)));
    fs::read(&paths[0]).unwrap();
    fs::write(&paths[1], "new").unwrap();
    assert_eq!(suspected(watcher, &paths), [false, true]);
    assert_eq!(suspected(watcher, &paths), [false, false]);
}

#[test]
fn a_file_is_not_trusted_to_events_while_it_is_open() {
    let (_directory, paths) = two_files();
    let watcher = &mut Watcher::start();
    assert!(paths.iter().all(|path| watcher.watch(path)));
    let open = File::options().write(true).open(&paths[0]).unwrap();
    fs::read(&paths[0]).unwrap();
    assert_eq!(suspected(watcher, &paths), [true, false]);
    assert!(!watcher.watch(&paths[0]) && watcher.is_open(&paths[0]));
    drop(open);
    assert_eq!(suspected(watcher, &paths), [true, false]);
    assert!(watcher.watch(&paths[0]));
}

#[test]
fn a_file_is_trusted_again_after_two_closings_in_a_row() {
    let (_directory, [path, _]) = two_files();
    let watcher = &mut Watcher::start();
    assert!(watcher.watch(&path));
    drop([File::open(&path).unwrap(), File::open(&path).unwrap()]);
    watcher.drain();
    assert!(watcher.watch(&path));
}

#[test]
fn after_an_overflow_everything_is_checked_once() {
    let (_directory, paths) = two_files();
    let watcher = &mut Watcher::start();
    assert!(paths.iter().all(|path| watcher.watch(path)));
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    for _ in 0..limit.trim().parse().unwrap() {
        File::open(&paths[0]).unwrap();
    }
    fs::write(&paths[1], "new").unwrap();
    assert!(watcher.drain().everything);
    assert!(paths.iter().all(|path| watcher.watch(path)));
    watcher.release_unused();
    assert_eq!(suspected(watcher, &paths), [false, false]);
}

#[test]
fn at_the_limit_every_watch_is_given_back_and_everything_is_checked() {
    let (_directory, paths) = two_files();
    let watcher = &mut Watcher::start();
    watcher.most_watches = paths[0].ancestors().count();
    assert_eq!(paths.each_ref().map(|it| watcher.watch(it)), [true, false]);
    assert!(watcher.queue.is_none());
    assert_eq!(suspected(watcher, &paths), [true, true]);
}

#[test]
fn a_project_is_vouched_for_from_its_second_reading_until_its_next_edit() {
    let directory = tempfile::tempdir().unwrap();
    let write = |text| fs::write(directory.path().join("a.proto"), text).unwrap();
    write("message A {}");
    let projects = crate::Projects::new(crate::Environment::default());
    let project = projects.open(directory.path()).unwrap();
    project.index().unwrap();
    assert!(project.unchanged_index().is_none());
    // Other programs make events too, in the directories above the project.
    let is_vouched_for = |_| project.index().is_ok() && project.unchanged_index().is_some();
    assert!((0..1000).any(is_vouched_for));
    write("message B {}");
    assert!(project.unchanged_index().is_none());
}

#[test]
fn a_file_system_that_changes_without_events_is_not_watched() {
    let (directory, _) = two_files();
    let link = directory.path().join("link");
    symlink("/proc/version", &link).unwrap();
    let watcher = &mut Watcher::start();
    assert!(!watcher.watch(Path::new("/proc/version")));
    assert!(!watcher.watch_route(&link));
}
