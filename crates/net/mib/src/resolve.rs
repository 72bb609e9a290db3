//! Names and numbers, as people type them, to OIDs.

use net_text::{Text, ToText, catalogue};

use crate::mibs::Mibs;
use crate::object::Object;

/// This limit is from RFC 2578, section 3.5.
pub(crate) const MAX_ARCS: usize = 128;
/// The SMI allows no longer name, and comparing or repeating a huge one would only cost time.
const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum ResolveError {
    UnknownName {
        name: String,
        nearest: Option<String>,
    },
    UnknownModule {
        module: String,
        nearest: Option<String>,
    },
    Malformed {
        text: String,
        problem: Text,
    },
}

impl ToText for ResolveError {
    fn to_text(&self) -> Text {
        let remedy = |nearest: &Option<String>| {
            nearest
                .as_ref()
                .map_or_else(catalogue::look_for_mib_name, catalogue::did_you_mean)
        };
        match self {
            Self::UnknownName { name, nearest } => {
                catalogue::unknown_mib_name(name).then(remedy(nearest))
            }
            Self::UnknownModule { module, nearest } => {
                catalogue::unknown_mib_module(module).then(remedy(nearest))
            }
            Self::Malformed { text, problem } => catalogue::not_an_oid(text, problem),
        }
    }
}

impl Mibs {
    /// Reads `ifDescr.1`, `IF-MIB::ifDescr`, `.1.3.6.1`, `system.sysName.0`, and net-snmp's string
    /// indexes: `."text"` with its length, `.'text'` without.
    pub fn resolve(&self, text: &str) -> Result<Vec<u32>, ResolveError> {
        let text = text.trim();
        let malformed = |problem| ResolveError::Malformed {
            text: excerpt(text).to_owned(),
            problem,
        };
        let mut oid = Vec::new();
        let mut rest = text.strip_prefix('.').unwrap_or(text);
        loop {
            let (part, after) =
                split_part(rest).ok_or_else(|| malformed(catalogue::oid_quote_open()))?;
            match part.as_bytes() {
                [] => return Err(malformed(catalogue::oid_part_empty())),
                digits if digits.iter().all(u8::is_ascii_digit) => oid.push(
                    part.parse()
                        .map_err(|_| malformed(catalogue::oid_number_too_large()))?,
                ),
                [quote @ (b'"' | b'\''), string @ .., _] if !oid.is_empty() => {
                    oid.extend((*quote == b'"').then_some(string.len() as u32));
                    oid.extend(string.iter().map(|&byte| u32::from(byte)));
                }
                _ if oid.is_empty() => oid = self.find(part)?.oid(),
                _ => oid.push(
                    self.arc_named(&oid, part)
                        .ok_or_else(|| malformed(catalogue::oid_part_unknown()))?,
                ),
            }
            if oid.len() > MAX_ARCS {
                return Err(malformed(catalogue::oid_too_long()));
            }
            match after.strip_prefix('.') {
                Some(next) => rest = next,
                None if after.is_empty() => break,
                None => return Err(malformed(catalogue::oid_dot_missing())),
            }
        }
        // Nothing else can be put on the wire (X.690, 8.19.4).
        match oid[..] {
            [(3..), ..] => Err(malformed(catalogue::oid_first_number())),
            [0 | 1, (40..), ..] => Err(malformed(catalogue::oid_second_number())),
            _ => Ok(oid),
        }
    }

    /// The object called `name` or `MODULE::name`.
    pub fn find(&self, name: &str) -> Result<Object<'_>, ResolveError> {
        let unknown = |nearest| ResolveError::UnknownName {
            name: excerpt(name).to_owned(),
            nearest,
        };
        let Some((module, bare)) = name.split_once("::") else {
            let found = self.named(name).next();
            return found.ok_or_else(|| unknown(self.nearest_name(name).map(str::to_owned)));
        };
        // Where a user's module moves a built-in name, the bare name still reaches the built-in one.
        if let Some(object) = self.named(bare).filter(|it| it.module() == module).last() {
            return Ok(object);
        }
        if !self.modules().any(|(known, _)| known == module) {
            return Err(ResolveError::UnknownModule {
                module: excerpt(module).to_owned(),
                nearest: nearest(module, self.modules().map(|(name, _)| name)).map(str::to_owned),
            });
        }
        let candidates = (self.nearest_name(bare).into_iter()).flat_map(|name| self.named(name));
        let best = candidates.min_by_key(|object| object.module() != module);
        Err(unknown(
            best.map(|it| format!("{}::{}", it.module(), it.name())),
        ))
    }

    pub(crate) fn nearest_name(&self, given: &str) -> Option<&str> {
        nearest(given, self.objects().map(Object::name))
    }

    fn arc_named(&self, parent: &[u32], name: &str) -> Option<u32> {
        let mut children = self.branch(parent)?.children();
        let child = children.find(|child| child.objects().any(|object| object.name() == name))?;
        Some(child.arc())
    }
}

/// The first part, and what follows it.
fn split_part(text: &str) -> Option<(&str, &str)> {
    let end = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].find(quote)? + 2,
        _ => text.find('.').unwrap_or(text.len()),
    };
    Some(text.split_at(end))
}

fn excerpt(given: &str) -> &str {
    &given[..given.floor_char_boundary(MAX_NAME_BYTES)]
}

/// The name that is fewest edits away, ignoring case. Spelling a name out further, as
/// `ifDescription` does `ifDescr`, counts as two.
fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = excerpt(given).to_ascii_lowercase();
    let most_edits = (given.len() / 4).clamp(1, 3);
    let distance = |name: &str| {
        let edits = (name.len().abs_diff(given.len()) <= most_edits)
            .then(|| strsim::osa_distance(&given, &name.to_ascii_lowercase()))
            .filter(|&edits| edits <= most_edits);
        let is_abbreviation = 2 * name.len() > given.len()
            && (given.get(..name.len())).is_some_and(|start| start.eq_ignore_ascii_case(name));
        edits.into_iter().chain(is_abbreviation.then_some(2)).min()
    };
    let best = names.filter_map(|name| Some((distance(name)?, name))).min();
    best.map(|(_, name)| name)
}
