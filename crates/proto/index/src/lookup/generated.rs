//! Names as generated code and JSON spell them, such as `UnimplementedMemoServiceServer`.
//!
//! Generators change a name's case, join it to the names around it, and add a prefix or a suffix.
//! So names are compared folded, which is in lower case and without separators.

use crate::Index;
use crate::schema::{Item, ItemKind, SchemaFile};

/// No generated name is longer.
const MOST_BYTES: usize = 300;

/// Parts of a qualified name that stand for nothing in the schema.
const FILLERS: &[&str] = &["builder", "types", "crate", "super", "global"];

/// How the alias or the module of generated code ends, as in `v1pb` or `memo_pb2`.
const MODULE_ENDINGS: &[&str] = &["pb", "pb2", "grpc", "connect", "proto", "protos"];

/// What `protoc`'s plugins and the usual others put after a file's name.
const FILE_ENDINGS: &[&str] = &[
    "_pb2_grpc",
    "_pb2",
    "_grpc.pb",
    "_grpc_pb",
    "_connect",
    "_pb",
    ".connect",
    ".grpc.pb",
    ".pb",
];

/// The folded prefixes and suffixes that Go, TypeScript, Python, Java, Kotlin, C#, C++ and Rust add.
#[rustfmt::skip]
fn affixes(kind: ItemKind) -> [&'static [&'static str]; 2] {
    match kind {
        ItemKind::Service => [
            &["", "unimplemented", "unsafe", "new", "register", "mock", "newmock", "add", "i"],
            &[
                "", "client", "server", "handler", "servicer", "servicertoserver", "stub",
                "blockingstub", "blockingv2stub", "futurestub", "coroutinestub", "implbase",
                "coroutineimplbase", "base", "grpc", "grpckt", "name", "servicedesc", "service",
                "definition", "clientimpl", "asyncclient", "promiseclient", "clientsync",
                "handlerclient", "handlerserver", "handlerfromendpoint", "asgiapplication",
                "wsgiapplication",
            ],
        ],
        ItemKind::Method => [
            &["", "get"],
            &["", "async", "method", "fullmethodname", "procedure", "handler", "client", "server", "stream"],
        ],
        ItemKind::Message => [
            &["", "i"],
            &["", "schema", "json", "builder", "orbuilder", "kt", "asobject"],
        ],
        ItemKind::Enum => [&[""], &["", "schema", "json", "name", "value", "fromjson", "tojson"]],
        ItemKind::Field | ItemKind::Extension => [
            &[
                "", "get", "set", "has", "clear", "add", "addall", "put", "putall", "contains",
                "remove", "merge", "mutable", "setallocated", "release", "e", "k",
            ],
            &[
                "", "list", "map", "count", "size", "value", "bytes", "builder", "orbuilder",
                "ordefault", "orthrow", "ornull", "fieldnumber",
            ],
        ],
        ItemKind::EnumValue | ItemKind::File => [&[""], &["", "value"]],
    }
}

/// As [`affixes`], for a oneof: Go's `isMemo_Body`, or `BodyCase` and `BodyOneofCase` elsewhere.
const ONEOF_AFFIXES: [&[&str]; 2] = [
    &["", "is", "get", "has", "clear"],
    &["", "case", "oneofcase"],
];

/// A name in lower case and without separators.
pub fn fold(name: &str) -> String {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// What is left of `folded` once `name` is taken from its end.
fn strip_name<'f>(folded: &'f str, name: &str) -> Option<&'f str> {
    let mut letters = name.chars().rev().filter(|it| it.is_alphanumeric());
    letters.try_fold(folded, |rest, it| {
        rest.strip_suffix(it.to_ascii_lowercase())
    })
}

/// Whether `folded` is some of the last parts of `scope`, or none of them.
fn is_end_of(scope: &str, folded: &str) -> bool {
    let mut parts = scope.rsplit('.');
    let mut rest = Some(folded);
    while let Some(left) = rest.filter(|left| !left.is_empty()) {
        rest = parts.next().and_then(|part| strip_name(left, part));
    }
    rest.is_some()
}

/// One identifier, with each way to take a prefix and a suffix from it.
struct Spelling {
    folded: String,
    /// The kind that the affixes belong to, what is left without them, and their length.
    stems: Vec<(ItemKind, String, usize)>,
    /// What is left without the affixes of a oneof, and their length.
    oneof_stems: Vec<(String, usize)>,
}

fn without_affixes(folded: &str, [prefixes, suffixes]: [&[&str]; 2]) -> Vec<(String, usize)> {
    let rests = prefixes.iter().filter_map(|it| folded.strip_prefix(it));
    let bare = rests.flat_map(|rest| suffixes.iter().filter_map(|it| rest.strip_suffix(it)));
    bare.map(|stem| (stem.to_owned(), folded.len() - stem.len()))
        .collect()
}

impl Spelling {
    fn new(identifier: &str) -> Spelling {
        use ItemKind::{Enum, EnumValue, Extension, Field, Message, Method, Service};
        let folded = fold(identifier);
        let mut stems = Vec::new();
        for kind in [Service, Method, Message, Enum, Field, Extension, EnumValue] {
            let bare = without_affixes(&folded, affixes(kind)).into_iter();
            stems.extend(bare.map(|(stem, length)| (kind, stem, length)));
        }
        stems.sort_by_key(|(.., affix_length)| *affix_length);
        Spelling {
            oneof_stems: without_affixes(&folded, ONEOF_AFFIXES),
            folded,
            stems,
        }
    }

    /// How many letters of affixes it takes to spell `item`, if it can be spelled so.
    fn distance(&self, item: Item) -> Option<usize> {
        let mut stems = self.stems.iter().filter(|(kind, ..)| *kind == item.kind());
        let own = stems.find(|(_, stem, _)| spells(stem, item));
        own.map(|(.., affix_length)| *affix_length)
            .or_else(|| self.oneof_distance(item))
    }

