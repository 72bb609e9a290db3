//! Services: their suffix, streams, and the names of requests and responses.

use super::methods_of;
use super::unique_payloads::EMPTY;
use crate::lint::case::Case;
use crate::lint::linter::Linter;
use crate::lint::statement;
use crate::schema::Method;

pub(in crate::lint) fn suffix(linter: &mut Linter) {
    let (syntax, suffix) = (linter.syntax, &linter.settings.service_suffix);
    for service in &syntax.tree().services {
        let name = syntax.text(service.name);
        if !name.ends_with(suffix) {
            let message = format!("service `{name}` lacks the suffix; name it `{name}{suffix}`");
            linter.report(service.name, message);
        }
    }
}

pub(in crate::lint) fn no_client_streaming(linter: &mut Linter) {
    for method in methods_of(linter.file).filter(|it| it.syntax.input.streaming) {
        report_stream(linter, method, "takes");
    }
}

pub(in crate::lint) fn no_server_streaming(linter: &mut Linter) {
    for method in methods_of(linter.file).filter(|it| it.syntax.output.streaming) {
        report_stream(linter, method, "returns");
    }
}

fn report_stream(linter: &mut Linter, method: Method, verb: &str) {
    linter.report(
        statement::declaration(linter.syntax, method.syntax.comments),
        format!(
            "RPC `{}` {verb} a stream; use one message instead",
            method.name()
        ),
    );
}

pub(in crate::lint) fn request_name(linter: &mut Linter) {
    for method in methods_of(linter.file) {
        if !(linter.settings.allows_empty_requests && method.input().message.name() == EMPTY) {
            check_name(linter, method, method.syntax.input, "Request");
        }
    }
}

pub(in crate::lint) fn response_name(linter: &mut Linter) {
    for method in methods_of(linter.file) {
        if !(linter.settings.allows_empty_responses && method.output().message.name() == EMPTY) {
            check_name(linter, method, method.syntax.output, "Response");
        }
    }
}

fn check_name(linter: &mut Linter, method: Method, payload: proto_syntax::Payload, suffix: &str) {
    let written = linter.syntax.name(payload.message);
    let name = written.rsplit('.').next().unwrap_or_default();
    let rpc = Case::Pascal.convert(method.name());
    let service = Case::Pascal.convert(linter.syntax.text(method.service.syntax.name));
    let prefix = name
        .strip_suffix(suffix)
        .and_then(|it| it.strip_suffix(&*rpc));
    if !prefix.is_some_and(|prefix| prefix.is_empty() || prefix == service) {
        let message = format!(
            "`{name}` is not named for its RPC; use a message `{rpc}{suffix}` or `{service}{rpc}{suffix}`"
        );
        linter.report(payload.message.0, message);
    }
}
