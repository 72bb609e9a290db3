//! What the generators of all languages make their names from.

use proto_index::{Item, Message, SchemaFile};

/// A file's option that holds a string, such as `go_package`.
pub(crate) fn option(file: SchemaFile, name: &str) -> Option<String> {
    let mut options = Item::File(file).options().into_iter();
    let option = options.find(|it| it.name == name)?;
    option.value.as_str().map(str::to_owned)
}

/// The names from the outermost declaration down to the item's own.
pub(crate) fn nesting(item: Item) -> Vec<String> {
    let full_name = item.full_name();
    let parts = full_name[item.file().package().len()..].split('.');
    parts
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A file's name without its folders and `.proto`.
pub(crate) fn stem(file: SchemaFile<'_>) -> &str {
    let name = file.name().rsplit('/').next().unwrap_or_default();
    name.trim_end_matches(".proto")
}

/// The parts of a module's name or of a path, whatever stands between them.
pub(crate) fn parts(module: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    module.split(['.', '/', ':']).filter(|it| !it.is_empty())
}

/// Whether it is a part such as `v1` or `v2beta`.
pub(crate) fn is_version(part: &str) -> bool {
    part.strip_prefix('v')
        .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
}

/// The names of a message's oneofs, once for each of their fields.
pub(crate) fn oneofs(message: Message<'_>) -> impl Iterator<Item = &str> {
    message.fields().filter_map(|it| it.oneof())
}

/// A name as protoc spells it for Java and C#: with a capital at its start, and after a `_` or a
/// digit.
pub(crate) fn capitalized(name: &str) -> String {
    let words = name.split_inclusive(|it: char| it.is_ascii_digit());
    words.map(|it| proto_index::camel_case(it, true)).collect()
}

pub(crate) fn uncapitalized(name: &str) -> String {
    let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
    first.to_lowercase() + rest
}

/// A value's name without that of its enum, such as `RED` for `COLOR_RED`.
pub(crate) fn without_enum_name(value: Item) -> String {
    let name = value.name();
    let outer = value.parent().map(|it| it.name().replace('_', ""));
    let is_outer = |it: &str| {
        outer
            .as_ref()
            .is_some_and(|outer| outer.eq_ignore_ascii_case(it))
    };
    let mut cuts = name.match_indices('_').map(|(at, _)| at);
    let cut = cuts.find(|at| is_outer(&name[..*at].replace('_', "")));
    name[cut.map_or(0, |at| at + 1)..].to_owned()
}
