//! What `buf.yaml` says about a module's checks. Its layout is read in `layout::buf`.
//!
//! <https://buf.build/docs/configuration/v2/buf-yaml/>

mod selection;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub(crate) use self::selection::Selection;
use crate::schema::SchemaFile;

/// Each has its own rules, categories and defaults. A file that states none is of the oldest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Version {
    #[default]
    V1beta1,
    V1,
    V2,
}

/// Every path is from the project root, with `/`, and the root itself is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Module {
    pub(crate) version: Version,
    /// The import root of the module's files.
    pub(crate) directory: String,
    pub(crate) includes: Vec<String>,
    pub(crate) excludes: Vec<String>,
    pub(crate) lint: Section,
    pub(crate) breaking: Section,
}

/// A `lint` or a `breaking` section.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Section {
    #[serde(rename = "use", deserialize_with = "or_default")]
    pub(crate) used: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub(crate) except: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub(crate) ignore: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub(crate) ignore_only: BTreeMap<String, Option<Vec<String>>>,
    /// The other keys, such as `service_suffix`.
    #[serde(flatten)]
    pub(crate) settings: Map<String, Value>,
}

/// A key with nothing after it, as when its last item was commented out, is null.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

impl Section {
    pub(crate) fn is_set(&self, setting: &str) -> bool {
        self.settings.get(setting) == Some(&Value::Bool(true))
    }

    /// The section with each of its paths passed through `rebase`.
    pub(crate) fn rebased(mut self, rebase: impl Fn(&str) -> String) -> Section {
        let by_rule = self.ignore_only.values_mut().flatten().flatten();
        for path in self.ignore.iter_mut().chain(by_rule) {
            *path = rebase(path);
        }
        self
    }
}

impl Module {
    pub(crate) fn holds(&self, path: &str) -> bool {
        is_within(path, &self.directory)
            && (self.includes.is_empty() || self.includes.iter().any(|it| is_within(path, it)))
            && !self.excludes.iter().any(|it| is_within(path, it))
    }
}

/// Whether `path` is `outer` or lies below it.
pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || (path.strip_prefix(outer)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl<'a> SchemaFile<'a> {
    /// The innermost buf module that the file is part of.
    pub(crate) fn buf_module(self) -> Option<&'a Module> {
        let modules = self.index.linked.buf_modules.iter();
        modules
            .filter(|module| self.is_listed() && module.holds(self.path()))
            .max_by_key(|module| module.directory.len())
    }
}
