//! A file's `syntax` and `package` statements.

use proto_syntax::{FieldType, Label, Span};

use super::fields_of;
use crate::Edit;
use crate::buf::stability::stability;
use crate::lint::comment::Comment;
use crate::lint::linter::{Linter, WHOLE_FILE, may_have_lost};
use crate::lint::statement;

pub(in crate::lint) fn syntax_specified(linter: &mut Linter) {
    let syntax = linter.syntax;
    let first = syntax.spans_from(0).next();
    let is_stated = |word| {
        first.is_some_and(|first| syntax.text(first) == word) || may_have_lost(linter.file, word)
    };
    if is_stated("syntax") || is_stated("edition") {
        return;
    }
    // A field without a label shows that the author meant proto3.
    let is_proto2 = !linter.file.has_syntax_error()
        && fields_of(linter.file).map(|it| it.syntax).all(|field| {
            field.label != Label::Unstated
                || field.oneof.is_some()
                || matches!(field.field_type, FieldType::Map { .. })
        });
    let end = first.map_or(0, |first| first.start);
    let start = Comment::leading(syntax, Span { start: 0, end }).map_or(end, |it| it.start);
    let fix = is_proto2.then(|| Edit {
        span: Span { start, end: start },
        text: "syntax = \"proto2\";\n\n".to_owned(),
    });
    let message = "the file states no `syntax`, so it is read as proto2; begin it with a `syntax` or an `edition`";
    linter.report_with_fix(WHOLE_FILE, message.to_owned(), fix);
}

pub(in crate::lint) fn package_defined(linter: &mut Linter) {
    if linter.file.package().is_empty() && !may_have_lost(linter.file, "package") {
        let message = "the file has no package; add a `package` statement";
        linter.report(WHOLE_FILE, message.to_owned());
    }
}

pub(in crate::lint) fn directory_match(linter: &mut Linter) {
    let (package, directory) = (linter.file.package(), linter.directory);
    if !package.split('.').eq(directory.split('/'))
        && let Some(span) = statement::package(linter.syntax)
    {
        let expected = package.replace('.', "/");
        let message = format!(
            "package `{package}` belongs in {expected}/ of its module, but the file is in {directory}/; move it, or change the package"
        );
        linter.report(span, message);
    }
}

pub(in crate::lint) fn version_suffix(linter: &mut Linter) {
    let package = linter.file.package();
    if stability(package).is_none()
        && let Some(span) = statement::package(linter.syntax)
    {
        let message = format!(
            "package `{package}` does not end in a version; end it with one such as `.v1` or `.v1beta1`"
        );
        linter.report(span, message);
    }
}
