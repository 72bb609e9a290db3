//! Messages that serve more than one RPC, or both sides of one.

use foldhash::{HashMap, HashSet};

use super::methods_of;
use crate::lint::linter::ModuleLinter;
use crate::lint::statement;
use crate::schema::{Method, Type};

pub(super) const EMPTY: &str = "google.protobuf.Empty";

pub(in crate::lint) fn check(linter: &mut ModuleLinter) {
    let settings = linter.settings;
    let wanted: Option<HashSet<_>> = (linter.only).map(|only| {
        only.iter()
            .flat_map(|it| methods_of(it.file))
            .flat_map(simple_names)
            .collect()
    });
    let may_share = |method: &Method| {
        let names = || simple_names(*method);
        (wanted.as_ref()).is_none_or(|wanted| names().iter().any(|it| wanted.contains(it)))
    };
    let files = linter.files.iter().map(|it| it.file);
    let methods: Vec<_> = (files.filter(|it| !it.syntax().tree().services.is_empty()))
        .flat_map(methods_of)
        .filter(may_share)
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

/// The last parts of the names of its request and response, which need no resolving.
fn simple_names(method: Method<'_>) -> [&str; 2] {
    [method.syntax.input, method.syntax.output].map(|payload| {
        let written = method.service.file.syntax().text(payload.message.0);
        let is_apart = |it: char| !it.is_ascii_alphanumeric() && it != '_';
        written.rsplit(is_apart).next().unwrap_or_default()
    })
}

/// A name that does not resolve is taken as written if it has a package, as an absent import's has.
fn full_name<'a>(payload: &'a Type) -> Option<&'a str> {
    Some(payload.name())
        .filter(|name| !matches!(payload, Type::Unresolved(_)) || name.contains('.'))
}

fn report(linter: &mut ModuleLinter, method: Method, message: String) {
    let file = method.service.file;
    if linter.judges(file) {
        let span = statement::declaration(file.syntax(), method.syntax.comments);
        linter.report(file, span, message);
    }
}
