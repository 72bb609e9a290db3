//! `expect`: a CEL expression over a result's keys that says whether the result is healthy.

use std::sync::{Arc, OnceLock};
use std::thread;

use cel::common::ast::{Expr, LiteralValue};
use cel::parser::Parser;
use cel::{Context, Env, ExecutionError, IdedExpr};
use net_model::{Invalid, Value, Values, Verdict};

const MAX_CHARACTERS: usize = 1000;

/// The parser and the interpreter both recurse.
const MAX_DEPTH: u16 = 20;
const PARSER_STACK_BYTES: usize = 32 << 20;

/// A result holds no lists, and nested loops could run for hours.
const LOOPS: [&str; 6] = [
    ".all(",
    ".exists(",
    ".exists_one(",
    ".existsOne(",
    ".map(",
    ".filter(",
];

/// CEL's standard functions, which are dear to set up and which most monitors never need.
#[derive(Default)]
pub(crate) struct Functions(OnceLock<Arc<Env>>);

pub(crate) struct Expect {
    source: String,
    expression: IdedExpr,
    functions: Arc<Env>,
}

impl Expect {
    /// `keys` are those that a result can have, with a sample where the type is fixed.
    pub(crate) fn compile(
        source: &str,
        keys: &[(String, Option<Value>)],
        functions: &Functions,
    ) -> Result<Expect, Invalid> {
        let invalid = |problem: String| Invalid::new("expect", problem);
        if source.chars().count() > MAX_CHARACTERS {
            return Err(invalid(format!(
                "it is longer than the limit of {MAX_CHARACTERS} characters"
            )));
        }
        let known = || {
            keys.iter()
                .map(|(key, _)| key.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let unspaced: String = source.split_whitespace().collect();
        if LOOPS.iter().any(|call| unspaced.contains(call)) {
            return Err(invalid(
                "loops such as `all` and `map` are not available; use `in`, `&&` and `||`"
                    .to_owned(),
            ));
        }
        let expression = parse(source).map_err(|cause| {
            invalid(format!(
                "it is not a CEL expression such as `code == 200` ({cause:.60}); the keys are {}",
                known()
            ))
        })?;

        let mut samples = Values::default();
        let mut all_typed = true;
        for name in sorted_variables(&expression) {
            match keys.iter().find(|(key, _)| *key == name) {
                Some((key, Some(sample))) => samples.set(key.clone(), sample.clone()),
                Some((_, None)) => all_typed = false,
                None => {
                    return Err(invalid(format!(
                        "the result has no key `{name}`; it has {}",
                        known()
                    )));
                }
            }
        }
        if let Some(problem) = mismatch(&expression, &samples) {
            return Err(invalid(problem));
        }
        let functions = Arc::clone(functions.0.get_or_init(|| Arc::new(Env::stdlib())));
        let expect = Expect {
            source: source.to_owned(),
            expression,
            functions,
        };
        match expect.evaluate(&samples) {
            Ok(cel::Value::Bool(_)) => Ok(expect),
            Ok(_) => Err(invalid(
                "it must be true or false, as `code == 200` is".to_owned(),
            )),
            // These depend on the values, of which the samples say nothing.
            Err(
                ExecutionError::DivisionByZero(_)
                | ExecutionError::RemainderByZero(_)
                | ExecutionError::Overflow(..),
            ) => Ok(expect),
            Err(ExecutionError::FunctionError { function, .. }) if function != "matches" => {
                Ok(expect)
            }
            Err(ExecutionError::UndeclaredReference(name))
                if !all_typed && keys.iter().any(|(key, _)| *key == *name) =>
            {
                Ok(expect)
            }
            Err(error) => Err(invalid(format!(
                "{:.200}; arithmetic needs one type, as in `double(rtt) / 1e6`",
                error.to_string()
            ))),
        }
    }

    fn evaluate(&self, values: &Values) -> Result<cel::Value, ExecutionError> {
        let mut context = Context::with_env(Arc::clone(&self.functions));
        for (key, value) in values.iter() {
            let value: cel::Value = match value {
                Value::Bool(value) => (*value).into(),
                Value::Integer(value) => (*value).into(),
                Value::Float(value) => (*value).into(),
                Value::Text(value) => value.clone().into(),
            };
            context.add_variable_from_value(key, value);
        }
        context.resolve(&self.expression)
    }

    /// Whether it needs a key that `values` does not have.
    pub(crate) fn lacks(&self, values: &Values) -> bool {
        matches!(
            self.evaluate(values),
            Err(ExecutionError::UndeclaredReference(_))
        )
    }

    pub(crate) fn judge(&self, values: &Values) -> Verdict {
        if let Some(problem) = mismatch(&self.expression, values) {
            return Verdict::Unknown(format!("`expect` cannot be evaluated: {problem}"));
        }
        match self.evaluate(values) {
            Ok(cel::Value::Bool(true)) => Verdict::Passed,
            Ok(cel::Value::Bool(false)) => {
                Verdict::Unmet(format!("expected {}{}", self.source, self.operands(values)))
            }
            Ok(_) => Verdict::Unknown(format!(
                "`expect` is neither true nor false: {}",
                self.source
            )),
            Err(ExecutionError::UndeclaredReference(key)) => Verdict::Unknown(format!(
                "`expect` needs `{key}`, which this poll did not give"
            )),
            Err(error) => Verdict::Unknown(format!(
                "`expect` cannot be evaluated: {:.200}",
                error.to_string()
            )),
        }
    }

    /// Such as `; code is 503`.
    fn operands(&self, values: &Values) -> String {
        let describe = |key: String| {
            Some(match values.get(&key)? {
                Value::Bool(value) => format!("; {key} is {value}"),
                Value::Integer(value) => format!("; {key} is {value}"),
                Value::Float(value) => format!("; {key} is {value}"),
                Value::Text(value) => format!("; {key} is \"{value:.100}\""),
            })
        };
        sorted_variables(&self.expression)
            .into_iter()
            .filter_map(describe)
            .collect()
    }
}

/// On a thread of its own: the parser takes so much stack for each level that a task's is too small.
fn parse(source: &str) -> Result<IdedExpr, String> {
    let parse = || {
        let parsed = Parser::new().max_recursion_depth(MAX_DEPTH).parse(source);
        parsed.map_err(|errors| {
            errors
                .errors
                .into_iter()
                .next()
                .map(|error| error.msg)
                .unwrap_or_default()
        })
    };
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(scope, parse);
        parser
            .map_err(|error| error.to_string())?
            .join()
            .unwrap_or_else(|_| Err("the parser failed on it".to_owned()))
    })
}

