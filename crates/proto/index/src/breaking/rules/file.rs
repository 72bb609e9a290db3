//! The package, the syntax, and the options that shape generated code.

use proto_syntax::Edition;

use crate::breaking::report::{Report, Rule, Site};
use crate::breaking::settings;
use crate::schema::{Item, SchemaFile};

/// Each with its default and its rule.
const OPTIONS: [(&str, &str, &str); 16] = [
    ("cc_enable_arenas", "true", "FILE_SAME_CC_ENABLE_ARENAS"),
    (
        "cc_generic_services",
        "false",
        "FILE_SAME_CC_GENERIC_SERVICES",
    ),
    ("csharp_namespace", "", "FILE_SAME_CSHARP_NAMESPACE"),
    ("go_package", "", "FILE_SAME_GO_PACKAGE"),
    (
        "java_generic_services",
        "false",
        "FILE_SAME_JAVA_GENERIC_SERVICES",
    ),
    (
        "java_multiple_files",
        "false",
        "FILE_SAME_JAVA_MULTIPLE_FILES",
    ),
    ("java_outer_classname", "", "FILE_SAME_JAVA_OUTER_CLASSNAME"),
    ("java_package", "", "FILE_SAME_JAVA_PACKAGE"),
    ("objc_class_prefix", "", "FILE_SAME_OBJC_CLASS_PREFIX"),
    ("optimize_for", "SPEED", "FILE_SAME_OPTIMIZE_FOR"),
    ("php_class_prefix", "", "FILE_SAME_PHP_CLASS_PREFIX"),
    (
        "php_metadata_namespace",
        "",
        "FILE_SAME_PHP_METADATA_NAMESPACE",
    ),
    ("php_namespace", "", "FILE_SAME_PHP_NAMESPACE"),
    (
        "py_generic_services",
        "false",
        "FILE_SAME_PY_GENERIC_SERVICES",
    ),
    ("ruby_package", "", "FILE_SAME_RUBY_PACKAGE"),
    ("swift_prefix", "", "FILE_SAME_SWIFT_PREFIX"),
];

pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    old: SchemaFile<'a>,
    new: SchemaFile<'a>,
) {
    let files = [old, new];
    let site = Site::changed(Item::File(old), Item::File(new));
    let syntax = new.syntax();

    let package = (syntax.tree().package)
        .map(|name| settings::statement_start(syntax, name.0.start, "package"));
    report.same(
        Rule::wire("FILE_SAME_PACKAGE"),
        site.at(package),
        "package",
        files.map(SchemaFile::package),
    );

    let syntaxes = files.map(|file| match file.syntax().tree().edition {
        Edition::Proto2 => "proto2",
        Edition::Proto3 => "proto3",
        _ => "editions",
    });
    report.same(
        Rule::source("FILE_SAME_SYNTAX"),
        site.at(syntax_start(new))
            .added_if(syntax_start(old).is_none()),
        "syntax",
        syntaxes,
    );

    for (name, default, id) in OPTIONS {
        let values =
            files.map(|file| settings::text(Item::File(file), &[name]).unwrap_or(default.into()));
        let site = site.at_option(&[name]);
        report.same(
            Rule::source(id),
            site,
            format_args!("option {name}"),
            values,
        );
    }
}

fn syntax_start(file: SchemaFile) -> Option<u32> {
    let syntax = file.syntax();
    syntax.token_starts(0).next().filter(|&first| {
        let text = &syntax.source()[first as usize..];
        text.starts_with("syntax") || text.starts_with("edition")
    })
}
