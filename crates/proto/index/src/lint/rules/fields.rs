//! Fields that are required, or that clash with generated code.

use super::fields_of;
use crate::lint::linter::Linter;

pub(in crate::lint) fn not_required(linter: &mut Linter) {
    for field in fields_of(linter.file).filter(|field| field.is_required()) {
        let name = field.name();
        let message = format!(
            "field `{name}` is required, so it can never be left out or removed; make it optional"
        );
        linter.report(field.syntax.name, message);
    }
}

pub(in crate::lint) fn no_descriptor(linter: &mut Linter) {
    for field in fields_of(linter.file) {
        let name = field.written_name();
        if name.trim_matches('_').eq_ignore_ascii_case("descriptor") {
            let message = format!(
                "field `{name}` clashes with the `descriptor` of generated code; rename it"
            );
            linter.report(field.syntax.name, message);
        }
    }
}
