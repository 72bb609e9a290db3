//! Imports that no name needs. Unlike protoc, buf also judges one that passes others on.

use foldhash::HashSet;
use proto_syntax::{DottedName, ImportKind, NamePart, Value};

use super::imports::span_of;
use crate::diagnostic::statement::removal;
use crate::link::FileId;
use crate::lint::linter::Linter;
use crate::references::written_types;
use crate::resolver::Scope;
use crate::schema::{Import, Item, SchemaFile};
use crate::scope::Wanted;

pub(in crate::lint) fn check(linter: &mut Linter) {
    let file = linter.file;
    if (file.visible_files(Wanted::Option)).any(|it| it.has_syntax_error()) {
        return;
    }
    let mut uses = Uses {
        file,
        unused: (file.imports())
            .filter(|import| import.kind != ImportKind::Public && import.target.is_some())
            .collect(),
        seen: HashSet::default(),
        settled: HashSet::default(),
        has_unresolved: false,
    };
    uses.read_all();
    // A misspelt name may be the very use of an import.
    if uses.has_unresolved && !file.lacks_import() {
        return;
    }
    for import in uses.unused {
        let span = span_of(file, import);
        let fix = (!uses.has_unresolved).then(|| removal(linter.syntax, span));
        let message = format!("import \"{}\" is unused; remove it", import.name);
        linter.report_with_fix(span, message, fix);
    }
}

struct Uses<'a> {
    file: SchemaFile<'a>,
    unused: Vec<Import<'a>>,
    /// The files whose names have been met.
    seen: HashSet<FileId>,
    /// The names, as written, that have been met and that can lead to no other file elsewhere.
    settled: HashSet<(&'a str, Wanted)>,
    has_unresolved: bool,
}

impl<'a> Uses<'a> {
    /// It stops once each import has a use, which in most files is early.
    fn read_all(&mut self) {
        let file = self.file;
        for item in [Item::File(file)].into_iter().chain(file.items()) {
            if self.unused.is_empty() {
                return;
            }
            for (_, name) in written_types(item).into_iter().flatten() {
                self.read(Scope::around(item), name, Wanted::Type);
            }
            let settings = (item.sites())
                .flat_map(|site| site.settings.iter().map(move |it| (it, site.scope)));
            for (setting, scope) in settings {
                let mut read = |name| self.read(scope, name, Wanted::Option);
                setting
                    .name
                    .iter()
                    .filter_map(extension)
                    .for_each(&mut read);
                extensions_in(&setting.value, &mut read);
            }
        }
    }

    fn read(&mut self, scope: Scope, written: DottedName, wanted: Wanted) {
        let file = self.file;
        let key = (file.syntax().text(written.0), wanted);
        if self.settled.contains(&key) {
            return;
        }
        let name = file.syntax().name(written);
        let found = match name.rsplit_once('/') {
            Some((_, packed)) => file.visible_symbol(packed, wanted),
            None => file.resolve(scope, &name, wanted),
        };
        match found {
            None => self.has_unresolved = true,
            Some(item) if item.file().id != file.id => self.credit(item.file().id),
            // Outside its message, the name of a nested declaration may mean an imported one.
            Some(item) if item.scope() != file.package() => return,
            Some(_) => {}
        }
        self.settled.extend(found.map(|_| key));
    }

    /// buf credits the import of the file itself, else a public import that passes it on, else the
    /// first that does.
    fn credit(&mut self, used: FileId) {
        if !self.seen.insert(used) {
            return;
        }
        let imports = || self.file.imports();
        let passes_on = |import: &Import| import.target.is_some_and(|it| exports(it, used));
        let credited = (imports().find(|import| import.target.is_some_and(|it| it.id == used)))
            .or_else(|| imports().find(|it| it.kind == ImportKind::Public && passes_on(it)))
            .or_else(|| imports().find(passes_on));
        if let Some(credited) = credited {
            self.unused.retain(|import| import.name != credited.name);
        }
    }
}

/// Whether a chain of public imports leads from `file` to `wanted`.
fn exports(file: SchemaFile, wanted: FileId) -> bool {
    let (mut pending, mut seen) = (vec![file], HashSet::default());
    while let Some(file) = pending.pop() {
        let public = file.imports().filter(|it| it.kind == ImportKind::Public);
        pending.extend(
            public
                .filter_map(|it| it.target)
                .filter(|it| seen.insert(it.id)),
        );
    }
    seen.contains(&wanted)
}

fn extension(part: &NamePart) -> Option<DottedName> {
    match *part {
        NamePart::Extension(name) => Some(name),
        NamePart::Field(_) => None,
    }
}

/// Visits the names in brackets: extensions, and the type URLs of `Any` values.
fn extensions_in(value: &Value, visit: &mut impl FnMut(DottedName)) {
    match value {
        Value::Message(entries) => {
            for (part, value) in entries {
                extension(part).into_iter().for_each(&mut *visit);
                extensions_in(value, visit);
            }
        }
        Value::List(values) => values.iter().for_each(|it| extensions_in(it, visit)),
        _ => {}
    }
}
