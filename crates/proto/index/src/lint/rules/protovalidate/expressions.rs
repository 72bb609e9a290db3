//! Rules that are written in CEL.

use foldhash::HashMap;

use super::rules::Rules;
use crate::cel::check::{self as cel, BOOL, Names, STRING, Type};
use crate::schema::options::Constant;
use crate::schema::{self, Field};

/// Checks the `cel` and `cel_expression` of `rules`, and tells whether all of them compile.
pub(super) fn check<'a>(rules: &Rules, variables: &[(&str, Type<'a>)], names: &Names<'a>) -> bool {
    let mut all_compile = true;
    let mut compile = |kind: &str, at: usize, expression: &str| {
        let result = result_type(expression, variables, names);
        for fault in result.as_ref().err().into_iter().flatten() {
            rules.report(
                &format!("{kind}.{at}"),
                format!("{} {fault}", rules.quoted(kind)),
            );
        }
        all_compile &= result.is_ok();
        result.ok()
    };
    for (at, expression) in rules.all("cel_expression").enumerate() {
        compile("cel_expression", at, expression.as_str().unwrap_or("true"));
    }

    let mut ids = HashMap::<_, Vec<_>>::default();
    let name = rules.quoted("cel");
    for (at, rule) in rules
        .all("cel")
        .filter_map(Constant::as_message)
        .enumerate()
    {
        let text = |part| rule.get(part).and_then(Constant::as_str).unwrap_or("");
        let (id, place) = (text("id"), format!("cel.{at}"));
        if id.contains(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it)) {
            let fault = format!("the `id` of {name} may have only A-Z, a-z, 0-9, `.`, `_` and `-`");
            rules.report(&place, fault);
        }
        let result = compile("cel", at, text("expression"));
        if result.is_some_and(|it| !it.fits(&BOOL)) && !text("message").is_empty() {
            let fault =
                format!("{name} gives a string, which is shown instead; remove its `message`");
            rules.report(&place, fault);
        }
        ids.entry(id).or_default().push(place);
    }
    for (id, places) in ids.iter().filter(|it| !it.0.is_empty() && it.1.len() > 1) {
        for place in places {
            rules.report(place, format!("several {name} rules have the id `{id}`"));
        }
    }
    all_compile
}

fn result_type<'a>(
    expression: &str,
    variables: &[(&str, Type<'a>)],
    names: &Names<'a>,
) -> Result<Type<'a>, Vec<String>> {
    if expression.trim().is_empty() {
        return Err(vec!["has an empty expression".into()]);
    }
    match cel::check(expression, variables, names) {
        Ok(result) if result.fits(&BOOL) || result.fits(&STRING) => Ok(result),
        Ok(other) => Err(vec![format!(
            "gives {other}, but must give a bool or a string"
        )]),
        Err(errors) => Err((errors.iter().map(|it| format!("does not compile: {it}"))).collect()),
    }
}

/// Checks the definition of a rule that extends one of the standard kinds, and tells whether it
/// compiles.
pub(super) fn check_predefined<'a>(rule: Field<'a>, rules: &Rules, names: &Names<'a>) -> bool {
    let Some(schema::Type::Message(kind)) = rule.extendee() else {
        return true;
    };
    let this = match kind.full_name().strip_prefix("buf.validate.") {
        None => return true,
        Some("RepeatedRules") => Type::list(Type::Dyn),
        Some("MapRules") => Type::map(Type::Dyn, Type::Dyn),
        // Every other kind has a `const` of the type that it validates.
        Some(_) => {
            (kind.fields().find(|it| it.name() == "const")).map_or(Type::Dyn, Type::of_field)
        }
    };
    let variables = [
        ("this", this),
        ("rule", Type::of_field(rule)),
        ("rules", Type::Message(kind)),
    ];
    check(rules, &variables, names)
}
