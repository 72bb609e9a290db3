//! Whether a declaration carries an option. It goes by what is written, so it also knows the
//! options of a dependency that is absent.

use std::borrow::Cow;

use proto_syntax::{File, NamePart, OptionSetting, Value};

use crate::resolver::Resolver;
use crate::schema::{Item, SchemaFile, literal};
use crate::scope::Wanted;

/// Some parts, in a row, of the path that leads to a value: `deprecated`, `buf.validate`,
/// `string.min_len`, `field_behavior=REQUIRED`. An enum value ends its path, so `REQUIRED` works too.
pub(crate) struct OptionFilter {
    parts: Vec<String>,
    value: Option<String>,
}

impl OptionFilter {
    pub(crate) fn new(given: &str) -> OptionFilter {
        let (name, value) = given
            .split_once('=')
            .map_or((given, None), |(name, value)| (name, Some(value)));
        let parts = name
            .split(['.', '(', ')', '[', ']', ' '])
            .filter(|part| !part.is_empty());
        OptionFilter {
            parts: parts.map(str::to_owned).collect(),
            value: value.map(|value| value.trim().trim_matches(['"', '\'']).to_owned()),
        }
    }

    pub(crate) fn matches(&self, item: Item) -> bool {
        self.in_file(item.file())(item)
    }

    /// The test for the items of one file.
    pub(crate) fn in_file<'a>(&self, file: SchemaFile<'a>) -> impl FnMut(Item<'a>) -> bool {
        let mut resolver = Resolver::new(file);
        let mut path = Vec::new();
        // A label says the same as the options of that name.
        let is_required = self.value.is_none()
            && matches!(&self.parts[..], [word] if word.eq_ignore_ascii_case("required"));
        move |item| {
            if is_required && matches!(item, Item::Field(field) if field.is_required()) {
                return true;
            }
            let mut is_match = |scope, setting: &'a OptionSetting| {
                path.clear();
                for part in setting.name.iter() {
                    let declared = match part {
                        // One part is the same in a full name as in a short one.
                        NamePart::Extension(name) if self.parts.len() > 1 => {
                            resolver.resolve(scope, *name, Wanted::Option)
                        }
                        _ => None,
                    };
                    match declared {
                        Some(Item::Field(field)) => {
                            path.extend(field.scope().split('.').chain([field.written_name()]))
                        }
                        _ => path.extend(written(file.syntax(), *part)),
                    }
                }
                self.is_under(file.syntax(), &mut path, &setting.value)
            };
            (item.sites()).any(|site| site.settings.iter().any(|it| is_match(site.scope, it)))
        }
    }

    fn is_under<'a>(&self, file: &'a File, path: &mut Vec<&'a str>, value: &Value) -> bool {
        let word = match value {
            Value::List(items) => return items.iter().any(|item| self.is_under(file, path, item)),
            Value::Message(entries) if !entries.is_empty() => {
                let length = path.len();
                return entries.iter().any(|(part, value)| {
                    path.truncate(length);
                    path.extend(written(file, *part));
                    self.is_under(file, path, value)
                });
            }
            Value::Word { word, .. } => Some(file.text(*word)),
            _ => None,
        };
        let length = path.len();
        path.extend(word);
        let is_same = |window: &[&str]| {
            window
                .iter()
                .zip(&self.parts)
                .all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let is_named = !self.parts.is_empty() && path.windows(self.parts.len()).any(is_same);
        path.truncate(length);
        let text = || -> Cow<str> {
            match (word, value) {
                (Some(word), _) => word.into(),
                (_, Value::String(string)) => file.string(*string).into(),
                _ => literal::constant(file, value, None)
                    .to_json()
                    .to_string()
                    .into(),
            }
        };
        is_named
            && self.value.as_ref().map_or(word != Some("false"), |wanted| {
                text().eq_ignore_ascii_case(wanted)
            })
    }
}

fn written(file: &File, part: NamePart) -> impl Iterator<Item = &str> {
    file.text(part.span()).split('.').map(str::trim)
}
