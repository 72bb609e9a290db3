//! The bindings of `google.api.http`, which REST clients call in place of an RPC.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::extension;
use crate::breaking::outline::{Outline, Outlines};
use crate::breaking::report::{Report, Rule, Site};
use crate::schema::options::{Constant, Entries};
use crate::schema::{Item, SchemaFile};

#[derive(PartialEq, Eq, Hash)]
struct Binding {
    verb: String,
    template: String,
    body: String,
    response_body: String,
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.verb, self.template)
    }
}

/// An RPC, with its bindings.
type Routed<'a> = (Item<'a>, Vec<Binding>);

/// `settled` has the earlier files of which the current version is known in full.
pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    outlines: &[Outlines<'a>],
    settled: &[(&Outline<'a>, Option<&Outline<'a>>)],
) {
    let current: Vec<_> = (outlines.iter().filter_map(|[_, new]| new.as_ref()))
        .flat_map(|new| methods(new.file))
        .collect();
    let mut by_name = HashMap::<_, Vec<_>>::default();
    for routed in &current {
        by_name
            .entry(routed.0.full_name())
            .or_default()
            .push(routed);
    }
    let served: HashSet<_> = current.iter().flat_map(|(_, bindings)| bindings).collect();
    for (old, new) in settled {
        for (method, bindings) in methods(old.file) {
            // Of several copies, the one in the same file is meant.
            let is_elsewhere = |it: &&&Routed| new.is_none_or(|new| it.0.file().id != new.file.id);
            let copies = by_name.get(&method.full_name()).into_iter().flatten();
            if let Some((successor, now)) = copies.min_by_key(is_elsewhere) {
                compare_bindings(report, Site::changed(method, *successor), [&bindings, now]);
                continue;
            }
            // The clients of a route do not see that its RPC has another name.
            let site = Site::deleted(method, Item::File(new.unwrap_or(old).file));
            for lost in bindings.iter().filter(|it| !served.contains(it)) {
                let message = format!("The route {lost} was removed with its RPC.");
                report.add(Rule::caution("HTTP_ROUTE_REMOVED"), site, message);
            }
        }
    }
}

fn compare_bindings<'a>(report: &mut Report<'a>, site: Site<'a>, [old, new]: [&[Binding]; 2]) {
    let changed = Rule::caution("HTTP_ROUTE_CHANGED");
    let is_route = |a: &Binding, b: &Binding| (&a.verb, &a.template) == (&b.verb, &b.template);
    let mut added = new
        .iter()
        .filter(|it| !old.iter().any(|old| is_route(old, it)));
    for lost in old.iter().filter(|it| !new.contains(it)) {
        let kept = new.iter().find(|it| is_route(it, lost));
        let Some(successor) = kept.or_else(|| added.next()) else {
            let message = format!("The route {lost} was removed.");
            report.add(Rule::caution("HTTP_ROUTE_REMOVED"), site, message);
            continue;
        };
        let both = [lost, successor];
        if kept.is_none() {
            report.changed(changed, site, "route", both);
            continue;
        }
        report.same(
            changed,
            site,
            format_args!("body of {lost}"),
            both.map(|it| &it.body),
        );
        let bodies = both.map(|it| &it.response_body);
        report.same(
            changed,
            site,
            format_args!("response_body of {lost}"),
            bodies,
        );
    }
}

fn methods(file: SchemaFile<'_>) -> impl Iterator<Item = Routed<'_>> {
    let services = file.symbols().filter(|it| matches!(it, Item::Service(_)));
    services.flat_map(Item::members).map(|method| {
        let (options, mut bindings) = (method.typed_options(), Vec::new());
        let rules = extension(&options, "google.api.http").filter_map(Constant::as_message);
        rules.for_each(|rule| read(rule, &mut bindings));
        (method, bindings)
    })
}

fn read(rule: &Entries, bindings: &mut Vec<Binding>) {
    let text = |entries: &Entries, name| Some(entries.get(name)?.as_str()?.to_owned());
    let standard = ["get", "put", "post", "delete", "patch"]
        .into_iter()
        .filter_map(|verb| Some((verb.to_owned(), text(rule, verb)?)));
    let custom = (rule.message("custom")).and_then(|it| text(it, "kind").zip(text(it, "path")));
    bindings.extend(standard.chain(custom).map(|(verb, template)| Binding {
        verb: verb.to_ascii_uppercase(),
        // `{id}` is short for `{id=*}`.
        template: template.replace("=*}", "}"),
        body: text(rule, "body").unwrap_or_default(),
        response_body: text(rule, "response_body").unwrap_or_default(),
    }));
    let more = rule
        .all("additional_bindings")
        .filter_map(Constant::as_message);
    more.for_each(|rule| read(rule, bindings));
}
