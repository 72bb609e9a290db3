//! The protocols that a project serves, by what its build files name.

use std::ffi::OsStr;

use crate::disk::{Disk, EntryKind};
use crate::layout::BUILD_FILES;
use crate::project::Project;
use crate::schema::SchemaFile;

const CONNECT: [&str; 5] = [
    "connectrpc",
    "connect-go",
    "connect-es",
    "bufbuild/connect",
    "protoc-gen-connect",
];

pub(super) struct Protocols {
    pub(super) grpc: bool,
    pub(super) connect: bool,
    pub(super) twirp: bool,
}

/// A project may have several templates, such as `buf.gen.go.yaml` and `buf.es.gen.yaml`.
fn names_protocols(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    BUILD_FILES.contains(&&*name) || name.starts_with("buf.") && name.contains(".gen.")
}

fn is_comment(line: &str) -> bool {
    ["#", "//"]
        .iter()
        .any(|it| line.trim_start().starts_with(it))
}

impl Protocols {
    /// It reads the directories from that of `file` up to the project's root. A project that names
    /// no protocol is taken to serve gRPC.
    pub(super) fn of(project: &Project, file: SchemaFile) -> Protocols {
        let mut disk = Disk::new(project.boundary.clone(), names_protocols);
        let path = project.root().join(file.path());
        let directories = path.ancestors().skip(1);
        let mut text = String::new();
        for directory in directories.take_while(|it| it.starts_with(project.root())) {
            let listing = disk
                .resolve_directory(directory)
                .and_then(|it| disk.listing(&it));
            let entries = listing.iter().flat_map(|it| &it.0);
            for (name, _) in entries
                .filter(|(name, kind)| *kind != EntryKind::Directory && names_protocols(name))
            {
                let content = disk
                    .text(&directory.join(name))
                    .ok()
                    .flatten()
                    .unwrap_or_default();
                // Go lists what its dependencies need as well.
                let lines = content
                    .lines()
                    .filter(|it| !it.ends_with("// indirect") && !is_comment(it));
                text.extend(lines.map(|it| it.to_ascii_lowercase() + "\n"));
            }
        }
        let connect = CONNECT.iter().any(|it| text.contains(it));
        let twirp = text.contains("twirp");
        Protocols {
            grpc: text.contains("grpc") || text.contains("tonic") || !connect && !twirp,
            connect,
            twirp,
        }
    }
}
