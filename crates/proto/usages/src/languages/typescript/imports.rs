//! The imports of ECMAScript's modules and of CommonJS.

use crate::languages::braces::{expression_end, wildcard};
use crate::lexer::{Kind, Tokens};
use crate::outline::{Import, Outline};

fn add(outline: &mut Outline, local: &str, module: &str, member: &str) {
    outline.imports.push(Import {
        local: local.to_owned(),
        module: module.to_owned(),
        member: member.to_owned(),
    });
}

/// Reads `{ a, b as c, type d }`, or `{ a, b: c }` before a `require`.
fn named(tokens: &Tokens, open: usize, module: &str, outline: &mut Outline) {
    for part in tokens.split(tokens.inside(open)) {
        let local = part.end.saturating_sub(1);
        let member = if part.len() > 2 { local - 2 } else { local };
        add(outline, tokens.text(local), module, tokens.text(member));
    }
}

/// Reads the `import … from` or `export … from` that starts here, if one does.
pub(super) fn statement(tokens: &Tokens, keyword: usize, outline: &mut Outline) {
    let mut clause = tokens.level(keyword + 1..tokens.len()).take(8);
    let from = clause.find(|at| {
        let is_end = *at > keyword + 1 && tokens.starts_line(*at);
        is_end || matches!(tokens.text(*at), "from" | ";")
    });
    let from = from.filter(|it| tokens.text(*it) == "from" && tokens.kind(it + 1) == Kind::Literal);
    let Some(from) = from else { return };
    let module = tokens.unquoted(from + 1);
    for at in tokens.level(keyword + 1..from) {
        match tokens.text(at) {
            "{" => named(tokens, at, module, outline),
            "*" if at + 1 == from => outline.imports.push(wildcard(module.to_owned())),
            "type" | "as" | "*" | "," => {}
            // A default export is mostly a class under its own name, or else the module again.
            name if name.starts_with(char::is_uppercase) && tokens.before(at, 1) != "as" => {
                add(outline, name, module, name);
            }
            name => add(outline, name, module, ""),
        }
    }
    outline.skipped.push(keyword..from + 2);
}

/// Reads `name = require("…")` if it stands here, where a compiler's helper may wrap the call.
pub(super) fn require(tokens: &Tokens, name: usize, outline: &mut Outline) -> bool {
    let value = tokens.after(name) + 1;
    let call = match tokens.text(value) {
        "__importStar" | "__importDefault" | "_interopRequireDefault" => value + 2,
        "await" => value + 1,
        _ => value,
    };
    let is_import = tokens.before(value, 1) == "="
        && matches!(tokens.text(call), "require" | "import")
        && tokens.kind(call + 2) == Kind::Literal;
    if !is_import {
        return false;
    }
    let module = tokens.unquoted(call + 2);
    let end = expression_end(tokens, value);
    if tokens.text(name) == "{" {
        named(tokens, name, module, outline);
    } else {
        let has_member = tokens.before(end, 2) == ".";
        let member = if has_member {
            tokens.before(end, 1)
        } else {
            ""
        };
        add(outline, tokens.text(name), module, member);
    }
    outline.skipped.push(name..end);
    true
}
