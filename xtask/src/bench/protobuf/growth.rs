//! How cost grows with a generated project that is ten times as large.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::session::first_answer;
use super::{Places, Report};
use crate::bench::measure::{median, repeat};

const RUNS: usize = 7;
const MOST_GROWTH: f64 = 12.0;

/// How many files, and how many messages in each.
type Size = (usize, usize);

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    for (measure, sizes) in [
        ("20,000 files against 2,000", [(2_000, 10), (20_000, 10)]),
        (
            "One file of 100,000 messages against 10,000",
            [(1, 10_000), (1, 100_000)],
        ),
    ] {
        eprintln!("{measure}");
        let projects =
            sizes.map(|(files, messages)| places.scratch.join(format!("{files}x{messages}")));
        for (project, size) in projects.iter().zip(sizes) {
            generate(project, size)?;
        }
        let run = |project| {
            first_answer(
                &places.server,
                project,
                "get_schema",
                &json!({"name": "part0.File0Message9"}),
            )
        };
        let runs = repeat(RUNS, |_| Ok([run(&projects[0])?, run(&projects[1])?]))?;
        let seconds = [0, 1].map(|size| median(&runs, |run| run[size].0.wall_seconds));
        report.time_growth(&format!("{measure}, time"), seconds, MOST_GROWTH);
        let megabytes = [0, 1].map(|size| median(&runs, |run| run[size].1));
        report.memory_growth(&format!("{measure}, peak memory"), megabytes, MOST_GROWTH);
    }
    Ok(())
}

/// Ten files to a package, each importing the one before it.
fn generate(project: &Path, (files, messages): Size) -> anyhow::Result<()> {
    let name = |file: usize| format!("part{}/file{file}.proto", file / 10);
    for file in 0..files {
        let previous = file.saturating_sub(1);
        let mut text = format!("syntax = \"proto3\";\npackage part{};\n", file / 10);
        if file > 0 {
            text += &format!("import \"{}\";\n", name(previous));
        }
        for message in 0..messages {
            text += &format!(
                "
// A message with a comment of the usual length, which says what it is for.
message File{file}Message{message} {{
  enum State {{
    STATE_UNSPECIFIED = 0;
    STATE_READY = 1; // It can be used.
  }}
  // The name by which it is known.
  string name = 1 [deprecated = true];
  State state = 2;
  map<string, part{}.File{previous}Message0> others = 3;
}}
",
                previous / 10
            );
        }
        fs::create_dir_all(project.join(format!("proto/part{}", file / 10)))?;
        fs::write(project.join("proto").join(name(file)), text)?;
    }
    Ok(())
}
