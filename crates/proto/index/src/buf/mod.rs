//! What `buf.yaml` says about a module's checks. Its layout is read in `layout::buf`.
//!
//! <https://buf.build/docs/configuration/v2/buf-yaml/>

mod section;
mod selection;
pub(crate) mod stability;

use std::borrow::Cow;
use std::path::Path;

use path_clean::PathClean;
use serde::{Deserialize, Deserializer};

pub(crate) use self::section::Section;
pub(crate) use self::selection::Selection;
use crate::layout::relative;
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
    /// The `buf.yaml` that describes it.
    pub(crate) config: String,
    pub(crate) version: Version,
    /// The directory of the buf file that lists it. The modules of one are built together.
    pub(crate) workspace: String,
    /// The import root of the module's files.
    pub(crate) directory: String,
    /// The project root from that directory, if it lies below it. Otherwise this is empty.
    pub(crate) project_root: String,
    pub(crate) includes: Vec<String>,
    pub(crate) excludes: Vec<String>,
    pub(crate) lint: Section,
    pub(crate) breaking: Section,
    /// The names of the plugins and policies that add rules. None of them is run.
    pub(crate) plugins: Vec<String>,
    pub(crate) policies: Vec<String>,
}

/// A key with nothing after it, as when its last item was commented out, is null.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

impl Module {
    pub(crate) fn holds(&self, path: &str) -> bool {
        is_within(path, &self.directory)
            && (self.includes.is_empty() || self.includes.iter().any(|it| is_within(path, it)))
            && !self.excludes.iter().any(|it| is_within(path, it))
    }

    /// What importers call the file at `path`, if the module holds it.
    pub(crate) fn import_name<'p>(&self, path: &'p str) -> Option<Cow<'p, str>> {
        self.holds(path).then(|| match self.project_root.as_str() {
            "" => path[self.directory.len()..].trim_start_matches('/').into(),
            root => relative(&Path::new(root).join(path).clean(), Path::new("")).into(),
        })
    }

    /// Where the module would have the file that importers call `name`.
    pub(crate) fn path_of(&self, name: &str) -> String {
        match (self.directory.as_str(), self.project_root.as_str()) {
            ("", _) => name.to_owned(),
            (directory, "") => format!("{directory}/{name}"),
            (_, root) => relative(Path::new(name), Path::new(root)),
        }
    }

    /// Whether `path` is one of its files or directories, or a directory above them.
    pub(crate) fn reaches(&self, path: &str) -> bool {
        let mut tops = self.includes.iter().chain([&self.directory]);
        self.holds(path) || tops.any(|top| is_within(top, path))
    }
}

/// The innermost of `modules` that holds the file at `path`.
pub(crate) fn module_of<'m>(modules: &'m [Module], path: &str) -> Option<&'m Module> {
    let holders = modules.iter().filter(|module| module.holds(path));
    holders.max_by_key(|module| (module.project_root.is_empty(), module.directory.len()))
}

/// Whether `path` is `outer` or lies below it.
pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    if outer == ".." || outer.ends_with("/..") {
        let height = |path: &str| path.split('/').take_while(|part| *part == "..").count();
        return height(path) <= height(outer);
    }
    outer.is_empty()
        || (path.strip_prefix(outer)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl<'a> SchemaFile<'a> {
    /// The innermost buf module that the file is part of.
    pub(crate) fn buf_module(self) -> Option<&'a Module> {
        module_of(&self.index.linked.buf_modules, self.path()).filter(|_| self.is_listed())
    }
}