/// Finds a key that is compared with a literal of another type. CEL calls those unequal, which
/// would be an outage that never ends, or a check that never fails.
fn mismatch(expression: &IdedExpr, values: &Values) -> Option<String> {
    let Expr::Call(call) = &expression.expr else {
        return None;
    };
    let is_comparison =
        ["_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in"].contains(&call.func_name.as_str());
    let compared = match &call.args[..] {
        [left, right] if is_comparison => {
            compare(left, right, values).or_else(|| compare(right, left, values))
        }
        _ => None,
    };
    compared.or_else(|| {
        call.args
            .iter()
            .find_map(|operand| mismatch(operand, values))
    })
}

fn compare(key: &IdedExpr, other: &IdedExpr, values: &Values) -> Option<String> {
    const NUMBER: &str = "a number";
    const TEXT: &str = "text";
    const FLAG: &str = "true or false";
    let Expr::Ident(name) = &key.expr else {
        return None;
    };
    let actual = match values.get(name)? {
        Value::Integer(_) | Value::Float(_) => NUMBER,
        Value::Text(_) => TEXT,
        Value::Bool(_) => FLAG,
    };
    let written = match &other.expr {
        Expr::List(list) => {
            return list
                .elements
                .iter()
                .find_map(|item| compare(key, item, values));
        }
        Expr::Literal(LiteralValue::Int(_) | LiteralValue::UInt(_) | LiteralValue::Double(_)) => {
            NUMBER
        }
        Expr::Literal(LiteralValue::String(_)) => TEXT,
        Expr::Literal(LiteralValue::Boolean(_)) => FLAG,
        _ => return None,
    };
    let remedy = if actual == TEXT && written == NUMBER {
        format!("; use a numeric key, or `double({name})`")
    } else {
        String::new()
    };
    (actual != written)
        .then(|| format!("`{name}` is {actual}, and is compared with {written}{remedy}"))
}

fn sorted_variables(expression: &IdedExpr) -> Vec<String> {
    let mut names: Vec<_> = expression
        .references()
        .variables()
        .into_iter()
        .map(str::to_owned)
        .collect();
    names.sort();
    names
}
