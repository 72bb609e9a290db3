//! <https://protovalidate.com/reference/cel_extensions/>

use std::sync::Arc;

use ::cel::common::functions::Function;
use ::cel::common::types::{BYTES_TYPE, CelBool, CelBytes, DYN_TYPE, STRING_TYPE};
use ::cel::common::value::CowVal;
use ::cel::extractors::{Arguments, This};
use ::cel::{Context, DeclarationError, Env, ExecutionError, Value};

use super::{formats, re2};

type Text = This<Arc<String>>;
type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub(super) fn add_functions(context: &mut Context) -> Result<(), DeclarationError> {
    // The crate's own `matches` compiles its pattern at each call, and not by RE2's syntax.
    context.add_function("matches", |This(text): Text, pattern: Arc<String>| {
        let found = re2::is_match(&pattern, &text).map(Value::Bool);
        found.ok_or_else(|| ExecutionError::function_error("matches", "the pattern is invalid"))
    })?;
    context.add_function("isEmail", |This(text): Text| formats::is_email(&text))?;
    context.add_function("isHostname", |This(text): Text| formats::is_hostname(&text))?;
    context.add_function("isUri", |This(text): Text| formats::is_uri(&text))?;
    context.add_function("isUriRef", |This(text): Text| formats::is_uri_ref(&text))?;
    context.add_function("isHostAndPort", |This(text): Text, needs_port: bool| {
        formats::is_host_and_port(&text, needs_port)
    })?;
    context.add_function("isIp", |This(text): Text, Arguments(rest): Arguments| {
        formats::is_ip(&text, integer(&rest))
    })?;
    context.add_function(
        "isIpPrefix",
        |This(text): Text, Arguments(rest): Arguments| {
            formats::is_ip_prefix(&text, integer(&rest), rest.contains(&Value::Bool(true)))
        },
    )?;
    context.add_function("isNan", |This(number): This<f64>| number.is_nan())?;
    context.add_function(
        "isInf",
        |This(number): This<f64>, Arguments(sign): Arguments| {
            number.is_infinite() && number.signum() * integer(&sign) as f64 >= 0.0
        },
    )?;
    context.add_function("unique", |This(items): This<Arc<Vec<Value>>>| {
        // Numbers of different types can be equal.
        super::is_unique(&items, |item| match item {
            Value::Int(number) => (*number as f64).to_string(),
            Value::UInt(number) => (*number as f64).to_string(),
            Value::Float(number) => (number + 0.0).to_string(),
            Value::String(_) | Value::Bytes(_) => format!("{item:?}"),
            _ => String::new(),
        })
    })
}

/// The optional integer that comes first, which is 0 for "either".
fn integer(arguments: &[Value]) -> i64 {
    match arguments.first() {
        Some(Value::Int(number)) => *number,
        _ => 0,
    }
}

pub(super) fn add_overloads(environment: &mut Env) -> Result<(), DeclarationError> {
    let on_bytes: [(&str, Function); 3] = [
        ("startsWith", |it| test_bytes(&it, <[u8]>::starts_with)),
        ("endsWith", |it| test_bytes(&it, <[u8]>::ends_with)),
        ("contains", |it| {
            test_bytes(&it, |all, part| memchr::memmem::find(all, part).is_some())
        }),
    ];
    for (name, function) in on_bytes {
        let id = format!("bytes_{name}");
        environment.add_member_overload(name, &id, BYTES_TYPE, vec![BYTES_TYPE], function)?;
    }
    environment.add_overload(
        "getField",
        "getField",
        vec![DYN_TYPE, STRING_TYPE],
        get_field,
    )
}

fn test_bytes<'b, 'v>(
    arguments: &[CowVal<'b, 'v>],
    test: fn(&[u8], &[u8]) -> bool,
) -> Outcome<'b, 'v> {
    let bytes = |at: usize| Some(arguments[at].downcast_ref::<CelBytes>()?.inner());
    let holds = bytes(0).zip(bytes(1)).is_some_and(|(a, b)| test(a, b));
    Ok(CowVal::owned(CelBool::from(holds)))
}

fn get_field<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let message = (arguments[0].as_indexer())
        .ok_or_else(|| ExecutionError::function_error("getField", "it takes a message"))?;
    Ok(CowVal::Owned(
        message.get(arguments[1].as_ref())?.into_owned(),
    ))
}
