//! The layout that `.protobuf-mcp.yml` states.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use path_clean::PathClean;
use serde_json::Value;

use super::patterns::{Pattern, add_matches};
use super::{CONFIG_FILE, ImportRoot, Survey, buf, parse_yaml};
use crate::Error;

const KEYS: [&str; 3] = ["proto_files", "import_paths", "encoding"];

/// The value of `import_paths` that leaves them to be inferred.
pub(super) const INFERRED: &str = "auto";

/// Returns false if the project has no config.
pub(super) fn apply(survey: &mut Survey) -> Result<bool, Error> {
    let path = survey.root.join(CONFIG_FILE);
    let Some(text) = survey.text(&path)? else {
        if survey.disk.resolve(&path.with_extension("yaml")).is_ok() {
            survey
                .layout
                .warnings
                .config("there is none, and a file that ends in .yaml is not read".to_owned());
        }
        return Ok(false);
    };
    let invalid = |problem| Error::Invalid {
        path: path.clone(),
        problem,
    };

    let settings: BTreeMap<String, Value> = parse_yaml(&path, &quote_globs(&text))?;
    for key in settings.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        let is_near = |known: &&str| strsim::sorensen_dice(&key.to_lowercase(), known) > 0.5;
        let remedy = match KEYS.into_iter().find(is_near) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys are {}", KEYS.join(", ")),
        };
        survey
            .layout
            .warnings
            .config(format!("the unknown key `{key:.60}` is ignored; {remedy}"));
    }
    let [proto_files, import_paths, encoding] =
        KEYS.map(|key| strings(key, settings.get(key)).map_err(invalid));

    if let Some(label) = encoding?.first() {
        survey.layout.encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            invalid(format!("the encoding `{label:.60}` is unknown; use a name such as UTF-8, Shift_JIS or EUC-JP"))
        })?;
    }
    let (proto_files, import_paths) = (proto_files?, import_paths?);
    let root = survey.root;
    let parse = |text: &str| {
        Pattern::parse(text, root)
            .map_err(|error| invalid(format!("the pattern `{text:.200}`: {}", error.kind())))
    };
    let exclude: Vec<_> = proto_files
        .iter()
        .filter_map(|text| text.strip_prefix('!'))
        .map(parse)
        .collect::<Result<_, _>>()?;
    let names_files = exclude.len() < proto_files.len();
    if !names_files {
        survey.without_config()?;
        survey
            .layout
            .files
            .retain(|found| !exclude.iter().any(|pattern| pattern.covers(&found.path)));
    }
    for text in proto_files.iter().filter(|text| !text.starts_with('!')) {
        if add_matches(survey, &parse(text)?, &exclude)? == 0 {
            survey.layout.warnings.config(format!(
                "`{text:.200}` in proto_files matches no .proto file"
            ));
        }
    }

    if settings
        .get("import_paths")
        .is_some_and(|value| value == INFERRED)
    {
        survey.layout.infers_roots = true;
    } else if names_files || !import_paths.is_empty() {
        // Those that came with the files stay, after the stated ones.
        let found = std::mem::take(&mut survey.layout.roots);
        add_roots(survey, &import_paths);
        survey.layout.stated_roots = survey.layout.roots.len();
        survey.layout.dependencies.has_default_root = import_paths.is_empty();
        survey.layout.roots.extend(found);
    }
    let stated = &survey.layout.roots[..survey.layout.stated_roots];
    let stated: Vec<_> = stated.iter().map(|it| it.directory.clone()).collect();
    buf::adopt_enclosing(survey);
    let nested = survey.schema_directories().into_iter();
    let nested = nested.filter_map(|(path, listing)| listing.has_any(&buf::FILES).then_some(path));
    for directory in [root.to_owned()].into_iter().chain(nested).chain(stated) {
        buf::add_nested(survey, &directory);
    }
    Ok(true)
}

/// One string stands for a list of one.
fn strings<'a>(key: &str, value: Option<&'a Value>) -> Result<Vec<&'a str>, String> {
    let items = match value {
        Some(Value::Array(items)) => items.as_slice(),
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    items
        .iter()
        .filter(|item| !item.is_null())
        .map(|item| {
            item.as_str().ok_or_else(|| {
                format!(
                    "`{key}` takes text, not {:.60}; put it in quotes",
                    item.to_string()
                )
            })
        })
        .collect()
}

fn add_roots(survey: &mut Survey, import_paths: &[&str]) {
    for text in if import_paths.is_empty() {
        &["."]
    } else {
        import_paths
    } {
        let text = text.replace('\\', "/");
        // As in protoc's `-I prefix=directory`.
        let (prefix, directory) = text.split_once('=').unwrap_or(("", &text));
        let prefix = if prefix.is_empty() {
            String::new()
        } else {
            format!("{}/", prefix.trim_end_matches('/'))
        };
        let directory = survey.root.join(directory).clean();
        match survey.disk.resolve_directory(&directory) {
            Ok(_) => survey.layout.roots.push(ImportRoot { prefix, directory }),
            Err(cause) => survey
                .layout
                .warnings
                .config(format!("the import path `{text:.200}` is ignored: {cause}")),
        }
    }
}

/// Quotes values such as `**/*.proto` and `!gen/**`, which YAML would take for an alias and a tag.
/// Configs in use have them unquoted.
fn quote_globs(text: &str) -> String {
    let quote = |line: &str| {
        let indent = line.len() - line.trim_start().len();
        let lead = ["-", "proto_files:"]
            .into_iter()
            .find(|lead| line[indent..].starts_with(lead))?;
        let (lead, value) = line.split_at(indent + lead.len());
        let value = value.strip_prefix([' ', '\t'])?;
        let value = value.split(" #").next()?.split("\t#").next()?.trim();
        let is_glob = value.starts_with('!')
            || value.contains('*') && !value.starts_with(['"', '\'', '[', '#']);
        is_glob.then(|| format!("{lead} '{}'\n", value.replace('\'', "''")))
    };
    text.lines()
        .map(|line| quote(line).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}
