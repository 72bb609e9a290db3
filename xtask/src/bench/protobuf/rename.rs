//! A rename from process start, beside `buf lsp serve`. Ours also checks the result and writes the
//! files, where buf only returns the edits.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use super::buf_lsp::BufLsp;
use super::googleapis::buf_executable;
use super::{Places, Report};
use crate::bench::measure::{cost, median, repeat, succeed};

const ROUNDS: usize = 5;
const USERS: usize = 100;
const MESSAGES_IN_A_FILE: usize = 30;

pub(super) fn measure(places: &Places, report: &mut Report) -> anyhow::Result<()> {
    let scratch = places.scratch.join("rename");
    let small = scratch.join("small");
    generate(&small)?;
    let (file, name) = ("common/v1/money.proto", "common.v1.Money");
    compare(
        places,
        &small,
        file,
        name,
        "in a project of no more",
        report,
    )?;

    let mut tar = Command::new("tar");
    tar.arg("-xf")
        .arg(places.corpora.join("protos/googleapis.tar.xz"));
    succeed(
        tar.args(["googleapis/google", "googleapis/grafeas"])
            .current_dir(&scratch),
    )?;
    let (file, name) = ("google/iam/v1/policy.proto", "google.iam.v1.Policy");
    compare(
        places,
        &scratch.join("googleapis"),
        file,
        name,
        "in googleapis",
        report,
    )
}

fn generate(project: &Path) -> anyhow::Result<()> {
    let write = |package: &str, name: &str, body: &str| {
        let directory = project.join(package).join("v1");
        fs::create_dir_all(&directory)?;
        let head = format!("syntax = \"proto3\";\n\npackage {package}.v1;\n\n");
        fs::write(directory.join(name), head + body)
    };
    write(
        "common",
        "money.proto",
        "message Money {\n  int64 cents = 1;\n}\n",
    )?;
    let mut body = "import \"common/v1/money.proto\";\n".to_owned();
    for number in 0..MESSAGES_IN_A_FILE {
        let held = if number % 10 == 0 {
            "common.v1.Money"
        } else {
            "Order0"
        };
        body += &format!(
            "\n// An order.\nmessage Order{number} {{\n  string id = 1;\n  int32 count = 2;\n  {held} held = 3;\n}}\n"
        );
    }
    (0..USERS).try_for_each(|user| write(&format!("shop{user}"), "order.proto", &body))?;
    Ok(())
}

fn compare(
    places: &Places,
    project: &Path,
    file: &str,
    name: &str,
    place: &str,
    report: &mut Report,
) -> anyhow::Result<()> {
    fs::write(project.join("buf.yaml"), "version: v2\n")?;
    let (buf, text) = (
        buf_executable(&places.peers)?,
        fs::read_to_string(project.join(file))?,
    );
    let (package, word) = name.rsplit_once('.').context("the name has no package")?;
    let line = text
        .lines()
        .position(|line| line == format!("message {word} {{"));
    let line = line.context("the file lacks the message")?;
    let rename = |name: &str, new_name: &str| {
        let mut command = Command::new(&places.server);
        command
            .args(["rename", name, new_name])
            .current_dir(project);
        succeed(command.stdout(Stdio::null()).stderr(Stdio::null()))
    };
    let rounds = repeat(ROUNDS, |round| {
        eprintln!("A rename {place}, round {} of {ROUNDS}", round + 1);
        let (theirs, files) = cost(|| {
            BufLsp::open(&buf, project, file, &text)?.rename(line, "message ".len(), "Renamed")
        })?;
        let (ours, ()) = cost(|| rename(name, "Renamed"))?;
        rename(&format!("{package}.Renamed"), word)?;
        ensure!(files > USERS / 2, "buf lsp changed only {files} files");
        Ok(([ours.wall_seconds, theirs.wall_seconds], files))
    })?;
    let [ours, theirs] = [0, 1].map(|side| median(&rounds, |(seconds, _)| seconds[side]));
    let measure = format!(
        "A rename across {} files, {place}, from process start",
        rounds[0].1
    );
    report.against_peer(&measure, ours, ("buf lsp", theirs), 10.0);
    Ok(())
}
