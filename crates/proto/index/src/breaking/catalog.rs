//! buf's rules and categories in each version of `buf.yaml`, as `buf config ls-breaking-rules`
//! lists them.

use crate::buf::Version;

const FILE: u8 = 1;
const PACKAGE: u8 = 2;
const WIRE_JSON: u8 = 4;
const WIRE: u8 = 8;
const CSR: u8 = 16;
const SOURCE: u8 = FILE | PACKAGE;
const JSON: u8 = SOURCE | WIRE_JSON;
const ALL: u8 = JSON | WIRE;

/// The rules of v2, by the categories that they are in.
const RULES: [(u8, &str); 11] = [
    (FILE, "EXTENSION_NO_DELETE SERVICE_NO_DELETE"),
    (
        FILE | CSR,
        "ENUM_NO_DELETE FILE_NO_DELETE MESSAGE_NO_DELETE",
    ),
    (
        SOURCE,
        "ENUM_SAME_TYPE FIELD_SAME_CARDINALITY FIELD_SAME_CPP_STRING_TYPE FIELD_SAME_JSTYPE \
         FIELD_SAME_JAVA_UTF8_VALIDATION FIELD_SAME_UTF8_VALIDATION FILE_SAME_CC_ENABLE_ARENAS \
         FILE_SAME_CC_GENERIC_SERVICES FILE_SAME_CSHARP_NAMESPACE FILE_SAME_GO_PACKAGE \
         FILE_SAME_JAVA_GENERIC_SERVICES FILE_SAME_JAVA_MULTIPLE_FILES FILE_SAME_JAVA_PACKAGE \
         FILE_SAME_JAVA_OUTER_CLASSNAME FILE_SAME_OBJC_CLASS_PREFIX FILE_SAME_OPTIMIZE_FOR \
         FILE_SAME_PHP_CLASS_PREFIX FILE_SAME_PHP_METADATA_NAMESPACE FILE_SAME_PHP_NAMESPACE \
         FILE_SAME_PY_GENERIC_SERVICES FILE_SAME_RUBY_PACKAGE FILE_SAME_SWIFT_PREFIX RPC_NO_DELETE",
    ),
    (
        SOURCE | CSR,
        "ENUM_VALUE_NO_DELETE EXTENSION_MESSAGE_NO_DELETE FIELD_NO_DELETE FIELD_SAME_TYPE \
         FILE_SAME_SYNTAX MESSAGE_NO_REMOVE_STANDARD_DESCRIPTOR_ACCESSOR ONEOF_NO_DELETE",
    ),
    (
        JSON | CSR,
        "ENUM_SAME_JSON_FORMAT ENUM_VALUE_SAME_JSON_NAME ENUM_VALUE_SAME_NAME \
         FIELD_SAME_JSON_NAME FIELD_SAME_NAME MESSAGE_SAME_JSON_FORMAT",
    ),
    (
        ALL | CSR,
        "FIELD_SAME_DEFAULT FIELD_SAME_ONEOF FILE_SAME_PACKAGE MESSAGE_SAME_REQUIRED_FIELDS \
         RESERVED_ENUM_NO_DELETE RESERVED_MESSAGE_NO_DELETE RPC_SAME_CLIENT_STREAMING \
         RPC_SAME_IDEMPOTENCY_LEVEL RPC_SAME_REQUEST_TYPE RPC_SAME_RESPONSE_TYPE \
         RPC_SAME_SERVER_STREAMING",
    ),
    (
        PACKAGE,
        "PACKAGE_ENUM_NO_DELETE PACKAGE_EXTENSION_NO_DELETE PACKAGE_MESSAGE_NO_DELETE \
         PACKAGE_NO_DELETE PACKAGE_SERVICE_NO_DELETE",
    ),
    (
        WIRE_JSON | CSR,
        "ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED FIELD_NO_DELETE_UNLESS_NAME_RESERVED \
         FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY FIELD_WIRE_JSON_COMPATIBLE_TYPE",
    ),
    (
        WIRE_JSON | WIRE | CSR,
        "ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED",
    ),
    (
        WIRE,
        "FIELD_WIRE_COMPATIBLE_CARDINALITY FIELD_WIRE_COMPATIBLE_TYPE",
    ),
    // It is deprecated, and finds nothing.
    (0, "MESSAGE_SAME_MESSAGE_SET_WIRE_FORMAT"),
];

/// The rules that `name` stands for, or `None` if this version does not know it.
pub(super) fn expand(version: Version, name: &str) -> Option<Vec<&'static str>> {
    let is_v2 = version == Version::V2;
    let category = match name {
        "FILE" => FILE,
        "PACKAGE" => PACKAGE,
        "WIRE_JSON" => WIRE_JSON,
        "WIRE" => WIRE,
        "CSR" if is_v2 => CSR,
        _ if !is_v2 && let Some(rules) = replacements(name) => return Some(rules),
        _ => 0,
    };
    let rules: Vec<_> = rules(version)
        .filter(|&(rule, categories)| rule == name || categories & category != 0)
        .map(|(rule, _)| rule)
        .collect();
    (!rules.is_empty()).then_some(rules)
}

fn rules(version: Version) -> impl Iterator<Item = (&'static str, u8)> {
    let of_v2 = (RULES.into_iter())
        .flat_map(|(categories, rules)| rules.split(' ').map(move |rule| (rule, categories)));
    of_v2.filter_map(move |(rule, categories)| match (version, rule) {
        (
            Version::V1beta1 | Version::V1,
            "EXTENSION_NO_DELETE"
            | "PACKAGE_EXTENSION_NO_DELETE"
            | "ENUM_VALUE_SAME_JSON_NAME"
            | "FIELD_SAME_DEFAULT",
        )
        | (Version::V1beta1, "FIELD_WIRE_COMPATIBLE_TYPE" | "FIELD_WIRE_JSON_COMPATIBLE_TYPE") => {
            None
        }
        (Version::V1beta1, "FIELD_SAME_TYPE" | "FIELD_SAME_CARDINALITY") => Some((rule, ALL)),
        (Version::V1beta1, "FILE_SAME_PACKAGE") => Some((rule, FILE)),
        _ => Some((rule, categories)),
    })
}

/// What a deprecated name means in the versions that still take it.
fn replacements(name: &str) -> Option<Vec<&'static str>> {
    Some(match name {
        "FIELD_SAME_CTYPE" => vec!["FIELD_SAME_CPP_STRING_TYPE"],
        "FIELD_SAME_LABEL" => super::rules::field::CARDINALITY.into(),
        "FILE_SAME_JAVA_STRING_CHECK_UTF8" => vec!["FIELD_SAME_JAVA_UTF8_VALIDATION"],
        "FILE_SAME_PHP_GENERIC_SERVICES" => Vec::new(),
        _ => return None,
    })
}
