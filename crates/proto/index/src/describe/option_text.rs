//! Options as `.proto` source on one line, with the full names of their extensions.

use proto_syntax::{File, NamePart, OptionSetting, StringLiteral, Value};

use crate::schema::Item;
use crate::scope::Wanted;

/// `name = value`.
pub(super) fn setting(owner: Item<'_>, setting: &OptionSetting) -> String {
    let (file, syntax) = (owner.file(), owner.file().syntax());
    let parts = setting.name.iter().map(|part| match *part {
        NamePart::Field(name) => syntax.text(name).to_owned(),
        NamePart::Extension(name) => {
            let written = syntax.name(name);
            let declared = file.resolve(owner.site_of(setting).scope, &written, Wanted::Option);
            format!("({})", declared.map_or(written, Item::full_name))
        }
    });
    format!(
        "{} = {}",
        parts.collect::<Vec<_>>().join("."),
        value(syntax, &setting.value)
    )
}

/// ` [a = 1, b = 2]`, or nothing.
pub(super) fn bracketed(owner: Item<'_>, settings: &[OptionSetting]) -> String {
    let settings: Vec<_> = settings.iter().map(|it| setting(owner, it)).collect();
    if settings.is_empty() {
        String::new()
    } else {
        format!(" [{}]", settings.join(", "))
    }
}

fn value(file: &File, written: &Value) -> String {
    let sign = |negative: &bool| if *negative { "-" } else { "" };
    match written {
        Value::Word { negative, word } => format!("{}{}", sign(negative), file.text(*word)),
        Value::Integer {
            negative,
            magnitude,
        } => format!("{}{magnitude}", sign(negative)),
        Value::Float(number) => format!("{number:?}"),
        Value::String(string) => quoted(file, *string),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| value(file, item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Message(entries) => {
            let entries = entries.iter().map(|(key, held)| match *key {
                NamePart::Field(name) => format!("{}: {}", file.text(name), value(file, held)),
                NamePart::Extension(name) => {
                    format!("[{}]: {}", file.name(name), value(file, held))
                }
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Adjacent literals become one.
pub(super) fn quoted(file: &File, string: StringLiteral) -> String {
    let mut text = String::from('"');
    let octal = |byte: &u8| format!("\\{byte:03o}");
    for chunk in file.bytes(string).utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(letter.escape_default()),
                _ if letter.is_ascii_control() => text += &octal(&(letter as u8)),
                _ => text.push(letter),
            }
        }
        text.extend(chunk.invalid().iter().map(octal));
    }
    text + "\""
}
