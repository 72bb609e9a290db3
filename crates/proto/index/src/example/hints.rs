//! What CEL rules mention, from which values that may satisfy them are made.

use ::cel::common::ast::{CallExpr, ComprehensionExpr, Expr, operators};
use ::cel::{Context, IdedExpr};
use chrono::DateTime;
use foldhash::HashSet;

use super::candidates::float;
use crate::cel;
use crate::validation::Value;

const MOST_VALUES: usize = 32;
const MOST_ITEMS: usize = 8;
const MOST_INDEX: i64 = 255;

#[derive(Default)]
pub(super) struct Hints {
    /// The operands of operators and functions, as they evaluate now.
    pub(super) values: Vec<Value>,
    /// How far apart the sides of each comparison of numbers are.
    pub(super) gaps: Vec<f64>,
    pub(super) patterns: Vec<String>,
    /// What is looked for at the start of a text, at its end or within it.
    pub(super) parts: Vec<Value>,
    pub(super) functions: HashSet<String>,
    /// The names of the fields that are read, in any message.
    pub(super) read: HashSet<String>,
    /// The names of those that are tested for presence.
    pub(super) tested: HashSet<String>,
}

impl Hints {
    pub(super) fn gather(&mut self, node: &IdedExpr, scope: &Context) {
        match &node.expr {
            Expr::Select(select) => self.read.extend([select.field.clone()]),
            // This words the violation.
            Expr::Call(call) if call.func_name == "format" => return,
            Expr::Call(call) if call.func_name != operators::CONDITIONAL => self.call(call, scope),
            Expr::Comprehension(fold) => {
                for inner in item_scopes(fold, scope).iter().flatten().take(MOST_ITEMS) {
                    self.gather(&fold.loop_step, inner);
                }
            }
            _ => {}
        }
        for child in cel::children(node) {
            self.gather(child, scope);
        }
    }

    fn call(&mut self, call: &CallExpr, scope: &Context) {
        if let Some(gap) = gap(call, scope) {
            add(&mut self.gaps, &gap);
        }
        let operands: Vec<_> = call.args.iter().map(|it| evaluate(it, scope)).collect();
        // A conversion asks for a format only where it parses a text that is no literal.
        let is_telling = match (&call.args[..], &operands[..]) {
            _ if !["int", "uint", "double", "duration", "timestamp"]
                .contains(&&*call.func_name) =>
            {
                true
            }
            ([node], [Some(Value::String(_)) | None]) => !matches!(node.expr, Expr::Literal(_)),
            _ => false,
        };
        self.functions
            .extend(is_telling.then(|| call.func_name.clone()));
        match (&*call.func_name, &operands[..]) {
            ("matches", [.., Some(Value::String(pattern))]) => add(&mut self.patterns, pattern),
            (
                "startsWith" | "endsWith" | "contains" | "split" | "indexOf" | "lastIndexOf",
                [Some(part), ..],
            ) => {
                add(&mut self.parts, part);
            }
            // `has(a.b)` has become `"b" in a`, and a message evaluates to no plain value.
            (operators::IN, [Some(Value::String(name)), None]) => {
                self.tested.extend([name.clone()])
            }
            _ => {
                let target = call.target.as_ref().and_then(|it| evaluate(it, scope));
                for value in operands
                    .iter()
                    .chain([&target])
                    .flatten()
                    .flat_map(Value::items)
                {
                    // The epoch is what a timestamp that is not set reads as.
                    if *value != Value::Timestamp(DateTime::UNIX_EPOCH) {
                        add(&mut self.values, value);
                    }
                }
            }
        }
    }

    pub(super) fn calls_any(&self, names: &[&str]) -> bool {
        names.iter().any(|it| self.functions.contains(*it))
    }

    /// The numbers that may be an index into a text or a list.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        let indices = self.values.iter().filter_map(|it| match it {
            Value::Int(number @ 0..=MOST_INDEX) => Some(*number as usize),
            _ => None,
        });
        indices.take(MOST_ITEMS)
    }

    /// The lengths at and beside each small number.
    pub(super) fn sizes(&self, most: usize) -> impl Iterator<Item = usize> {
        let is_measured = self.functions.contains("size");
        let numbers = self
            .values
            .iter()
            .filter(move |_| is_measured)
            .filter_map(float);
        let sizes = numbers.flat_map(|it| [it, it + 1.0, it - 1.0]);
        sizes
            .filter(move |it| (1.0..=most as f64).contains(it))
            .map(|it| it as usize)
    }
}

fn add<T: Clone + PartialEq>(list: &mut Vec<T>, item: &T) {
    if list.len() < MOST_VALUES && !list.contains(item) {
        list.push(item.clone());
    }
}

/// The scope of a loop's body for each item that it goes through.
pub(super) fn item_scopes<'s, 'v>(
    fold: &ComprehensionExpr,
    scope: &'s Context<'_, 'v>,
) -> Option<Vec<Context<'s, 'v>>> {
    // The evaluator bounds the iterations of nested loops, and the walks that call this do not.
    if fold.iter_var2.is_some() || nested_loops(&fold.loop_step) > 1 {
        return None;
    }
    let range = ::cel::Value::resolve_val(&fold.iter_range, scope).ok()?;
    let mut items = range.as_iterable()?.iter();
    let scopes = std::iter::from_fn(|| items.next()).map(|item| {
        let mut inner = scope.new_inner_scope();
        inner.add_variable_as_val(&fold.iter_var, item.clone_as_boxed());
        inner
    });
    Some(scopes.collect())
}

fn nested_loops(node: &IdedExpr) -> usize {
    let within = cel::children(node).into_iter().map(nested_loops).max();
    within.unwrap_or(0) + usize::from(matches!(node.expr, Expr::Comprehension(_)))
}

/// The right side of a comparison of numbers, less the left.
pub(super) fn gap(call: &CallExpr, scope: &Context) -> Option<f64> {
    use operators::{EQUALS, GREATER, GREATER_EQUALS, LESS, LESS_EQUALS, NOT_EQUALS};
    let side = |node| float(&evaluate(node, scope)?);
    match (&*call.func_name, &call.args[..]) {
        (EQUALS | NOT_EQUALS | LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, [left, right]) => {
            Some(side(right)? - side(left)?).filter(|it| it.is_finite())
        }
        _ => None,
    }
}

fn evaluate(node: &IdedExpr, scope: &Context) -> Option<Value> {
    plain(&scope.resolve(node).ok()?)
}

/// A map stands for its keys.
fn plain(value: &::cel::Value) -> Option<Value> {
    use ::cel::Value as Cel;
    Some(match value {
        Cel::Bool(flag) => Value::Bool(*flag),
        Cel::Int(number) => Value::Int(*number),
        Cel::UInt(number) => Value::Uint(*number),
        Cel::Float(number) => Value::Float(*number),
        Cel::String(text) => Value::String(text.to_string()),
        Cel::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
        Cel::Duration(span) => Value::Duration(*span),
        Cel::Timestamp(time) => Value::Timestamp(time.to_utc()),
        Cel::List(items) => Value::List(items.iter().filter_map(plain).collect()),
        Cel::Map(map) => {
            let mut keys: Vec<_> = map.map.keys().collect();
            keys.sort();
            Value::List(
                keys.into_iter()
                    .filter_map(|it| plain(&it.into()))
                    .collect(),
            )
        }
        _ => return None,
    })
}
