//! Finds the type of an expression, and the errors that cel-go would find in compiling it.
//!
//! What cannot be known, such as a type from an absent file, is `dyn`, and so gives no error.

mod checker;
mod literals;
mod names;
mod overloads;
mod types;

use std::sync::LazyLock;

use ::cel::{Env, ParseError};

use self::checker::Checker;
pub(crate) use self::literals::TIMESTAMP_SECONDS;
pub(crate) use self::names::Names;
pub(crate) use self::types::{BOOL, STRING, Type};

/// It has no macros, so that an error can speak of `all` or `filter` and not of their expansions.
static SYNTAX: LazyLock<Env> = LazyLock::new(|| Env::default().with_optional_support(false));

/// Checks an expression that may use `variables` and `now`. An error may be listed more than once.
pub(crate) fn check<'a>(
    expression: &str,
    variables: &[(&str, Type<'a>)],
    names: &Names<'a>,
) -> Result<Type<'a>, Vec<String>> {
    let parser = || SYNTAX.parser().enable_ident_escape_syntax(true);
    match super::with_enough_stack(expression, || parser().parse(expression)) {
        Ok(root) => Checker::run(&root, variables, names),
        // cel-go goes deeper than this parser does.
        Err(failure) if failure.errors.iter().any(is_too_deep) => Ok(Type::Dyn),
        Err(failure) => Err(syntax_errors(&failure.errors)),
    }
}

fn is_too_deep(error: &ParseError) -> bool {
    error.to_string().contains("Recursion limit")
}

/// The parser also complains of each part that an error left incomplete, and lists every token that
/// could have come. Neither is of help.
fn syntax_errors(errors: &[ParseError]) -> Vec<String> {
    let is_cause = |error: &ParseError| !error.msg.starts_with("Incomplete");
    let has_cause = errors.iter().any(is_cause);
    let brief = |error: &ParseError| {
        let text = error.msg.trim_start_matches("Syntax error: ");
        let text = text.split_once(" expecting {").map_or(text, |it| it.0);
        format!("{:.120}", text.replace('\n', " "))
    };
    let causes = errors.iter().filter(|it| is_cause(it) || !has_cause);
    causes.map(brief).collect()
}
