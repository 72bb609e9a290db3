//! What JSDoc says that a variable holds or a function returns.

use std::rc::Rc;

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::jsdoc;
use crate::modules::absolute;
use crate::outline::Function;

impl<'a> Resolver<'_, 'a> {
    /// The first name of a type that is the schema's, or else the application's.
    fn documented(&self, file: &Rc<File>, written: &str, at: usize) -> Option<Meaning<'a>> {
        let member = |of, name| self.member(file, of, name);
        if let Some((module, path)) = jsdoc::imported(written) {
            let module = Meaning::Module(absolute(&self.modules.tree.files[file.id], module));
            return Some(path.split('.').take(16).fold(module, member))
                .filter(Meaning::is_declared);
        }
        let meanings = jsdoc::paths(written).take(8).filter_map(|path| {
            if let Some(typedef) = file.imports(path).next() {
                return Some(self.imported(file, typedef)).filter(Meaning::is_declared);
            }
            let typedefs = ["object", "Object"].map(|it| format!("@typedef {{{it}}} {path}"));
            if path == "this" || typedefs.iter().any(|it| file.mentions(it)) {
                return Some(Meaning::Foreign);
            }
            let mut names = path.split('.').take(16);
            let first = self.in_scope(file, names.next()?, at)?;
            Some(names.fold(first, member)).filter(Meaning::is_declared)
        });
        meanings.min_by_key(|it| !matches!(it, Meaning::Generated(..)))
    }

    pub(super) fn documented_result(
        &self,
        file: &Rc<File>,
        function: &Function,
    ) -> Option<Meaning<'a>> {
        let comment =
            (file.language.is_typescript()).then(|| jsdoc::comment(&file.tokens, function.name))?;
        self.documented(
            file,
            jsdoc::tagged(comment, "@return").next()?.0,
            function.name,
        )
    }

    pub(super) fn documented_variable(&self, file: &Rc<File>, name: usize) -> Option<Meaning<'a>> {
        let (tokens, word) = (&file.tokens, file.tokens.text(name));
        if !file.language.is_typescript() {
            return None;
        }
        if let Some(written) = jsdoc::variable_type(tokens, name) {
            return self.documented(file, written, name);
        }
        let function = file
            .function_around(name)
            .filter(|it| it.parameters.contains(&name))?;
        let comment = jsdoc::comment(tokens, function.name);
        jsdoc::tagged(comment, "@param").find_map(|(written, path)| {
            match path.strip_prefix(word)? {
                "" => self.documented(file, written, name),
                // An object whose properties are listed is no message.
                rest => rest.starts_with('.').then_some(Meaning::Foreign),
            }
        })
    }
}
