//! A symbol, a file or a package as text: all that one needs to use it, within a number of bytes.

mod definition;
mod notes;
mod option_text;
mod overview;
mod sheet;

use proto_syntax::ImportKind;

use self::definition::{Definition, Detail};
use self::sheet::{Sheet, syntax_statement};
use crate::schema::{Item, SchemaFile};
use crate::{Index, Target};

/// What a description has after a type or an import that leads nowhere.
pub const NOT_FOUND: &str = "/* not found */";

impl Index {
    /// With no target, an overview. Comments and then reached types give way to keep within
    /// `budget`; the target's own definition never does.
    pub fn describe(&self, target: Option<&Target<'_>>, depth: usize, budget: usize) -> String {
        match target {
            None => overview::of(self, "", budget),
            Some(Target::Package(package)) => overview::of(self, package, budget),
            Some(Target::Item(copies)) => match copies[0] {
                Item::File(file) => describe_file(file, depth, budget),
                item => describe_item(item, &copies[1..], depth, budget),
            },
        }
    }
}

fn describe_item(item: Item<'_>, copies: &[Item<'_>], depth: usize, budget: usize) -> String {
    let notes = notes::of(item, copies);
    let attempt = |detail, must_fit: bool| {
        let mut sheet = Sheet::new(budget);
        let mut level = sheet.add_subject(item, &notes, detail);
        if let Item::Message(_) = item {
            let nested = item
                .file()
                .symbols()
                .filter(|inner| inner.scope() == item.full_name());
            level.extend(nested.filter(|inner| !is_group(*inner)));
        }
        if matches!(item, Item::Method(_)) && depth > 0 {
            // They are as much the RPC as its signature is, and so they count as no level.
            level = sheet.add_level(&level, detail);
        }
        if must_fit && !sheet.is_whole() {
            return None;
        }
        for _ in 0..depth {
            level = sheet.add_level(&level, detail.max(Detail::Summary));
        }
        Some(sheet.finish())
    };
    let mut details = vec![Detail::Full, Detail::Summary];
    details.extend(matches!(item, Item::Service(_)).then_some(Detail::Signatures));
    let whole = details.into_iter().find_map(|detail| attempt(detail, true));
    whole
        .or_else(|| attempt(Detail::Bare, false))
        .unwrap_or_default()
}

/// A group is shown where it is written, as a field.
fn is_group(item: Item<'_>) -> bool {
    matches!(item, Item::Message(message) if message.is_group())
}

fn describe_file(file: SchemaFile<'_>, depth: usize, budget: usize) -> String {
    let mut head = format!(
        "// file {}, imported as {:?}\n{};\n",
        file.path(),
        file.name(),
        syntax_statement(file)
    );
    if !file.package().is_empty() {
        head += &format!("package {};\n", file.package());
    }
    for import in file.imports() {
        let kind = match import.kind {
            ImportKind::Plain => "",
            ImportKind::Public => "public ",
            ImportKind::Weak => "weak ",
            ImportKind::Option => "option ",
        };
        head += &format!("import {kind}{:?};", import.name);
        if import.target.is_none() {
            head += &format!(" {NOT_FOUND}");
        }
        head.push('\n');
    }
    head += &Definition::of(Item::File(file), Detail::Bare, false).text;

    let mut symbols: Vec<_> = file.symbols().filter(|item| !is_group(*item)).collect();
    symbols.sort_by_key(|item| item.offset());
    let listed = |show: &dyn Fn(Item<'_>) -> String| {
        let mut text = head.clone();
        for item in &symbols {
            text += &show(*item);
            if text.len() > budget {
                break;
            }
        }
        text
    };
    let place = |item: Item<'_>| {
        format!(
            "// {} {}, line {}",
            item.kind().word(),
            item.full_name(),
            item.line()
        )
    };
    let defined = |detail| {
        listed(&|item| {
            format!(
                "\n{}\n{}",
                place(item),
                Definition::of(item, detail, false).text
            )
        })
    };
    let details = [Detail::Summary, Detail::Bare]
        .into_iter()
        .filter(|_| depth > 0);
    let whole = details.map(defined).find(|text| text.len() <= budget);
    whole.unwrap_or_else(|| listed(&|item| place(item) + "\n"))
}
