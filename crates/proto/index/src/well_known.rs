//! The files that every project may import: `google/protobuf/*.proto`, which come with each
//! compiler, and common dependencies, which a real build has to fetch.

use std::sync::{Arc, OnceLock};

use crate::buf::is_within;
use crate::source::Source;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/well_known.rs"));

/// Declares the standard options.
pub(crate) const DESCRIPTOR: &str = "google/protobuf/descriptor.proto";

/// These can be asked about before any file imports them. They import nothing themselves.
pub(crate) const COMMON_TYPES: [&str; 7] = [
    "google/protobuf/any.proto",
    "google/protobuf/duration.proto",
    "google/protobuf/empty.proto",
    "google/protobuf/field_mask.proto",
    "google/protobuf/struct.proto",
    "google/protobuf/timestamp.proto",
    "google/protobuf/wrappers.proto",
];

/// A dependency that is built in.
#[derive(PartialEq, Eq)]
pub(crate) struct Family {
    /// Its module in buf's registry.
    pub(crate) module: &'static str,
    /// The directories of its files, as they are imported.
    directories: &'static [&'static str],
    /// The name of each package that brings it has one of these in it, in lower case.
    keywords: &'static [&'static str],
}

pub(crate) const GOOGLEAPIS: Family = Family {
    module: "buf.build/googleapis/googleapis",
    directories: &[
        "google/api",
        "google/longrunning",
        "google/rpc",
        "google/type",
    ],
    keywords: &[
        "googleapis",
        "common-protos",
        "commonprotos",
        "grpc-protobuf",
        "google-proto-files",
    ],
};

pub(crate) const FAMILIES: [Family; 5] = [
    GOOGLEAPIS,
    Family {
        module: "buf.build/bufbuild/protovalidate",
        directories: &["buf/validate"],
        keywords: &["protovalidate"],
    },
    Family {
        module: "buf.build/envoyproxy/protoc-gen-validate",
        directories: &["validate"],
        keywords: &["protoc-gen-validate", "protoc_gen_validate"],
    },
    Family {
        module: "buf.build/grpc-ecosystem/grpc-gateway",
        directories: &["protoc-gen-openapiv2/options"],
        keywords: &["grpc-gateway", "grpc_gateway", "openapiv2"],
    },
    Family {
        module: "buf.build/gogo/protobuf",
        directories: &["gogoproto"],
        keywords: &["gogo/protobuf", "gogo_protobuf", "gogo-proto", "gogoproto"],
    },
];

impl Family {
    /// The one in whose directories a file of this name would be.
    pub(crate) fn of(name: &str) -> Option<&'static Family> {
        let holds = |directory: &&str| is_within(name, directory);
        FAMILIES.iter().find(|it| it.directories.iter().any(holds))
    }

    /// Its directory, or `googleapis` for the one that has several.
    pub(crate) fn name(&self) -> &'static str {
        match self.directories {
            [only] => only,
            _ => self.keywords[0],
        }
    }

    pub(crate) fn is_named_in(&self, lowercase: &str) -> bool {
        self.keywords.iter().any(|it| lowercase.contains(it))
    }
}

/// The built-in name of a file that Go projects import by its module's path. Others are unchanged.
pub(crate) fn without_go_module(name: &str) -> &str {
    const MODULES: [(&str, &str); 2] = [
        ("github.com/gogo/protobuf/", "gogoproto"),
        ("github.com/envoyproxy/protoc-gen-validate/", "validate"),
    ];
    let shorter = MODULES.iter().find_map(|(module, directory)| {
        (name.strip_prefix(module)).filter(|rest| is_within(rest, directory))
    });
    shorter.unwrap_or(name)
}

/// Whether a file of this name comes with protoc.
pub(crate) fn contains(name: &str) -> bool {
    name.starts_with("google/protobuf/") && names().any(|known| known == name)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    FILES.iter().map(|(name, _)| *name)
}

/// The file that declares a type or an extension at the top of its package.
pub(crate) fn declaring(full_name: &str) -> Option<&'static str> {
    let (package, name) = full_name.rsplit_once('.')?;
    let package = format!("\npackage {package};");
    let heads = ["message", "enum"].map(|keyword| format!("{keyword} {name} {{"));
    let extension = format!(" {name} = ");
    let declares = |line: &str| {
        heads.iter().any(|head| line.starts_with(head))
            || line.starts_with("extend ") && line.contains(&extension)
    };
    FILES
        .iter()
        .find(|(_, text)| text.contains(&package) && text.lines().any(declares))
        .map(|(file, _)| *file)
}

/// Whether a type of this name, with no package, is the well-known one. A project often has a
/// `Value`, a `Type` or a `Field` of its own.
pub(crate) fn is_distinctive(name: &str) -> bool {
    name != "Value"
        && declaring(&format!("google.protobuf.{name}"))
            .is_some_and(|it| COMMON_TYPES.contains(&it))
}

/// Parses each file at most once.
pub(crate) struct WellKnown([OnceLock<Option<Arc<Source>>>; FILES.len()]);

impl Default for WellKnown {
    fn default() -> WellKnown {
        WellKnown([const { OnceLock::new() }; FILES.len()])
    }
}

impl WellKnown {
    pub(crate) fn source(&self, name: &str) -> Option<Arc<Source>> {
        let position = FILES.iter().position(|(known, _)| *known == name)?;
        let parse = || {
            Source::parse(FILES[position].1.to_owned(), false)
                .ok()
                .map(Arc::new)
        };
        self.0[position].get_or_init(parse).clone()
    }
}
