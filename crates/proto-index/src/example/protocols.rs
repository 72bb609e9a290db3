//! The protocols that a project serves, by what its build files name.

use crate::layout::BUILD_FILES;
use crate::project::Project;
use crate::schema::SchemaFile;

const GENERATION_FILES: [&str; 2] = ["buf.gen.yaml", "buf.gen.yml"];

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

impl Protocols {
    /// It reads the directories from that of `file` up to the project's root. A project that names
    /// no protocol is taken to serve gRPC.
    pub(super) fn of(project: &Project, file: SchemaFile) -> Protocols {
        let (mut disk, path) = (project.new_disk(), project.root().join(file.path()));
        let directories = path.ancestors().skip(1);
        let mut text = String::new();
        for directory in directories.take_while(|it| it.starts_with(project.root())) {
            for name in GENERATION_FILES.iter().chain(&BUILD_FILES) {
                let content = disk
                    .text(&directory.join(name))
                    .ok()
                    .flatten()
                    .unwrap_or_default();
                // Go lists what its dependencies need as well.
                let lines = content.lines().filter(|it| !it.ends_with("// indirect"));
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
