//! The bytes of `describe_symbol`, against those of the files that declare what it shows.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use regex::Regex;
use serde_json::{Value, json};

use super::Report;
use super::session::Session;
use crate::bench::measure::median;

const RPCS: usize = 100;

pub(super) fn measure(
    session: &mut Session,
    project: &Path,
    report: &mut Report,
) -> anyhow::Result<()> {
    let heading = Regex::new(r"(?m)^// [\w.]+, (\S+\.proto):\d+$")?;
    let all = methods(session)?;
    let mut sizes = Vec::new();
    for name in all.iter().step_by(all.len() / RPCS).take(RPCS) {
        let text = session.call("describe_symbol", &json!({ "name": name }))?.1;
        let files: BTreeSet<_> = heading
            .captures_iter(&text)
            .map(|found| project.join(&found[1]))
            .collect();
        ensure!(!files.is_empty(), "no file is named in {text}");
        // Built-in files are on no disk, and count as nothing.
        let read: u64 = files
            .iter()
            .flat_map(fs::metadata)
            .map(|file| file.len())
            .sum();
        sizes.push([text.len() as f64, read as f64]);
    }
    let mean = [0, 1].map(|side| sizes.iter().map(|size| size[side]).sum::<f64>() / RPCS as f64);
    // A few files are huge, and flatter the mean.
    let middle = [0, 1].map(|side| median(&sizes, |size| size[side]));
    for (name, [described, read], target) in [("mean", mean, "≤ 1/10"), ("median", middle, "")] {
        let measure = format!("`describe_symbol` of {RPCS} RPCs, {name} size");
        let [ours, files, ratio] = [
            format!("{:.1} KB", described / 1e3),
            format!("their files {:.1} KB", read / 1e3),
            format!("1/{:.1}", read / described),
        ];
        report.row(
            [&measure, &ours, &files, &ratio, target],
            target.is_empty() || described * 10.0 <= read,
        );
    }
    Ok(())
}

fn methods(session: &mut Session) -> anyhow::Result<Vec<String>> {
    let (mut names, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let arguments = json!({"kind": "method", "limit": 1000, "cursor": cursor});
        let mut page: Value = serde_json::from_str(&session.call("search_symbols", &arguments)?.1)?;
        let results = page["results"].as_array().context("no results")?;
        names.extend(
            results
                .iter()
                .filter_map(|it| Some(format!(".{}", it["full_name"].as_str()?))),
        );
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return Ok(names);
        }
    }
}
