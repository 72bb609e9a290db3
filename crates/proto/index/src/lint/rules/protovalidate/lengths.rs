//! The rules of strings and bytes.

use super::rules::Rules;
use crate::cel::re2_syntax;
use crate::schema::options::Constant;

const MOST_BYTES_PER_CHARACTER: i128 = 4;

/// Tells whether the rules compile.
pub(super) fn check(rules: &Rules) -> bool {
    rules.check_const();
    check_lengths(rules, "len", "min_len", "max_len");
    check_lengths(rules, "len_bytes", "min_bytes", "max_bytes");
    rules.check_order("min_len", "max_bytes");
    if (rules.integer("min_bytes").zip(rules.integer("max_len")))
        .is_some_and(|(bytes, characters)| bytes > characters * MOST_BYTES_PER_CHARACTER)
    {
        rules.report_conflict("min_bytes", "max_len");
    }
    for name in ["prefix", "suffix", "contains"] {
        check_part(rules, name);
    }
    if matches!(rules.get("strict"), Some(Constant::Bool(false)))
        && rules.integer("well_known_regex").unwrap_or(0) == 0
    {
        let fault = format!(
            "{} applies only to `well_known_regex`",
            rules.quoted("strict")
        );
        rules.report("strict", fault);
    }
    let pattern = rules.get("pattern").and_then(Constant::as_str);
    let Some(Err(why)) = pattern.map(re2_syntax::check) else {
        return true;
    };
    rules.report(
        "pattern",
        format!("{} does not compile: {why}", rules.quoted("pattern")),
    );
    false
}

fn check_lengths(rules: &Rules, exact: &str, least: &str, most: &str) {
    for bound in [least, most] {
        if rules.get(exact).is_some() && rules.get(bound).is_some() {
            let fault = format!(
                "{} adds nothing to `{exact}`; remove it",
                rules.quoted(bound)
            );
            rules.report(bound, fault);
        }
    }
    rules.check_order(least, most);
    if rules.integer(least).is_some() && rules.integer(least) == rules.integer(most) {
        rules.report_both([least, most], &format!("are equal; use `{exact}`"));
    }
}

/// A part that every valid value must have.
fn check_part(rules: &Rules, name: &str) {
    let report = |fault: String| {
        rules.report(
            name,
            format!("{} {fault}, so no value is valid", rules.quoted(name)),
        );
    };
    let lengths = match rules.get(name) {
        Some(Constant::String(text)) => {
            let banned = rules.get("not_contains").and_then(Constant::as_str);
            if banned.is_some_and(|banned| text.contains(banned)) {
                report("has in it the text of `not_contains`".into());
            }
            [text.chars().count(), text.len()]
        }
        Some(Constant::Bytes(bytes)) => [bytes.len(); 2],
        _ => return,
    };
    for (limit, length) in ["max_len", "max_bytes"].into_iter().zip(lengths) {
        if let Some(most) = rules.integer(limit).filter(|most| *most < length as i128) {
            report(format!(
                "has a length of {length}, above `{limit}` = {most}"
            ));
        }
    }
}
