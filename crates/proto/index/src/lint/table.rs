//! Every built-in rule, with its categories in each version of `buf.yaml`.
//!
//! <https://buf.build/docs/lint/rules/>

use self::Check::{File, Module, Nothing, Package};
use super::linter::{Linter, ModuleLinter};
use super::rules::{
    agreement, comments, enums, fields, header, imports, names, protovalidate, services,
    unique_payloads, unused_imports,
};
use crate::buf::Version;

pub(super) struct Rule {
    pub(super) name: &'static str,
    /// In v1beta1, v1 and v2.
    categories: [Categories; 3],
    pub(super) check: Check,
}

#[derive(Clone, Copy)]
pub(super) enum Check {
    /// The rule reads one file and what that imports.
    File(fn(&mut Linter)),
    /// The rule compares the files of one package. Those that state none count as one.
    Package(Comparison),
    /// The rule compares the files of a module.
    Module(Comparison),
    /// buf still accepts the name of a deprecated rule, and checks nothing for it.
    Nothing,
}

pub(super) type Comparison = fn(&mut ModuleLinter);

type Categories = Option<&'static [&'static str]>;

/// The version does not have the rule.
const ABSENT: Categories = None;
const BY_NAME: Categories = Some(&[]);
const MINIMAL: Categories = Some(&["MINIMAL", "BASIC", "STANDARD"]);
const BASIC: Categories = Some(&["BASIC", "STANDARD"]);
const STANDARD: Categories = Some(&["STANDARD"]);
const COMMENTS: Categories = Some(&["COMMENTS"]);
const UNARY_RPC: Categories = Some(&["UNARY_RPC"]);

// Only v1beta1 has these categories.
const FILE_LAYOUT: Categories = Some(&["FILE_LAYOUT", "MINIMAL", "BASIC", "STANDARD"]);
const AFFINITY: Categories = Some(&["PACKAGE_AFFINITY", "MINIMAL", "BASIC", "STANDARD"]);
const SENSIBLE: Categories = Some(&["SENSIBLE", "MINIMAL", "BASIC", "STANDARD"]);
const STYLE_BASIC: Categories = Some(&["STYLE_BASIC", "STYLE_STANDARD", "BASIC", "STANDARD"]);
const STYLE_STANDARD: Categories = Some(&["STYLE_STANDARD", "STANDARD"]);
const OTHER: Categories = Some(&["OTHER"]);

