//! The rules and settings that a module's `lint` section asks for, and what is wrong with it.

use std::sync::LazyLock;

use serde_json::Value;

use super::table::{self, RULES, Rule};
use crate::buf::{Module, Section, Selection, Version, is_within};
use crate::schema::SchemaFile;

pub(super) struct Settings {
    pub(super) enum_zero_value_suffix: String,
    pub(super) service_suffix: String,
    pub(super) allows_same_request_response: bool,
    pub(super) allows_empty_requests: bool,
    pub(super) allows_empty_responses: bool,
    pub(super) allows_comment_ignores: bool,
}

pub(super) struct Config<'a> {
    /// Those that are on for any file.
    pub(super) rules: Vec<&'static Rule>,
    pub(super) settings: Settings,
    pub(super) errors: Vec<String>,
    pub(super) not_run: Option<String>,
    selection: Selection<'a>,
    /// The directory that the selection's paths are in.
    directory: &'a str,
}

impl<'a> Config<'a> {
    /// Without a module, buf behaves as under an empty v1 file.
    pub(super) fn new(module: Option<&'a Module>) -> Config<'a> {
        static EMPTY: LazyLock<Section> = LazyLock::new(Section::default);
        let (version, section) = module.map_or((Version::V1, &*EMPTY), |it| (it.version, &it.lint));
        let selection = Selection::new(section, "STANDARD", |name| table::expand(name, version));
        let mut reader = SettingsReader {
            section,
            keys: Vec::new(),
            errors: section.errors.clone(),
        };
        let settings = reader.settings(version);
        let has_built_in = !reader.flag("disable_builtin");
        let mut errors = reader.finish();

        let (path, plugins, policies) = module.map_or(("", &[][..], &[][..]), |it| {
            (&it.config, &it.plugins, &it.policies)
        });
        let mut not_run = Vec::new();
        if plugins.is_empty() {
            errors.extend(selection.unknown.iter().map(|name| unknown(name, version)));
        } else {
            let needing = (section.used.iter().map(String::as_str))
                .filter(|name| selection.unknown.contains(name));
            let plugins = plugins.join(", ");
            not_run.push(match needing.collect::<Vec<_>>().join(", ") {
                rules if rules.is_empty() => format!("the rules of plugins ({plugins})"),
                rules => format!("{rules}, which need plugins ({plugins})"),
            });
        }
        if !policies.is_empty() {
            not_run.push(format!("policies ({})", policies.join(", ")));
        }
        Config {
            rules: (RULES.iter())
                .filter(|rule| has_built_in && selection.uses(rule.name))
                .collect(),
            settings,
            errors: (errors.iter())
                .map(|error| format!("buf would refuse {path}: {error}"))
                .collect(),
            not_run: (!not_run.is_empty()).then(|| {
                format!(
                    "not run from {path}: {}; run `buf lint` for those",
                    not_run.join("; ")
                )
            }),
            selection,
            directory: module.map_or("", |it| &it.directory),
        }
    }

    pub(super) fn applies(&self, rule: &str, file: SchemaFile) -> bool {
        let path = file.path();
        if is_within(path, self.directory) {
            return self.selection.applies(rule, path);
        }
        // A v1beta1 module has several roots, and an ignored path is meant in each.
        let name = file.buf_module().and_then(|it| it.import_name(path));
        let name = name.as_deref().unwrap_or(path);
        (self.selection).applies(rule, &format!("{}/{name}", self.directory))
    }
}

fn unknown(name: &str, version: Version) -> String {
    let likeness = |known: &&str| strsim::sorensen_dice(&name.to_uppercase(), known);
    let nearest = table::names(version).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let is_in = |version| table::expand(name, version).is_some();
    let remedy = match nearest.filter(|nearest| likeness(nearest) > 0.6) {
        _ if is_in(Version::V2) || is_in(Version::V1beta1) => " in this `version`".to_owned(),
        Some(nearest) => format!("; did you mean {nearest}?"),
        None => String::new(),
    };
    format!("`{name:.80}` is not a lint rule or category{remedy}")
}

/// It notes each key that is asked for, so that the others can be named as unknown.
struct SettingsReader<'a> {
    section: &'a Section,
    keys: Vec<&'static str>,
    errors: Vec<String>,
}

impl<'a> SettingsReader<'a> {
    fn settings(&mut self, version: Version) -> Settings {
        Settings {
            enum_zero_value_suffix: self.text("enum_zero_value_suffix", "_UNSPECIFIED"),
            service_suffix: self.text("service_suffix", "Service"),
            allows_same_request_response: self.flag("rpc_allow_same_request_response"),
            allows_empty_requests: self.flag("rpc_allow_google_protobuf_empty_requests"),
            allows_empty_responses: self.flag("rpc_allow_google_protobuf_empty_responses"),
            allows_comment_ignores: match version {
                Version::V2 => !self.flag("disallow_comment_ignores"),
                Version::V1 | Version::V1beta1 => self.flag("allow_comment_ignores"),
            },
        }
    }

    fn get(&mut self, key: &'static str) -> &'a Value {
        self.keys.push(key);
        self.section.settings.get(key).unwrap_or(&Value::Null)
    }

    fn flag(&mut self, key: &'static str) -> bool {
        if !matches!(self.get(key), Value::Null | Value::Bool(_)) {
            self.errors.push(format!("`{key}` must be true or false"));
        }
        self.section.is_set(key)
    }

    fn text(&mut self, key: &'static str, default: &str) -> String {
        match self.get(key) {
            Value::String(text) if !text.is_empty() => return text.clone(),
            scalar @ (Value::Number(_) | Value::Bool(_)) => return scalar.to_string(),
            Value::String(_) | Value::Null => {}
            _ => self.errors.push(format!("`{key}` must be a string")),
        }
        default.to_owned()
    }

    fn finish(mut self) -> Vec<String> {
        let keys = self.section.settings.keys();
        for key in keys.filter(|key| !self.keys.contains(&key.as_str())) {
            self.errors.push(format!(
                "`lint` has no key `{key:.80}` in this `version`; it has use, except, ignore, ignore_only, {}",
                self.keys.join(", ")
            ));
        }
        self.errors
    }
}
