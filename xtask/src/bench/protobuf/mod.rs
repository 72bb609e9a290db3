//! `protobuf-mcp` beside protoc and buf, and against itself on a smaller project.

mod brevity;
mod buf_lsp;
mod buf_module;
mod build;
mod call;
mod convert;
mod googleapis;
mod growth;
mod queries;
mod rename;
mod session;
mod usages;

use std::path::PathBuf;

use super::part::Part;
use super::report::Report;
use super::workspace::Workspace;

struct Places {
    server: PathBuf,
    peers: PathBuf,
    corpora: PathBuf,
    /// Empty at the start.
    scratch: PathBuf,
}

type Measure = fn(&Places, &mut Report) -> anyhow::Result<()>;

pub(super) fn measure(workspace: &Workspace, parts: &[Part]) -> anyhow::Result<Report> {
    let places = Places {
        corpora: workspace.corpora()?,
        peers: workspace.install_peers()?,
        server: workspace.protobuf_mcp()?,
        scratch: workspace.scratch("protobuf")?,
    };
    let mut report = Report::new("protobuf-mcp");
    let measures: &[(Part, Measure)] = &[
        (Part::Queries, googleapis::measure),
        (Part::Growth, growth::measure),
        (Part::Build, build::measure),
        (Part::Convert, convert::measure),
        (Part::Usages, usages::measure),
        (Part::Call, call::measure),
        (Part::Rename, rename::measure),
    ];
    for (_, measure) in measures.iter().filter(|(part, _)| part.is_among(parts)) {
        measure(&places, &mut report)?;
    }
    Ok(report)
}