const fn rule(name: &'static str, categories: [Categories; 3], check: Check) -> Rule {
    Rule {
        name,
        categories,
        check,
    }
}

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    rule("COMMENT_ENUM", [COMMENTS, COMMENTS, COMMENTS], File(comments::enums)),
    rule("COMMENT_ENUM_VALUE", [COMMENTS, COMMENTS, COMMENTS], File(comments::values)),
    rule("COMMENT_FIELD", [COMMENTS, COMMENTS, COMMENTS], File(comments::fields)),
    rule("COMMENT_MESSAGE", [COMMENTS, COMMENTS, COMMENTS], File(comments::messages)),
    rule("COMMENT_ONEOF", [COMMENTS, COMMENTS, COMMENTS], File(comments::oneofs)),
    rule("COMMENT_RPC", [COMMENTS, COMMENTS, COMMENTS], File(comments::methods)),
    rule("COMMENT_SERVICE", [COMMENTS, COMMENTS, COMMENTS], File(comments::services)),
    rule("DIRECTORY_SAME_PACKAGE", [FILE_LAYOUT, MINIMAL, MINIMAL], Module(agreement::package)),
    rule("ENUM_FIRST_VALUE_ZERO", [OTHER, BASIC, BASIC], File(enums::first_value_zero)),
    rule("ENUM_NO_ALLOW_ALIAS", [SENSIBLE, BASIC, BASIC], File(enums::no_allow_alias)),
    rule("ENUM_PASCAL_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::enums)),
    rule("ENUM_VALUE_PREFIX", [STYLE_STANDARD, STANDARD, STANDARD], File(enums::value_prefix)),
    rule("ENUM_VALUE_UPPER_SNAKE_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::values)),
    rule("ENUM_ZERO_VALUE_SUFFIX", [STYLE_STANDARD, STANDARD, STANDARD], File(enums::zero_value_suffix)),
    rule("FIELD_LOWER_SNAKE_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::fields)),
    rule("FIELD_NOT_REQUIRED", [ABSENT, ABSENT, BASIC], File(fields::not_required)),
    rule("FIELD_NO_DESCRIPTOR", [SENSIBLE, ABSENT, ABSENT], File(fields::no_descriptor)),
    rule("FILE_LOWER_SNAKE_CASE", [STYLE_STANDARD, STANDARD, STANDARD], File(names::file)),
    rule("IMPORT_NO_PUBLIC", [SENSIBLE, BASIC, BASIC], File(imports::no_public)),
    rule("IMPORT_NO_WEAK", [BY_NAME, BY_NAME, BY_NAME], Nothing),
    rule("IMPORT_USED", [ABSENT, BASIC, BASIC], File(unused_imports::check)),
    rule("MESSAGE_PASCAL_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::messages)),
    rule("ONEOF_LOWER_SNAKE_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::oneofs)),
    rule("PACKAGE_DEFINED", [SENSIBLE, MINIMAL, MINIMAL], File(header::package_defined)),
    rule("PACKAGE_DIRECTORY_MATCH", [FILE_LAYOUT, MINIMAL, MINIMAL], File(header::directory_match)),
    rule("PACKAGE_LOWER_SNAKE_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::package)),
    rule("PACKAGE_NO_IMPORT_CYCLE", [ABSENT, BY_NAME, MINIMAL], Module(imports::no_package_cycle)),
    rule("PACKAGE_SAME_CSHARP_NAMESPACE", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "csharp_namespace"))),
    rule("PACKAGE_SAME_DIRECTORY", [FILE_LAYOUT, MINIMAL, MINIMAL], Package(agreement::directory)),
    rule("PACKAGE_SAME_GO_PACKAGE", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "go_package"))),
    rule("PACKAGE_SAME_JAVA_MULTIPLE_FILES", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "java_multiple_files"))),
    rule("PACKAGE_SAME_JAVA_PACKAGE", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "java_package"))),
    rule("PACKAGE_SAME_PHP_NAMESPACE", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "php_namespace"))),
    rule("PACKAGE_SAME_RUBY_PACKAGE", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "ruby_package"))),
    rule("PACKAGE_SAME_SWIFT_PREFIX", [AFFINITY, BASIC, BASIC], Package(|it| agreement::option(it, "swift_prefix"))),
    rule("PACKAGE_VERSION_SUFFIX", [STYLE_STANDARD, STANDARD, STANDARD], File(header::version_suffix)),
    rule("PROTOVALIDATE", [ABSENT, STANDARD, STANDARD], File(protovalidate::check)),
    rule("RPC_NO_CLIENT_STREAMING", [UNARY_RPC, UNARY_RPC, UNARY_RPC], File(services::no_client_streaming)),
    rule("RPC_NO_SERVER_STREAMING", [UNARY_RPC, UNARY_RPC, UNARY_RPC], File(services::no_server_streaming)),
    rule("RPC_PASCAL_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::methods)),
    rule("RPC_REQUEST_RESPONSE_UNIQUE", [STYLE_STANDARD, STANDARD, STANDARD], Module(unique_payloads::check)),
    rule("RPC_REQUEST_STANDARD_NAME", [STYLE_STANDARD, STANDARD, STANDARD], File(services::request_name)),
    rule("RPC_RESPONSE_STANDARD_NAME", [STYLE_STANDARD, STANDARD, STANDARD], File(services::response_name)),
    rule("SERVICE_PASCAL_CASE", [STYLE_BASIC, BASIC, BASIC], File(names::services)),
    rule("SERVICE_SUFFIX", [STYLE_STANDARD, STANDARD, STANDARD], File(services::suffix)),
    rule("STABLE_PACKAGE_NO_IMPORT_UNSTABLE", [ABSENT, ABSENT, BY_NAME], Module(imports::no_unstable)),
    rule("SYNTAX_SPECIFIED", [ABSENT, BASIC, BASIC], File(header::syntax_specified)),
];

impl Rule {
    /// The rule's own name and its categories, or nothing if the version lacks it.
    fn names(&self, version: Version) -> impl Iterator<Item = &'static str> {
        let categories = self.categories[version as usize].into_iter();
        categories.flat_map(|categories| categories.iter().copied().chain([self.name]))
    }
}

/// The names of a version's rules and categories, with repeats.
pub(super) fn names(version: Version) -> impl Iterator<Item = &'static str> {
    RULES.iter().flat_map(move |rule| rule.names(version))
}

/// The rules that a rule's or a category's name stands for, or `None` if the version lacks it.
pub(super) fn expand(name: &str, version: Version) -> Option<Vec<&'static str>> {
    let name = match name {
        "DEFAULT" => "STANDARD",
        "STYLE_DEFAULT" => "STYLE_STANDARD",
        current => current,
    };
    let named = (RULES.iter()).filter(|rule| rule.names(version).any(|it| it == name));
    Some(named.map(|rule| rule.name).collect()).filter(|rules: &Vec<_>| !rules.is_empty())
}
