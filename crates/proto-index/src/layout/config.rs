//! The layout that `.protobuf-mcp.yml` states.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use path_clean::PathClean;
use serde_json::Value;

use super::patterns::{Pattern, add_matches};
use super::{CONFIG_FILE, ImportRoot, Survey, buf, detect, parse_yaml};
use crate::Error;

const KEYS: [&str; 3] = ["proto_files", "import_paths", "encoding"];

/// Returns false if the project has no config.
pub(super) fn apply(survey: &mut Survey) -> Result<bool, Error> {
    let path = survey.root.join(CONFIG_FILE);
    let Some(text) = survey.text(&path)? else {
        return Ok(false);
    };
    let invalid = |problem| Error::Invalid {
        path: path.clone(),
        problem,
    };

    let settings: BTreeMap<String, Value> = parse_yaml(&path, &quote_globs(&text))?;
    for key in settings.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        let likeness = |known| strsim::sorensen_dice(&key.to_lowercase(), known);
        let nearest = KEYS
            .into_iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .unwrap_or_default();
        survey.layout.warnings.config(format!(
            "the unknown key `{key:.60}` is ignored; did you mean `{nearest}`?"
        ));
    }
    let [proto_files, import_paths, encoding] =
        KEYS.map(|key| strings(key, settings.get(key)).map_err(invalid));

    if let Some(label) = encoding?.first() {
        survey.layout.encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            invalid(format!("the encoding `{label:.60}` is unknown; use a name such as UTF-8, Shift_JIS or EUC-JP"))
        })?;
    }
    add_roots(survey, &import_paths?);
    add_files(survey, &proto_files?, invalid)?;
    buf::add_dependencies(survey, survey.root);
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

fn add_files(
    survey: &mut Survey,
    texts: &[&str],
    invalid: impl Fn(String) -> Error,
) -> Result<(), Error> {
    let root = survey.root;
    let parse = |text| {
        Pattern::parse(text, root)
            .map_err(|error| invalid(format!("the pattern `{text:.200}`: {}", error.kind())))
    };
    let exclude: Vec<_> = texts
        .iter()
        .filter_map(|text| text.strip_prefix('!'))
        .map(parse)
        .collect::<Result<_, _>>()?;
    if exclude.len() == texts.len() {
        detect::add_files(survey)?;
        survey
            .layout
            .files
            .retain(|found| !exclude.iter().any(|pattern| pattern.covers(&found.path)));
    }
    for text in texts.iter().filter(|text| !text.starts_with('!')) {
        if add_matches(survey, &parse(text)?, &exclude)? == 0 {
            survey.layout.warnings.config(format!(
                "`{text:.200}` in proto_files matches no .proto file"
            ));
        }
    }
    Ok(())
}

/// Quotes list items such as `- **/*.proto` and `- !gen/**`, which YAML would take for an alias
/// and a tag. Configs in use have them unquoted.
fn quote_globs(text: &str) -> String {
    let quote = |line: &str| {
        let (margin, item) = line
            .split_once('-')
            .filter(|(margin, item)| margin.trim().is_empty() && item.starts_with([' ', '\t']))?;
        let item = item.split(" #").next()?.trim();
        let is_glob = item.starts_with('!') || item.contains('*') && !item.starts_with(['"', '\'']);
        is_glob.then(|| format!("{margin}- '{}'\n", item.replace('\'', "''")))
    };
    text.lines()
        .map(|line| quote(line).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}
