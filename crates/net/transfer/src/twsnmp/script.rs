//! A script as CEL: assignments, and then a condition made of variables, numbers, text, arithmetic,
//! comparisons, `&&`, `||`, `!` and `?:`. Whatever might mean something else in CEL is refused.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

const MAX_BYTES: usize = 1000;
const MAX_DEPTH: usize = 16;

/// The operators go from the loosest binding to the tightest.
const OPERATORS: [&[&str]; 5] = [
    &["||"],
    &["&&"],
    &["==", "===", "!=", "!==", "<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/"],
];

/// Text has no escapes, since those differ. Any other character is a token that nothing accepts.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let token = r#"//.*|(?s:/\*.*?\*/)|[0-9][0-9.]*([eE][+-]?[0-9]+)?|[A-Za-z_][A-Za-z0-9_]*|"[^"\\\n]*"|'[^'\\\n]*'|[=!]==?|[<>]=|&&|\|\||\+\+|--|\S"#;
    Regex::new(token).expect("it is valid")
});

#[derive(Clone)]
pub(super) enum Term {
    Number(f64),
    Key(String),
    Text(String),
    /// The term gives a double.
    Arithmetic(String),
    /// The term gives true or false.
    Condition(String),
}

impl Term {
    /// JavaScript has only doubles.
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

    fn grouped(self) -> Term {
        match self {
            Term::Arithmetic(text) => Term::Arithmetic(format!("({text})")),
            Term::Condition(text) => Term::Condition(format!("({text})")),
            atom => atom,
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
    let tokens = TOKEN.find_iter(script).map(|token| token.as_str());
    let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
    let tokens: Vec<_> = tokens.filter(|token| !is_comment(token)).collect();
    let mut parser = Parser {
        tokens: &tokens,
        variable,
        assigned: HashMap::new(),
        divisors: BTreeSet::new(),
        compared: BTreeSet::new(),
    };
    while parser.statement()? {}
    let term = parser.expression(0)?;
    let is_last = parser.tokens.iter().all(|token| *token == ";");
    let condition = term.into_condition().filter(|_| is_last)?;
    // There a division by zero gives NaN or infinity, and fails its limit. Here it has no value.
    // A script that tests its divisor has its own rule for that.
    let unguarded = parser.divisors.difference(&parser.compared);
    let used = unguarded.filter(|divisor| condition.contains(&format!("/ {divisor}")));
    let guards = String::from_iter(used.map(|divisor| format!("{divisor} != 0 && ")));
    Some(match guards.is_empty() {
        true => condition,
        false => format!("{guards}({condition})"),
    })
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    variable: &'a dyn Fn(&str) -> Term,
    /// CEL has no variables of its own, so each use gets a copy of the value.
    assigned: HashMap<&'a str, Term>,
    /// The terms that are divided by, and those that are compared with a number from 0 to 1.
    divisors: BTreeSet<String>,
    compared: BTreeSet<String>,
}

impl<'a> Parser<'a> {
    fn take_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (token, rest) = self.tokens.split_first().filter(|it| is_wanted(it.0))?;
        self.tokens = rest;
        Some(token)
    }

    fn expect(&mut self, wanted: &str) -> Option<&'a str> {
        self.take_if(|token| token == wanted)
    }

    /// Whether there was one to take before the script's last expression.
    fn statement(&mut self) -> Option<bool> {
        match self.tokens {
            [";", rest @ ..] => self.tokens = rest,
            ["var", name, "=", rest @ ..] | [name, "=", rest @ ..] => {
                self.tokens = rest;
                let value = self.expression(0)?.grouped();
                // Each of `a = a * a; a = a * a` doubles the text.
                if matches!(&value, Term::Arithmetic(it) | Term::Condition(it) if it.len() > MAX_BYTES)
                {
                    return None;
                }
                self.assigned.insert(name, value);
            }
            // It only records a value. With the key `_level` it would set the state.
            ["setResult", "(", key, ",", rest @ ..] if !key.contains("_level") => {
                self.tokens = rest;
                self.expression(0)?;
                self.expect(")")?;
            }
            _ => return Some(false),
        }
        Some(true)
    }

    fn expression(&mut self, depth: usize) -> Option<Term> {
        let first = self.binary(0, depth)?;
        if self.expect("?").is_none() {
            return Some(first);
        }
        let condition = first.into_condition()?;
        let then = self.expression(depth + 1)?;
        self.expect(":")?;
        let choice = |then: String, otherwise: String| {
            // CEL wants parentheses around a choice within the first branch.
            match then.contains('?') {
                true => format!("{condition} ? ({then}) : {otherwise}"),
                false => format!("{condition} ? {then} : {otherwise}"),
            }
        };
        Some(match (then, self.expression(depth + 1)?) {
            (Term::Condition(a), Term::Condition(b)) => Term::Condition(choice(a, b)),
            (a, b) => Term::Arithmetic(choice(a.into_double()?, b.into_double()?)),
        })
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<Term> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand(depth);
        };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = self.take_if(|token| operators.contains(&token)) {
            let right = self.binary(level + 1, depth)?;
            match (&left, operator, &right) {
                (_, "/", Term::Number(_)) | (_, "+" | "-" | "*", _) => {}
                (_, "/", divisor) => self.divisors.extend(divisor.clone().into_double()),
                (term, _, Term::Number(0.0..=1.0)) | (Term::Number(0.0..=1.0), _, term) => {
                    self.compared.extend(term.clone().into_double());
                }
                _ => {}
            }
            left = combine(left, operator, right)?;
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<Term> {
        let token = self.take_if(|_| depth < MAX_DEPTH)?;
        Some(match token.as_bytes() {
            b"(" => {
                let inner = self.expression(depth + 1)?;
                self.expect(")")?;
                inner.grouped()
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
            [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => match self.assigned.get(token) {
                Some(value) => value.clone(),
                None => (self.variable)(token),
            },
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
                "double(size) != 0 && (100.0 * (double(used) / double(size)) < 90)",
            ),
            ("b == 0 || a / b < 1", "b == 0 || double(a) / double(b) < 1"),
            ("setResult('r', a / b); a < 2", "a < 2"),
            ("a > 1 // why", "a > 1"),
            ("cpu=load; cpu < 90.0", "load < 90"),
            (
                "var b = a - 1 /* free */\nsetResult('b', b)\n2 * b > 1",
                "2.0 * (double(a) - 1.0) > 1",
            ),
            ("a > 0 ? b > 1 : false", "a > 0 ? b > 1 : false"),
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
            "setLevel('high'); a > 1",
            "setResult('_level', 'high'); a > 1",
            "a > 1; b = 2",
            "if (a > 1) { false } else { true }",
            &format!("{}a > 1", "a=a*a;".repeat(100)),
            "a --b > 1",
            "(a > 1",
            "a == \"",
            &deep,
        ] {
            assert_eq!(cel(script), None, "{script}");
        }
    }
}
