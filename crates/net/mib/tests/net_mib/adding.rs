use std::fs;

use net_mib::{Access, LibraryError, MibLibrary, Value};

use crate::{ACME, Home, oid_of, shown, tiny};

const HEAT: &str = ".1.3.6.1.4.1.32473.1";

#[test]
fn a_vendors_module_resolves_against_the_built_in_ones() {
    let mibs = Home::with_acme().open();
    assert_eq!(oid_of(&mibs, "ACME-MIB::acmeHeat"), HEAT);
    assert_eq!(oid_of(&mibs, "acmeBoiled"), ".1.3.6.1.4.1.32473.0.1");
    assert_eq!(
        shown(&mibs, "acmePortType.1", Value::Integer(6)),
        "6(ethernetCsmacd)"
    );
    let heat = mibs.find("acmeHeat").unwrap();
    assert_eq!(
        (heat.access(), heat.default_value()),
        (Access::ReadWrite, "2000")
    );
    assert_eq!(shown(&mibs, "ifOperStatus.1", Value::Integer(2)), "2(down)");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_facts_as_a_clean_one() {
    let utf16 = format!("\u{FEFF}{ACME}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [Vec<u8>; 6] = [
        format!("\u{FEFF}{}", ACME.replace('\n', "\r\n")).into(),
        [b"-- \xA9 M\xFCller\n", ACME.as_bytes()].concat(),
        format!("Saved from the vendor's site\n\n{ACME}\x1A\0\0").into(),
        ACME.replace('\n', "\r").into(),
        ACME.replace("  ", "\u{A0}\u{A0}").into(),
        utf16,
    ];
    let facts = |home: &Home| {
        let mibs = home.open();
        let own = mibs.objects().filter(|it| it.module() == "ACME-MIB");
        own.map(|it| {
            format!(
                "{it:?} {:?} {} {:?}",
                it.oid(),
                it.type_name(),
                it.description()
            )
        })
        .collect::<Vec<_>>()
    };
    let clean = facts(&Home::with_acme());
    for file in files {
        let home = Home::new();
        assert_eq!(home.add_file("acme", file).problems, []);
        assert_eq!(facts(&home), clean);
    }
}

#[test]
fn latin_1_in_a_description_costs_only_that_letter() {
    let home = Home::new();
    let (before, after) = ACME.split_once("kettles").unwrap();
    home.add_file(
        "acme",
        [before.as_bytes(), b"caf\xE9s", after.as_bytes()].concat(),
    );
    let description = home.open().find("acme").unwrap().description().unwrap();
    assert_eq!(description, "Acme's caf\u{FFFD}s.");
}

#[test]
fn a_folder_is_read_at_any_depth_whatever_its_files_are_called() {
    let home = Home::new();
    home.download("a/b/no-extension", tiny("A-MIB", "alpha", 1));
    home.download(
        "two.weird",
        tiny("B-MIB", "beta", 2) + &tiny("C-MIB", "gamma", 3),
    );
    home.download(".git/old", tiny("D-MIB", "delta", 4));
    let readme = home.download("README", "These are DEFINITIONS of our products.");
    #[cfg(unix)]
    std::os::unix::fs::symlink(home.downloads(), home.downloads().join("loop")).unwrap();
    let report = home.add_downloads().unwrap();
    assert_eq!(
        (report.added, report.skipped, report.problems),
        (3, vec![readme], vec![])
    );
    assert_eq!(oid_of(&home.open(), "gamma"), ".1.3.6.1.4.1.3");
}

#[test]
fn each_bad_module_is_reported_and_hides_no_other() {
    let home = Home::new();
    home.download("acme", ACME);
    home.download("cut", tiny("CUT-MIB", "cut", 1).replace("1 }\nEND", ""));
    home.download("header", "HEADER-MIB DEFINITIONS BEGIN END");
    home.download(
        "loop",
        tiny("LOOP-MIB", "ring", 2).replace("{ enterprises", "{ ring"),
    );
    home.download(
        "needy",
        tiny("NEEDY-MIB", "needy", 3)
            .replace("enterprises", "other")
            .replace("SNMPv2-SMI", "OTHER-SMI"),
    );
    home.download(
        "quote",
        tiny("QUOTE-MIB", "quote", 4).replace("END", "\"END"),
    );
    home.download("zfine", tiny("FINE-MIB", "fine", 5));
    let report = home.add_downloads().unwrap();
    let problems: Vec<_> = (report.problems.iter())
        .map(|it| format!("{}: {}", it.module.as_ref().unwrap(), it.problem))
        .collect();
    let starts = [
        "CUT-MIB: line ",
        "HEADER-MIB: its header",
        "LOOP-MIB: line 3",
        "NEEDY-MIB: needs OTHER-SMI",
        "QUOTE-MIB: line 4",
    ];
    assert_eq!(problems.len(), starts.len(), "{problems:?}");
    for (problem, start) in problems.iter().zip(starts) {
        assert!(problem.starts_with(start), "{problem}");
    }
    assert_eq!(oid_of(&home.open(), "acmeHeat"), HEAT);
    assert_eq!(oid_of(&home.open(), "fine"), ".1.3.6.1.4.1.5");
}

#[test]
fn a_bad_definition_does_not_hide_the_later_ones() {
    let home = Home::new();
    let report = home.add_file("acme", ACME.replace("UNITS \"degrees\"", "UNITS UNITS"));
    assert!(
        report.problems[0].problem.starts_with("line 27: "),
        "{report:?}"
    );
    assert_eq!(
        oid_of(&home.open(), "acmePortType"),
        ".1.3.6.1.4.1.32473.2.1.1"
    );
}

#[test]
fn adding_an_import_later_mends_the_module_that_needed_it() {
    let home = Home::new();
    let needy = tiny("NEEDY-MIB", "needy", 3).replace("enterprises", "other");
    assert_eq!(
        home.add_file("needy", needy.replace("SNMPv2-SMI", "OTHER-SMI"))
            .usable,
        0
    );
    home.add_file("other", tiny("OTHER-SMI", "other", 7));
    assert_eq!(oid_of(&home.open(), "needy"), ".1.3.6.1.4.1.7.3");
}

#[test]
fn adding_twice_changes_nothing() {
    let home = Home::with_acme();
    let state = || {
        let entries = fs::read_dir(home.library()).unwrap().map(Result::unwrap);
        let stamps = entries.map(|it| (it.file_name(), it.metadata().unwrap().modified().unwrap()));
        stamps.collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = state();
    let report = home.add_file("another-name.mib", ACME);
    assert_eq!((report.added, report.replaced, report.unchanged), (0, 0, 1));
    assert_eq!(state(), before);
}

#[test]
fn a_new_version_replaces_the_old_unless_it_is_broken() {
    let home = Home::with_acme();
    assert_eq!(
        home.add_file("acme", ACME.replace("acmeHeat", "acmeWarmth"))
            .replaced,
        1
    );
    assert!(home.open().resolve("acmeHeat").is_err());
    let report = home.add_file("acme", &ACME[..ACME.find("acmeHeat").unwrap()]);
    assert!(report.problems[0].problem.ends_with("stays"), "{report:?}");
    assert_eq!(oid_of(&home.open(), "acmeWarmth"), HEAT);
}

#[test]
fn of_two_revisions_in_a_folder_the_later_is_taken() {
    let home = Home::new();
    let old = ACME
        .replace("202401010000Z", "9901010000Z")
        .replace("acmeHeat", "acmeOld");
    home.download("a", &old);
    home.download("b", ACME);
    home.download("c", &old);
    home.add_downloads().unwrap();
    assert_eq!(oid_of(&home.open(), "acmeHeat"), HEAT);
}

#[test]
fn a_vendor_cannot_take_a_built_in_name_but_its_own_is_reachable() {
    let home = Home::new();
    home.add_file("a", tiny("A-MIB", "system", 32473));
    let mibs = home.open();
    assert_eq!(oid_of(&mibs, "system"), ".1.3.6.1.2.1.1");
    assert_eq!(
        mibs.name(&mibs.resolve("A-MIB::system.1").unwrap()),
        "A-MIB::system.1"
    );
}

#[test]
fn an_old_copy_of_a_standard_module_adds_descriptions_and_takes_nothing_away() {
    let home = Home::new();
    let old = "IF-MIB DEFINITIONS ::= BEGIN IMPORTS OBJECT-TYPE, mib-2 FROM SNMPv2-SMI;
        ifOperStatus OBJECT-TYPE SYNTAX INTEGER { up(1), odd(50) } MAX-ACCESS read-only
        STATUS current DESCRIPTION \"Old words.\" ::= { mib-2 2 2 1 8 } END";
    home.add_file("if", old);
    assert_eq!(home.add_file("acme", ACME).problems, []);
    let mibs = home.open();
    assert_eq!(
        mibs.find("ifOperStatus").unwrap().description().unwrap(),
        "Old words."
    );
    assert_eq!(
        shown(&mibs, "ifOperStatus.1", Value::Integer(7)),
        "7(lowerLayerDown)"
    );
    assert_eq!(
        shown(&mibs, "ifOperStatus.1", Value::Integer(50)),
        "50(odd)"
    );
    assert_eq!(
        mibs.find("acmePortEntry").unwrap().index()[0].name(),
        "ifIndex"
    );
}

#[test]
fn an_smi_v1_trap_gets_the_oid_that_it_has_in_v2() {
    let home = Home::new();
    let module = tiny("OLD-MIB", "old", 32473)
        .replace("SNMPv2-SMI;", "RFC1155-SMI TRAP-TYPE FROM RFC-1215;")
        .replace("END", "oldAlarm TRAP-TYPE ENTERPRISE old ::= 7\nEND");
    assert_eq!(home.add_file("old", module).problems, []);
    assert_eq!(oid_of(&home.open(), "oldAlarm"), ".1.3.6.1.4.1.32473.0.7");
}

#[test]
fn a_file_over_32_mib_is_refused_and_its_neighbours_are_not() {
    let home = Home::new();
    home.download("acme", ACME);
    let huge = fs::File::create(home.downloads().join("huge")).unwrap();
    huge.set_len((32 << 20) + 1).unwrap();
    let report = home.add_downloads().unwrap();
    assert!(report.problems[0].problem.contains("32 MiB"));
    assert_eq!(report.added, 1);
}

#[test]
fn a_path_without_modules_is_an_error_and_makes_no_library() {
    let home = Home::new();
    assert!(matches!(home.add_downloads(), Err(LibraryError::Io { .. })));
    let archive = home.download("mibs.zip", b"PK\x03\x04\xFF");
    let error = MibLibrary::add(&home.library(), &archive, |_| ()).unwrap_err();
    assert!(error.to_string().contains("unpacked"));
    assert!(!home.library().exists());
}

#[test]
fn a_name_given_on_the_way_to_an_oid_is_known() {
    let home = Home::new();
    home.add_file(
        "a",
        tiny("A-MIB", "alpha", 1).replace(" 1 }", " halfway(32473) 1 }"),
    );
    assert_eq!(oid_of(&home.open(), "halfway"), ".1.3.6.1.4.1.32473");
}

#[test]
fn endless_nesting_is_refused_and_hides_no_other_module() {
    let home = Home::new();
    home.download("acme", ACME);
    for (module, opening) in [("A-MIB", "SEQUENCE { a "), ("B-MIB", "[APPLICATION 1] ")] {
        let nested = format!("T ::= {} INTEGER END", opening.repeat(20_000));
        home.download(module, tiny(module, "name", 1).replace("END", &nested));
    }
    let report = home.add_downloads().unwrap();
    assert_eq!((report.added, report.problems.len()), (1, 2));
}
