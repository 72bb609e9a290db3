//! Extension declarations, by which a range says who may use each of its numbers.

use foldhash::{HashMap, HashSet};
use proto_syntax::{Edition, ExtensionRanges, File, Scalar, Value};

use super::checker::Checker;
use super::field::Held;
use super::message::max_number;
use super::places::name_offset;
use super::ranges::Range;
use crate::schema::options::settings::{Settings, entry, integer, string, word};
use crate::schema::{Field, Item, Message};

struct Declaration {
    number: i64,
    full_name: Option<String>,
    type_name: Option<String>,
    is_reserved: bool,
    is_repeated: bool,
    offset: u32,
}

fn declarations(file: &File, statement: &ExtensionRanges) -> Vec<Declaration> {
    let settings = Settings {
        file,
        all: &statement.options,
    }
    .each("declaration");
    let is_true = |value: &Value| {
        matches!(word(file, value), Some("true" | "True" | "t")) || integer(value) == Some(1)
    };
    settings
        .map(|setting| {
            let get = |name| entry(file, &setting.value, name);
            Declaration {
                number: get("number").and_then(integer).unwrap_or(0) as i64,
                full_name: get("full_name").and_then(|value| string(file, value)),
                type_name: get("type").and_then(|value| string(file, value)),
                is_reserved: get("reserved").is_some_and(is_true),
                is_repeated: get("repeated").is_some_and(is_true),
                offset: name_offset(setting),
            }
        })
        .collect()
}

fn verification<'a>(file: &'a File, statement: &'a ExtensionRanges) -> Option<&'a str> {
    Settings {
        file,
        all: &statement.options,
    }
    .word("verification")
}

/// The declarations of one message.
#[derive(Default)]
pub(super) struct Declared {
    by_number: HashMap<i64, Declaration>,
    /// The offsets of the ranges in which every extension needs one.
    verified: HashSet<u32>,
}

impl Declared {
    pub(super) fn of(message: Message) -> Declared {
        let (file, mut declared) = (message.file.syntax(), Declared::default());
        for statement in &message.syntax().extension_ranges {
            let declarations = declarations(file, statement);
            if !declarations.is_empty() || verification(file, statement) == Some("DECLARATION") {
                declared
                    .verified
                    .extend(statement.ranges.iter().map(|range| range.offset));
            }
            declared
                .by_number
                .extend(declarations.into_iter().map(|it| (it.number, it)));
        }
        declared
    }

    /// What the message has against an extension in `range`, as the rest of a sentence about it.
    pub(super) fn problem(&self, range: Range, field: Field, held: Held) -> Option<String> {
        let number = field.number();
        let full_name = format!(".{}", Item::Field(field).full_name());
        let type_name = match held {
            Held::Scalar(scalar) => scalar.keyword().to_owned(),
            Held::Message(message) => format!(".{}", message.full_name()),
            Held::Enum(enumeration) => format!(".{}", enumeration.full_name()),
            Held::Unknown => return None,
        };
        let Some(declared) = self.by_number.get(&number.into()) else {
            let repeated = if field.is_repeated() {
                ", repeated: true"
            } else {
                ""
            };
            return self.verified.contains(&range.offset).then(|| {
                format!("does not declare this extension; add `declaration = {{ number: {number}, full_name: \"{full_name}\", type: \"{type_name}\"{repeated} }}` to its range")
            });
        };
        let demand = match (&declared.full_name, &declared.type_name) {
            _ if declared.is_reserved => {
                return Some(format!(
                    "has reserved the extension number {number}; choose another"
                ));
            }
            (Some(name), _) if *name != full_name => {
                format!("the name `{name}`, not `{full_name}`")
            }
            (_, Some(name)) if *name != type_name => {
                format!("the type `{name}`, not `{type_name}`")
            }
            _ if declared.is_repeated == field.is_repeated() => return None,
            _ => format!("`repeated: {}`", declared.is_repeated),
        };
        Some(format!(
            "declares extension {number} with {demand}; make the two agree"
        ))
    }
}

fn is_qualified(name: &str) -> bool {
    let is_word = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    name.strip_prefix('.')
        .is_some_and(|name| name.split('.').all(is_word))
}

impl Checker<'_, '_> {
    pub(super) fn check_declarations(&mut self, message: Message) {
        let mut names = HashSet::default();
        for statement in &message.syntax().extension_ranges {
            let (declarations, range) = (
                declarations(self.syntax, statement),
                Range::new(statement.ranges[0], max_number(message)),
            );
            if declarations.is_empty() {
                continue;
            }
            if let Some(second) = statement.ranges.get(1) {
                self.error(
                    "EXTENSION_DECLARATION_INVALID",
                    second.offset,
                    "a range with declarations needs an `extensions` statement of its own",
                );
                continue;
            }
            if verification(self.syntax, statement) == Some("UNVERIFIED") {
                self.error(
                    "EXTENSION_DECLARATION_INVALID",
                    range.offset,
                    "a range with declarations cannot be `UNVERIFIED`; remove `verification`",
                );
            }
            let mut numbers = HashSet::default();
            for declaration in declarations {
                let (number, line) = (declaration.number, self.line(declaration.offset));
                if !(range.first..=range.last).contains(&number) {
                    self.error(
                        "EXTENSION_DECLARATION_INVALID",
                        range.offset,
                        format_args!(
                            "the number {number} declared on line {line} is not within {range}"
                        ),
                    );
                } else if !numbers.insert(number) {
                    self.error(
                        "EXTENSION_DECLARATION_INVALID",
                        range.offset,
                        format_args!(
                            "the number {number} is declared again on line {line}; remove one"
                        ),
                    );
                }
                if let Some(problem) = naming_problem(&declaration, &mut names) {
                    self.error("EXTENSION_DECLARATION_INVALID", declaration.offset, problem);
                }
            }
        }
    }
}

fn naming_problem(declaration: &Declaration, names: &mut HashSet<String>) -> Option<String> {
    let is_builtin =
        |name: &str| name == "enum" || Scalar::from_keyword(name, Edition::Proto2).is_some();
    let unqualified =
        match (&declaration.full_name, &declaration.type_name) {
            (None, None) if declaration.is_reserved => return None,
            (None, _) | (_, None) => return Some(
                "a declaration needs both `full_name` and `type`, or else only `reserved: true`"
                    .to_owned(),
            ),
            (Some(name), _) if !names.insert(name.clone()) => {
                return Some(format!("`{name}` is declared twice; remove one"));
            }
            (Some(name), _) if !is_qualified(name) => name,
            (_, Some(name)) if !is_builtin(name) && !is_qualified(name) => name,
            _ => return None,
        };
    Some(format!(
        "\"{unqualified}\" must be a full name with a leading dot, such as \".pkg.name\""
    ))
}
