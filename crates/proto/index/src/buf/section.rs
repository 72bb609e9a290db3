//! A `lint` or a `breaking` section. A fault in one is noted, and does not hide the project.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::is_within;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub(crate) struct Section {
    pub(crate) used: Vec<String>,
    pub(crate) except: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) ignore_only: BTreeMap<String, Vec<String>>,
    /// The other keys, such as `service_suffix`.
    pub(crate) settings: Map<String, Value>,
    /// What buf would refuse. The parts at fault are left out.
    pub(crate) errors: Vec<String>,
}

impl From<Value> for Section {
    fn from(value: Value) -> Section {
        let mut section = Section::default();
        let mut keys = section.mapping("the section", value);
        let mut take = |key| keys.remove(key).unwrap_or_default();
        section.used = section.list("use", take("use"));
        section.except = section.list("except", take("except"));
        section.ignore = section.list("ignore", take("ignore"));
        for (name, paths) in section.mapping("`ignore_only`", take("ignore_only")) {
            let paths = section.list(&format!("ignore_only.{name:.80}"), paths);
            section.ignore_only.insert(name, paths);
        }
        section.used.retain(|name| !name.is_empty());
        section.except.retain(|name| !name.is_empty());
        for (_, value) in keys.iter_mut().filter(|(key, _)| !key.ends_with("_suffix")) {
            if let Some(flag) = value.as_str().and_then(flag) {
                *value = flag.into();
            }
        }
        section.settings = keys;
        section
    }
}

/// buf takes the words of YAML 1.1 for a flag, and only there.
fn flag(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "y" | "yes" | "on" => Some(true),
        "n" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn leads_up(path: &str) -> bool {
    Path::new(path).starts_with("..")
}

impl Section {
    fn mapping(&mut self, subject: &str, value: Value) -> Map<String, Value> {
        match value {
            Value::Object(keys) => return keys,
            Value::Null => {}
            _ => (self.errors).push(format!("{subject} must hold `key: value` lines")),
        }
        Map::new()
    }

    /// A key with nothing after it, as when its last item was commented out, is null.
    fn list(&mut self, key: &str, value: Value) -> Vec<String> {
        let is_scalar = |item: &Value| !item.is_array() && !item.is_object();
        match value {
            Value::Array(items) if items.iter().all(is_scalar) => (items.iter())
                .filter(|item| !item.is_null())
                .map(|item| {
                    item.as_str()
                        .map_or_else(|| item.to_string(), str::to_owned)
                })
                .collect(),
            Value::Null => Vec::new(),
            _ => {
                let error = format!("`{key}` must be a list of strings, each after a `-`");
                self.errors.push(error);
                Vec::new()
            }
        }
    }

    pub(crate) fn is_set(&self, setting: &str) -> bool {
        self.settings.get(setting) == Some(&Value::Bool(true))
    }

    /// Whether it says only what would hold anyway, in which case buf takes it as absent.
    pub(crate) fn is_empty(&self) -> bool {
        [&self.used, &self.except, &self.ignore, &self.errors]
            .iter()
            .all(|list| list.is_empty())
            && self.ignore_only.is_empty()
            && (self.settings.values()).all(|it| it.is_null() || it == false || it == "")
    }

    /// The section for the module in `directory`, with each path passed through `rebase`. A section
    /// that `is_shared` by several modules may name paths of the others, which are dropped.
    pub(crate) fn for_module(
        mut self,
        directory: &str,
        is_shared: bool,
        rebase: impl Fn(&str) -> String,
    ) -> Section {
        for paths in self.ignore_only.values_mut().chain([&mut self.ignore]) {
            paths.retain_mut(|path| {
                let rebased = rebase(path);
                let is_inside =
                    is_within(&rebased, directory) && (!leads_up(&rebased) || leads_up(directory));
                let is_absolute = Path::new(path).has_root();
                if is_absolute || !is_inside && (!is_shared || leads_up(path)) {
                    let error = format!(
                        "the ignored path `{path:.200}` must be relative, and inside its module"
                    );
                    self.errors.push(error);
                }
                *path = rebased;
                is_inside && !is_absolute
            });
        }
        self
    }
}
