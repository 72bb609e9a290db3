use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use proto_syntax::{FieldType, File, NamePart, OptionSetting, TypeName, Value, parse};

use crate::{VALID, outline};

const FRAGMENTS: &[&str] = &[
    "",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    ";",
    ",",
    "=",
    ".",
    "-",
    ":",
    "\"",
    "'",
    "\\",
    "\\u12",
    "/*",
    "*/",
    "//",
    "\n",
    "\r",
    "\0",
    "日",
    "\u{feff}",
    "0x",
    "1e",
    "99999999999999999999999",
    " message ",
    " option ",
    " group ",
    " export ",
    " rpc ",
    " oneof ",
    " map<",
    " service S {",
];

/// Reads every span of the tree, so that one which is out of place panics.
fn read_everything(file: &File) {
    fn value(file: &File, it: &Value) {
        match it {
            Value::String(string) => drop(file.string(*string)),
            Value::Message(entries) => entries.iter().for_each(|(name, it)| {
                part(file, name);
                value(file, it);
            }),
            Value::List(items) => items.iter().for_each(|it| value(file, it)),
            _ => {}
        }
    }
    fn part(file: &File, it: &NamePart) {
        if let NamePart::Extension(name) = it {
            assert!(!file.name(*name).contains(char::is_whitespace));
        }
    }
    let options = |settings: &[OptionSetting]| {
        for setting in settings {
            setting.name.iter().for_each(|it| part(file, it));
            value(file, &setting.value);
        }
    };
    let tree = file.tree();
    options(&tree.options);
    tree.imports
        .iter()
        .for_each(|import| drop(file.string(import.path)));
    for message in &tree.messages {
        file.description(message.comments);
        options(&message.options);
        for field in &message.fields {
            file.description(field.comments);
            options(&field.options);
            if let FieldType::Single(TypeName::Named(name)) = field.field_type {
                assert!(!file.name(name).is_empty());
            }
            assert!(
                field
                    .oneof
                    .is_none_or(|index| (index as usize) < message.oneofs.len())
            );
        }
    }
    for method in tree.services.iter().flat_map(|service| &service.methods) {
        file.method_description(method);
        options(&method.options);
    }
    for diagnostic in file.diagnostics() {
        assert!(
            file.position(diagnostic.offset).line as usize <= file.source().split('\n').count()
        );
    }
    outline(file);
}

#[test]
fn no_cut_of_a_valid_file_panics() {
    for (cut, _) in VALID.char_indices() {
        read_everything(&parse(VALID[..cut].to_owned()));
        read_everything(&parse(VALID[cut..].to_owned()));
    }
}

/// Each would take many minutes if recovery read the rest of the file again for every line.
#[test]
fn recovery_does_not_hang_on_a_long_run_of_one_fault() {
    for line in [
        "a.\n",
        "/* \n",
        "{",
        "}",
        "message M {\n",
        "x y = 1 [\n",
        "option a = {\n",
        "\"",
        "reserved a,\n",
        "é ",
    ] {
        let file = parse(format!("message A {{\n{}", line.repeat(30_000)));
        assert!(outline(&file)[0].starts_with('A'), "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_mutation_of_a_valid_file_panics(edits in prop::collection::vec((any::<Index>(), 0..12_usize, select(FRAGMENTS)), 1..8)) {
        let mut source = VALID.to_owned();
        for (place, length, fragment) in edits {
            let start = source.floor_char_boundary(place.index(source.len()));
            source.replace_range(start..source.floor_char_boundary(start + length), fragment);
        }
        read_everything(&parse(source));
    }
}
