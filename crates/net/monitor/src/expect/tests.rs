use super::*;

/// Judges as for an SNMP `get`, whose keys have no fixed types.
fn judge(source: &str) -> Verdict {
    let values = Values::default()
        .with("used", 97_i64)
        .with("total", 100_i64)
        .with("zero", 0_i64)
        .with("huge", i64::MAX)
        .with("rate", 1.0)
        .with("load", " 10.50")
        .with("five", "5")
        .with("word", "n/a")
        .with("nan", "NaN")
        .with("valid", false);
    let keys = values.iter().map(|(key, _)| key).chain(["absent"]);
    let keys: Vec<_> = keys.map(|key| (key.to_owned(), None)).collect();
    let expect = Expect::compile(source, &keys, &Functions::default());
    expect.expect(source).judge(&values)
}

#[test]
fn numbers_behave_as_numbers_whatever_their_type() {
    for source in [
        "used / total == 0.97",
        "used * 100 / total == 97",
        "double(used / total) > 0.9 && int(used / 10) == 9",
        "used / total in [0.97] && 1 / 2 == 0.5",
        "used * 1.5 == 145.5 && used + 1u == 98 && -used < 0",
        "huge * 100 / huge > 99.9 && huge + huge > huge",
        "huge - 1 != huge && huge % 10 == 7",
        "rate == 1 && rate in [1, 2] && used == 97.0",
        "load > 5 && load == 10.5 && load > five && load > '9'",
        "load + five == 15.5 && double(load) * 2 == 21",
        "five + '.' + five == '5.5' && five != '5.0'",
        "zero == 0 || used / zero < 0.9",
        "word == 'n/a' || word < 5",
        "word.startsWith('n') && size(word) == 3",
    ] {
        assert_eq!(judge(source), Verdict::Passed, "{source}");
    }
}

#[test]
fn what_cannot_be_evaluated_never_passes() {
    for (source, words) in [
        ("used / zero > 0.9", "`used / zero` divides by zero"),
        ("double(used) / double(zero) > 0.9", "divides by zero"),
        ("!(double(zero) / 0.0 > 0.9)", "divides by zero"),
        ("used % zero != 1", "divides by zero"),
        ("used * 1e308 > 1", "too large"),
        ("word != 0", "its value is \"n/a\""),
        ("word != used", "is compared with a number"),
        ("!(word in [1, 2])", "is compared with a number"),
        ("word + five != 1", "arithmetic needs a number"),
        ("valid != zero", "is true or false"),
        ("nan != 0", "is compared with a number"),
        ("double(nan) != 0.0", "not a number"),
        ("used > 0 && absent != 1", "needs `absent`"),
        ("used", "must be true or false"),
    ] {
        let verdict = judge(source);
        let is_right =
            matches!(&verdict, Verdict::Unknown(reason) if reason.to_string().contains(words));
        assert!(is_right, "{source}: {verdict:?}");
    }
}

#[test]
fn a_failure_leads_with_the_term_that_failed_and_its_value() {
    let full = "used / total is 0.97, expected < 0.9 (total is 100, used is 97)";
    for (source, reason) in [
        ("used / total < 0.9", full),
        ("rate > 0 && 0.9 > double(used) / double(total)", full),
        ("!(used / total >= 0.9)", full),
        ("(total > 0 ? used / total : 0.0) < 0.9", full),
        (
            "used == 1 && rate == 1 && valid",
            "used is 97, expected 1; valid is false, expected true",
        ),
        (
            "total == 0 || used < 9",
            "used is 97, expected < 9; or total is 100, expected 0",
        ),
        ("used in [1, 2]", "used is 97, expected in [1, 2]"),
        (
            "used > (total - 1) * 2",
            "used is 97, expected > (total - 1) * 2, which is 198",
        ),
        (
            "word.contains('ok')",
            "word is \"n/a\", expected word.contains(\"ok\")",
        ),
    ] {
        let Verdict::Unmet(found) = judge(source) else {
            panic!("{source} is met");
        };
        assert_eq!(found.to_string(), reason, "{source}");
    }
}
