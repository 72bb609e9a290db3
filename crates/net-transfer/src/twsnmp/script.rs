//! A JavaScript expression as CEL: comparisons of variables, numbers, text and arithmetic, joined
//! by `&&`, `||` and `!`. Whatever might mean something else in CEL is refused.

use std::sync::LazyLock;

use regex::Regex;

const MAX_BYTES: usize = 1000;
const MAX_DEPTH: usize = 16;

/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 5] = [
    &["||"],
    &["&&"],
    &["==", "===", "!=", "!==", "<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/"],
];

/// Text has no escapes, since those differ. Any other character is a token that nothing accepts.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let token = r#"[0-9][0-9.]*([eE][+-]?[0-9]+)?|[A-Za-z_][A-Za-z0-9_]*|"[^"\\\n]*"|'[^'\\\n]*'|[=!]==?|[<>]=|&&|\|\||\+\+|--|\S"#;
    Regex::new(token).expect("it is valid")
});

pub(super) enum Term {
    Number(f64),
    Key(String),
    Text(String),
    /// It gives a double.
    Arithmetic(String),
    /// It gives true or false.
    Condition(String),
}

impl Term {
    /// JavaScript has only doubles, where CEL would truncate a quotient and refuse mixed types.
    fn into_double(self) -> Option<String> {
        match self {
            Term::Number(number) => Some(format!("{number:?}")),
            Term::Key(key) => Some(format!("double({key})")),
            Term::Arithmetic(text) => Some(text),
            Term::Text(_) | Term::Condition(_) => None,
        }
    }

    fn into_comparable(self) -> Option<String> {
        match self {
            Term::Number(number) if number.abs() < 1e18 => Some(number.to_string()),
            Term::Key(text) | Term::Text(text) => Some(text),
            other => other.into_double(),
        }
    }

    /// CEL takes no number or text for true.
    fn into_condition(self) -> Option<String> {
        match self {
            Term::Condition(text) => Some(text),
            _ => None,
        }
    }
}

pub(super) fn to_cel(script: &str, variable: &dyn Fn(&str) -> Term) -> Option<String> {
    if script.len() > MAX_BYTES {
        return None;
    }
    let tokens = TOKEN.find_iter(script.trim_end().trim_end_matches(';'));
    let tokens: Vec<_> = tokens.map(|token| token.as_str()).collect();
    let mut parser = Parser {
        tokens: &tokens,
        variable,
    };
    let term = parser.binary(0, 0)?;
    term.into_condition().filter(|_| parser.tokens.is_empty())
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    variable: &'a dyn Fn(&str) -> Term,
}

impl<'a> Parser<'a> {
    fn take_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (token, rest) = self.tokens.split_first().filter(|it| is_wanted(it.0))?;
        self.tokens = rest;
        Some(token)
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<Term> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand(depth);
        };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = self.take_if(|token| operators.contains(&token)) {
            left = combine(left, operator, self.binary(level + 1, depth)?)?;
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<Term> {
        let token = self.take_if(|_| depth < MAX_DEPTH)?;
        Some(match token.as_bytes() {
            b"(" => {
                let inner = self.binary(0, depth + 1)?;
                self.take_if(|token| token == ")")?;
                match inner {
                    Term::Arithmetic(text) => Term::Arithmetic(format!("({text})")),
                    Term::Condition(text) => Term::Condition(format!("({text})")),
                    atom => atom,
                }
            }
            b"!" => Term::Condition(format!("!{}", self.operand(depth + 1)?.into_condition()?)),
            b"-" => match self.operand(depth + 1)? {
                Term::Number(number) => Term::Number(-number),
                other => Term::Arithmetic(format!("-{}", other.into_double()?)),
            },
            b"true" | b"false" => Term::Condition(token.to_owned()),
            // Octal.
            [b'0', b'0'..=b'9', ..] => return None,
            [b'0'..=b'9', ..] => number(token.parse().ok()?)?,
            [b'"' | b'\'', _, ..] => Term::Text(token.to_owned()),
            [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => (self.variable)(token),
            _ => return None,
        })
    }
}

fn number(value: f64) -> Option<Term> {
    value.is_finite().then_some(Term::Number(value))
}

fn combine(left: Term, operator: &str, right: Term) -> Option<Term> {
    let join = |show: fn(Term) -> Option<String>, left, right| {
        let operator = operator.replace("===", "==").replace("!==", "!=");
        Some(format!("{} {operator} {}", show(left)?, show(right)?))
    };
    match (left, operator, right) {
        (Term::Number(a), "+", Term::Number(b)) => number(a + b),
        (Term::Number(a), "-", Term::Number(b)) => number(a - b),
        (Term::Number(a), "*", Term::Number(b)) => number(a * b),
        (Term::Number(a), "/", Term::Number(b)) => number(a / b),
        (a, "+" | "-" | "*" | "/", b) => join(Term::into_double, a, b).map(Term::Arithmetic),
        (a, "&&" | "||", b) => join(Term::into_condition, a, b).map(Term::Condition),
        (a, _, b) => join(Term::into_comparable, a, b).map(Term::Condition),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cel(script: &str) -> Option<String> {
        to_cel(script, &|name| Term::Key(name.to_owned()))
    }

    #[test]
    fn a_simple_expression_keeps_its_meaning() {
        for (script, expected) in [
            ("code === 200;\n", "code == 200"),
            ("a!=='=== x'||!(b>=-1.5)", "a != '=== x' || !(b >= -1.5)"),
            ("rtt < 250 * 1000 * 1000", "rtt < 250000000"),
            (
                "100 * (used / size) < 90.0",
                "100.0 * (double(used) / double(size)) < 90",
            ),
            ("a - (1 - 3) > 1 / 2", "double(a) - -2.0 > 0.5"),
        ] {
            assert_eq!(cel(script).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_would_mean_something_else_is_refused() {
        let deep = format!("{}a > 1{}", "(".repeat(400), ")".repeat(400));
        for script in [
            "count",
            "!count",
            "a = 1",
            "a < b < c",
            "a > 010",
            "a > 0x10",
            "a > 1 / 0",
            "a + 'x' == b",
            "a == '\\u0041'",
            "a.length > 1",
            "f(a) > 1",
            "a > 1; b > 2",
            "a > 1 // why",
            "a --b > 1",
            "(a > 1",
            "a == \"",
            &deep,
        ] {
            assert_eq!(cel(script), None, "{script}");
        }
    }
}
