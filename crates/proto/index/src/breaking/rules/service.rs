//! A service's RPCs.

use foldhash::HashMap;

use super::types;
use crate::breaking::report::{Report, Rule, Site};
use crate::breaking::settings;
use crate::schema::{Item, Method, Service};

const IDEMPOTENCY: &[&str] = &["idempotency_level"];

pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    old: Service<'a>,
    new: Service<'a>,
) {
    let current: HashMap<_, _> = new.methods().map(|it| (it.name(), it)).collect();
    for method in old.methods() {
        if let Some(&current) = current.get(method.name()) {
            compare_methods(report, [method, current]);
            continue;
        }
        let method = Item::Method(method);
        let message = "The RPC was deleted or renamed.".to_owned();
        report.add(
            Rule::source("RPC_NO_DELETE"),
            Site::deleted(method, Item::Service(new)),
            message,
        );
        report.add(
            Rule::data("RPC_NO_DELETE"),
            Site::deleted(method, Item::Service(new)),
            "The RPC was deleted or renamed, so calls to it will fail.".to_owned(),
        );
        report.lost_methods.push(method);
    }
}

fn compare_methods<'a>(report: &mut Report<'a>, methods: [Method<'a>; 2]) {
    let items = methods.map(Item::Method);
    let (site, written) = (Site::changed(items[0], items[1]), methods[1].syntax);
    let sides = [
        (
            "request",
            methods.map(Method::input),
            written.input,
            "RPC_SAME_REQUEST_TYPE",
            "RPC_SAME_CLIENT_STREAMING",
        ),
        (
            "response",
            methods.map(Method::output),
            written.output,
            "RPC_SAME_RESPONSE_TYPE",
            "RPC_SAME_SERVER_STREAMING",
        ),
    ];
    for (side, payloads, written, type_id, streaming_id) in sides {
        let forms = (payloads.each_ref()).map(|it| {
            if it.streaming {
                "a stream"
            } else {
                "one message"
            }
        });
        report.same(Rule::wire(streaming_id), site, side, forms);
        let [old, new] = payloads.map(|payload| payload.message.into());
        if types::breaks_at(report, &old, &new).is_some() {
            let site = site.at(written.message.0.start);
            report.changed(
                Rule::wire(type_id),
                site,
                format_args!("{side} type"),
                [old, new],
            );
        }
    }
    let levels =
        items.map(|it| settings::text(it, IDEMPOTENCY).unwrap_or("IDEMPOTENCY_UNKNOWN".into()));
    let site = site.at_option(IDEMPOTENCY);
    report.same(
        Rule::wire("RPC_SAME_IDEMPOTENCY_LEVEL"),
        site,
        "option idempotency_level",
        levels,
    );
}
