use std::fs;

use net_mib::MibLibrary;

use crate::{ACME, Home, tiny};

#[test]
fn an_open_library_sees_what_is_added_and_an_old_table_stays_whole() {
    let home = Home::new();
    let library = MibLibrary::open(home.library()).unwrap();
    assert!(library.current().resolve("acmeHeat").is_err());
    home.add_file("acme", ACME);
    let first = library.current();
    assert!(std::sync::Arc::ptr_eq(&first, &library.current()));
    home.add_file("acme", ACME.replace("Acme's kettles.", "Teapots."));
    let description = |mibs: &net_mib::Mibs| mibs.find("acme").unwrap().description().unwrap();
    assert_eq!(description(&library.current()), "Teapots.");
    assert_eq!(description(&first), "Acme's kettles.");
}

#[test]
fn a_start_uses_the_cache_and_does_not_read_the_copies() {
    let home = Home::with_acme();
    let copy = home.library().join("ACME-MIB.mib");
    let modified = fs::metadata(&copy).unwrap().modified().unwrap();
    fs::write(&copy, " ".repeat(ACME.len())).unwrap();
    fs::File::open(&copy)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert!(home.open().resolve("acmeHeat").is_ok());
}

#[test]
fn a_lost_or_damaged_cache_is_rebuilt_from_the_copies() {
    let home = Home::with_acme();
    fs::remove_dir_all(home.downloads()).unwrap();
    let cache = home.library().join("compiled.table");
    let sound = fs::read(&cache).unwrap();
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x80;
        bytes
    };
    let (version, a_size) = (7, 27);
    let cut = sound[..sound.len() - 1].to_vec();
    for damaged in [
        vec![],
        cut,
        flipped(version),
        flipped(a_size),
        flipped(sound.len() / 2),
    ] {
        fs::write(&cache, damaged).unwrap();
        assert!(home.open().resolve("acmeHeat").is_ok());
        assert!(fs::read(&cache).unwrap() == sound);
    }
    fs::remove_file(&cache).unwrap();
    assert!(home.open().resolve("acmeHeat").is_ok());
}

#[test]
fn deleting_a_copy_removes_its_module_at_the_next_start() {
    let home = Home::with_acme();
    fs::remove_file(home.library().join("ACME-MIB.mib")).unwrap();
    assert!(home.open().resolve("acmeHeat").is_err());
}

#[test]
fn a_crash_adds_all_or_nothing() {
    for (left_behind, is_added) in [(".staging", false), (".incoming", true)] {
        let home = Home::with_acme();
        let folder = home.library().join(left_behind);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("A-MIB.mib"), tiny("A-MIB", "alpha", 1)).unwrap();
        assert_eq!(home.open().resolve("alpha").is_ok(), is_added);
        home.add_file("b", tiny("B-MIB", "beta", 2));
        assert_eq!(home.open().resolve("alpha").is_ok(), is_added);
        assert!(!folder.exists());
    }
}

#[test]
fn a_start_during_an_add_neither_waits_nor_misses_it() {
    let home = Home::with_acme();
    let file = home.download("a", tiny("A-MIB", "alpha", 1));
    let mut library = None;
    MibLibrary::add(&home.library(), &file, |progress| {
        if matches!(progress, net_mib::Progress::Compiling { .. }) {
            let opened = library.insert(MibLibrary::open(home.library()).unwrap());
            assert!(opened.current().resolve("acmeHeat").is_ok());
        }
    })
    .unwrap();
    assert!(library.unwrap().current().resolve("alpha").is_ok());
}

#[test]
fn adds_at_the_same_time_lose_nothing() {
    let home = &Home::new();
    let names = ["alpha", "beta", "gamma"];
    std::thread::scope(|scope| {
        for (name, arc) in names.into_iter().zip(1..) {
            scope.spawn(move || home.add_file(name, tiny(&name.to_uppercase(), name, arc)));
        }
    });
    let mibs = home.open();
    assert!(names.iter().all(|name| mibs.resolve(name).is_ok()));
}
