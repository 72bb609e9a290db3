//! An index of the built-in files alone.

use std::sync::LazyLock;

use super::{FileId, Linked, LinkedFile, Loans};
use crate::Index;
use crate::layout::Dependencies;
use crate::well_known::{self, WellKnown};

static BUILT_IN: LazyLock<Index> = LazyLock::new(|| Index::new(link(), false));

impl Index {
    /// Every built-in file. A payload may hold their types though the project imports none of them.
    pub fn built_in() -> &'static Index {
        &BUILT_IN
    }
}

fn link() -> Linked {
    let sources = WellKnown::default();
    let id = |name: &str| Some(well_known::names().position(|it| it == name)? as FileId);
    let files = well_known::names().map(|name| {
        let source = sources.source(name).expect("a built-in file parses");
        LinkedFile {
            imports: source.imports.iter().map(|it| id(it)).collect(),
            source,
            name: name.to_owned(),
            path: name.to_owned(),
            is_built_in: true,
        }
    });
    Linked {
        files: files.collect(),
        listed: 0,
        descriptor: id(well_known::DESCRIPTOR),
        warnings: Vec::new(),
        is_buf: false,
        buf_modules: Vec::new(),
        stray_imports: Vec::new(),
        encoding: encoding_rs::UTF_8,
        dependencies: Dependencies::default(),
        infers_roots: false,
        loans: Loans::default(),
        goes_by_declarations: false,
    }
}
