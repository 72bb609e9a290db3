//! The signatures of CEL's functions and operators, with its extension for strings and those of
//! protovalidate.

use super::types::{STRING, Type};

/// Each row has names, and the overloads that all of them have. A name with a leading dot is a
/// method, whose receiver is its first parameter. `a|b` stands for either type. Every `T` of an
/// overload is one type, and `[T]` is a list.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &[&str])] = &[
    ("!_", &["bool: bool"]),
    ("-_", &["int: int", "double: double"]),
    ("_==_ _!=_", &["T T: bool"]),
    ("_?_:_", &["bool T T: T"]),
    ("_<_ _<=_ _>_ _>=_", &[
        "int|uint|double int|uint|double: bool", "bool bool: bool", "string string: bool",
        "bytes bytes: bool", "timestamp timestamp: bool", "duration duration: bool",
    ]),
    ("_+_ _-_ _*_ _/_ _%_", &["int int: int", "uint uint: uint"]),
    ("_+_ _-_ _*_ _/_", &["double double: double"]),
    ("_+_ _-_", &["duration duration: duration", "timestamp duration: timestamp"]),
    ("_+_", &["string string: string", "bytes bytes: bytes", "[T] [T]: [T]", "duration timestamp: timestamp"]),
    ("_-_", &["timestamp timestamp: duration"]),
    ("_[_]", &["[T] int: T", "map T: V"]),
    ("@in", &["T [T]|map: bool"]),
    ("size .size", &["string|bytes|[T]|map: int"]),
    ("type", &["T: type"]),
    ("dyn", &["T: dyn"]),
    ("bool", &["bool|string: bool"]),
    ("bytes", &["bytes|string: bytes"]),
    ("double", &["int|uint|double|string: double"]),
    ("int", &["int|uint|double|string|timestamp|duration: int"]),
    ("uint", &["int|uint|double|string: uint"]),
    ("string", &["int|uint|double|string|bytes|bool|timestamp|duration: string"]),
    ("duration", &["duration|string: duration"]),
    ("timestamp", &["timestamp|string|int: timestamp"]),
    ("matches .matches .contains .startsWith .endsWith", &["string string: bool"]),
    (".contains .startsWith .endsWith", &["bytes bytes: bool"]),
    (".getFullYear .getMonth .getDayOfYear .getDayOfMonth .getDate .getDayOfWeek", &["timestamp: int", "timestamp string: int"]),
    (".getHours .getMinutes .getSeconds .getMilliseconds", &["timestamp|duration: int", "timestamp string: int"]),
    (".lowerAscii .upperAscii .trim .reverse strings.quote", &["string: string"]),
    (".charAt .substring", &["string int: string"]),
    (".substring", &["string int int: string"]),
    (".indexOf .lastIndexOf", &["string string: int", "string string int: int"]),
    (".replace", &["string string string: string", "string string string int: string"]),
    (".split", &["string string: [string]", "string string int: [string]"]),
    (".join", &["[string]: string", "[string] string: string"]),
    (".format", &["string [T]: string"]),
    (".isEmail .isHostname .isUri .isUriRef .isIp .isIpPrefix", &["string: bool"]),
    (".isIp .isIpPrefix", &["string int: bool"]),
    (".isIpPrefix .isHostAndPort", &["string bool: bool"]),
    (".isIpPrefix", &["string int bool: bool"]),
    (".isNan .isInf", &["double: bool"]),
    (".isInf", &["double int: bool"]),
    (".unique", &["[bool]|[int]|[uint]|[double]|[string]|[bytes]: bool"]),
    ("getField", &["T string: dyn"]),
];

pub(super) enum Mismatch {
    NoFunction,
    NoOverload,
}

/// The names of the functions and methods.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let names = FUNCTIONS.iter().flat_map(|(names, _)| names.split(' '));
    names.map(|name| name.trim_start_matches('.'))
}

/// The type of a call. The receiver of a method is the first of its `arguments`.
pub(super) fn resolve<'a>(
    name: &str,
    is_method: bool,
    arguments: &[Type<'a>],
) -> Result<Type<'a>, Mismatch> {
    let is_called =
        |it: &str| it.starts_with('.') == is_method && it.trim_start_matches('.') == name;
    let rows = (FUNCTIONS.iter()).filter(|(names, _)| names.split(' ').any(is_called));
    let overloads = rows.flat_map(|(_, overloads)| *overloads);
    let results = overloads.filter_map(|overload| apply(overload, arguments));
    // Arguments that are known only at run time can fit overloads with different results.
    let result = results.reduce(|a, b| match a.to_string() == b.to_string() {
        true => a,
        false => Type::Dyn,
    });
    result.ok_or_else(|| match names().any(|it| it == name) {
        true => Mismatch::NoOverload,
        false => Mismatch::NoFunction,
    })
}

fn apply<'a>(overload: &'static str, arguments: &[Type<'a>]) -> Option<Type<'a>> {
    let (parameters, result) = overload.split_once(": ")?;
    let mut bound = Bindings {
        element: Type::Free,
        value: Type::Dyn,
    };
    let fits = parameters.split(' ').count() == arguments.len()
        && (parameters.split(' ').zip(arguments))
            .all(|(either, argument)| either.split('|').any(|it| bound.accept(it, argument)));
    fits.then(|| match result {
        "T" => bound.element,
        "V" => bound.value,
        "[T]" => Type::list(bound.element),
        "[string]" => Type::list(STRING),
        "dyn" => Type::Dyn,
        simple => Type::Simple(simple),
    })
}

/// What `T` and `V` stand for. A `map` has keys of `T` and values of `V`.
struct Bindings<'a> {
    element: Type<'a>,
    value: Type<'a>,
}

impl<'a> Bindings<'a> {
    fn accept(&mut self, parameter: &'static str, argument: &Type<'a>) -> bool {
        let element = parameter.strip_prefix('[').map(|it| &it[..it.len() - 1]);
        match (parameter, element, argument) {
            ("T", ..) => (self.element.join(argument))
                .map(|joined| self.element = joined)
                .is_some(),
            ("map", _, Type::Map(parts)) => {
                self.value = parts[1].clone();
                self.accept("T", &parts[0])
            }
            (_, Some(parameter), Type::List(argument)) => self.accept(parameter, argument),
            _ => argument.fits(&Type::Simple(parameter)),
        }
    }
}
