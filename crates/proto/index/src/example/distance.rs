//! How far a CEL rule is from holding, so that a search can tell a step towards it.

use ::cel::common::ast::operators::{CONDITIONAL, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR};
use ::cel::common::ast::{ComprehensionExpr, Expr};
use ::cel::{Context, IdedExpr, Value};

use super::hints::{gap, item_scopes};

/// A branch that gives a violation's text cannot be made to hold.
const HOPELESS: f64 = 1000.0;
/// An empty list is further from having a fitting item than one with an unfitting item is.
const NO_ITEM: f64 = 10.0;

/// About the count of conditions that have to change for `node` to be `wanted`. The empty string
/// is taken for true.
pub(super) fn distance(node: &IdedExpr, wanted: bool, scope: &Context) -> f64 {
    let of = |node, wanted| distance(node, wanted, scope);
    let mut gap_of_sides = None;
    match &node.expr {
        Expr::Call(call) => match (&*call.func_name, &call.args[..]) {
            (LOGICAL_NOT, [inner]) => return of(inner, !wanted),
            (operator @ (LOGICAL_AND | LOGICAL_OR), parts) => {
                return combine(operator, wanted, parts.iter().map(|it| of(it, wanted)));
            }
            (CONDITIONAL, [test, yes, no]) => {
                return (of(test, true) + of(yes, wanted)).min(of(test, false) + of(no, wanted));
            }
            _ => gap_of_sides = gap(call, scope),
        },
        Expr::Comprehension(fold) => {
            if let Some(found) = over_items(fold, wanted, scope) {
                return found;
            }
        }
        _ => {}
    }
    match scope.resolve(node) {
        Ok(Value::Bool(flag)) if flag == wanted => 0.0,
        Ok(Value::String(text)) if text.is_empty() => 0.0,
        Ok(Value::String(_)) => HOPELESS,
        Ok(_) => gap_of_sides.map_or(1.0, |gap| 1.0 - 0.5 / (1.0 + gap.abs())),
        Err(_) => 2.0,
    }
}

fn combine(operator: &str, wanted: bool, parts: impl Iterator<Item = f64>) -> f64 {
    match (operator == LOGICAL_AND) == wanted {
        true => parts.sum(),
        false => parts.reduce(f64::min).unwrap_or(NO_ITEM),
    }
}

/// `all` and `exists` join what they have so far with the condition on the next item.
fn over_items(fold: &ComprehensionExpr, wanted: bool, scope: &Context) -> Option<f64> {
    let Expr::Call(step) = &fold.loop_step.expr else {
        return None;
    };
    let (LOGICAL_AND | LOGICAL_OR, [_, condition]) = (&*step.func_name, &step.args[..]) else {
        return None;
    };
    let scopes = item_scopes(fold, scope)?;
    let parts = scopes
        .iter()
        .map(|inner| distance(condition, wanted, inner));
    Some(combine(&step.func_name, wanted, parts))
}