    /// A oneof stands for its message, and ranks after any symbol that is spelled the same.
    fn oneof_distance(&self, item: Item) -> Option<usize> {
        let Item::Message(message) = item else {
            return None;
        };
        let names = message.syntax().oneofs.iter();
        let mut names = names.map(|oneof| item.file().syntax().text(oneof.name));
        names.find_map(|name| {
            self.oneof_stems.iter().find_map(|(stem, affix_length)| {
                let scope = strip_name(stem, name)?;
                // The bare name is more likely a word to search for.
                let is_bare = scope.is_empty() && *affix_length == 0;
                (!is_bare && is_end_of(&item.full_name(), scope)).then_some(affix_length + 1)
            })
        })
    }
}

fn spells(stem: &str, item: Item) -> bool {
    let scope = strip_name(stem, &item.name());
    scope.is_some_and(|scope| is_end_of(item.scope(), scope))
        || match item {
            Item::Field(field) => {
                !field.syntax.options.is_empty() && fold(&field.json_name()) == stem
            }
            // Go puts a nested enum's values under the message. Others drop the enum's name.
            Item::Value(value) => {
                scope.is_some_and(|scope| is_end_of(item.protoc_scope(), scope))
                    || (fold(value.name()).strip_suffix(stem))
                        .is_some_and(|prefix| fold(&Item::Enum(value.parent).name()) == prefix)
            }
            _ => false,
        }
}

/// Whether `qualifier` may stand before `item`'s name. A wrong one must not be passed over, or
/// `User.createTime` would find the field of another message.
fn qualifies(qualifier: &Spelling, item: Item) -> bool {
    let (file, folded) = (item.file(), qualifier.folded.as_str());
    let full_name = item.full_name();
    let encloses = |outer: &Item| {
        let rest = full_name.strip_prefix(&*outer.full_name());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    FILLERS.contains(&folded)
        || MODULE_ENDINGS.iter().any(|ending| folded.ends_with(ending))
        || crate::scope::enclosing_scopes(file.package()).any(|scope| is_end_of(scope, folded))
        || (file.symbols().filter(encloses)).any(|outer| qualifier.distance(outer).is_some())
        || is_namespace_of(file, folded)
}

/// Whether `folded` is a part of an option such as `java_package`, or Java's class for the file.
fn is_namespace_of(file: SchemaFile, folded: &str) -> bool {
    let options = Item::File(file).typed_options();
    let texts = options.iter().filter_map(|entry| entry.value.as_str());
    let mut parts =
        (texts.chain([file.name()])).flat_map(|it| it.split(['.', '/', ';', ':', '\\']));
    let class = folded.trim_end_matches("outerclass");
    parts.any(|part| fold(part) == class)
}

impl Index {
    /// The items that `given` may be generated from, with the fewest affixes.
    pub(crate) fn generated_from(&self, given: &str) -> Vec<Item<'_>> {
        if given.len() > MOST_BYTES || given.contains(char::is_whitespace) {
            return Vec::new();
        }
        if let Some(file) = self.source_of(given) {
            return vec![Item::File(file)];
        }
        let given = given.replace("r#", "");
        let parts = given.split(['.', ':', '$', '\\', '#']).map(Spelling::new);
        let mut qualifiers: Vec<_> = parts.filter(|it| !it.folded.is_empty()).collect();
        if qualifiers.len() > 1 {
            qualifiers.pop_if(|last| last.folded == "builder");
        }
        let Some(last) = qualifiers.pop() else {
            return Vec::new();
        };
        let mut found = self.in_every_file(|file| {
            file.items().filter_map(|item| {
                let distance = last.distance(item)?;
                (qualifiers.iter().all(|it| qualifies(it, item)))
                    .then(|| ((!item.file().is_listed(), distance), item))
            })
        });
        if found.is_empty() {
            return self.described_by(&last.folded).map(Item::File).collect();
        }
        let best = found.iter().map(|(rank, _)| *rank).min();
        found.retain(|(rank, _)| Some(*rank) == best);
        found.into_iter().map(|(_, item)| item).collect()
    }

    /// The files that a descriptor may be of, such as Go's `File_api_memo_proto` or TypeScript's
    /// `file_api_memo`.
    fn described_by(&self, folded: &str) -> impl Iterator<Item = SchemaFile<'_>> {
        let stem = folded
            .strip_prefix("file")
            .map(|it| it.strip_suffix("proto").unwrap_or(it));
        let files = stem.filter(|it| !it.is_empty()).into_iter();
        files.flat_map(move |stem| {
            self.all_files().filter(move |file| {
                let mut paths = [file.name(), file.path()].into_iter();
                paths.any(|it| is_end_of(&it.trim_end_matches(".proto").replace('/', "."), stem))
            })
        })
    }

    /// The file that one such as `memo_service.pb.go` or `memo_pb2` is generated from.
    fn source_of(&self, given: &str) -> Option<SchemaFile<'_>> {
        let stem = FILE_ENDINGS.iter().find_map(|ending| {
            let (stem, rest) = given.rsplit_once(ending)?;
            let is_extension = |it: &str| it.len() <= 5 && it == it.to_lowercase();
            (rest.is_empty() || rest.strip_prefix('.').is_some_and(is_extension)).then_some(stem)
        })?;
        // Generated code lies in a directory of its own, so only the path's end is the schema's.
        let path = format!("{}.proto", stem.replace('.', "/"));
        let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
        let mut ends = [0].into_iter().chain(starts).map(|start| &path[start..]);
        ends.find_map(|end| self.file_named(end))?.ok()
    }
}
