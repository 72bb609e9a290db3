//! Messages that serve more than one RPC, or both sides of one.

use foldhash::HashMap;

use super::methods_of;
use crate::lint::linter::ModuleLinter;
use crate::lint::statement;
use crate::schema::{Method, Type};

pub(super) const EMPTY: &str = "google.protobuf.Empty";

pub(in crate::lint) fn check(linter: &mut ModuleLinter) {
    let settings = linter.settings;
    let methods: Vec<_> = (linter.files.iter().flat_map(|it| methods_of(it.file)))
        .map(|method| (method, [method.input().message, method.output().message]))
        .collect();
    let allows_empty = [
        settings.allows_empty_requests,
        settings.allows_empty_responses,
    ];
    // The types that each method must have to itself.
    let claims = methods.iter().map(|(method, types)| {
        let [input, output] = [0, 1].map(|side| {
            full_name(&types[side]).filter(|name| !(allows_empty[side] && *name == EMPTY))
        });
        let claimed = [input, output.filter(|_| output != input)];
        (*method, types, claimed.into_iter().flatten())
    });
    let mut users: HashMap<&str, usize> = HashMap::default();
    for name in claims.clone().flat_map(|(_, _, claimed)| claimed) {
        *users.entry(name).or_default() += 1;
    }
    for (method, [input, output], claimed) in claims {
        let rpc = method.name();
        if let Some(name) = full_name(input).filter(|name| Some(*name) == full_name(output))
            && !settings.allows_same_request_response
            && !(name == EMPTY && allows_empty == [true; 2])
        {
            let message = format!(
                "RPC `{rpc}` takes and returns `{name}`; give each side a message of its own"
            );
            report(linter, method, message);
        }
        for name in claimed.filter(|name| users[name] > 1) {
            let count = users[name];
            let message =
                format!("`{name}` serves {count} RPCs; give `{rpc}` a message of its own");
            report(linter, method, message);
        }
    }
}

/// A name that does not resolve is taken as written if it has a package, as an absent import's has.
fn full_name<'a>(payload: &'a Type) -> Option<&'a str> {
    Some(payload.name())
        .filter(|name| !matches!(payload, Type::Unresolved(_)) || name.contains('.'))
}

fn report(linter: &mut ModuleLinter, method: Method, message: String) {
    let file = method.service.file;
    let span = statement::declaration(file.syntax(), method.syntax.comments);
    linter.report(file, span, message);
}
