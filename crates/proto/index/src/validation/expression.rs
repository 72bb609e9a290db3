//! Rules that are written in CEL.

use std::cell::OnceCell;
use std::rc::Rc;

use ::cel::IdedExpr;
use ::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use super::value::{Fields, Value, ValueType};
use crate::cel;
use crate::schema::options::{Constant, Entries, Entry};
use crate::schema::{Field, Item, SchemaFile};
use crate::scope::Wanted;

/// The evaluator takes tens of KB of stack for each level of a tree, if it is not optimized.
const MOST_LEVELS: usize = 40;

pub(crate) struct Expression<'a> {
    pub(super) id: String,
    pub(super) message: String,
    /// This is absent for a rule whose declaration was not found.
    pub(super) source: Option<String>,
    /// A predefined rule has `rule` and `rules`.
    pub(super) variables: Rc<[(&'static str, Value, ValueType<'a>)]>,
    file: SchemaFile<'a>,
    program: OnceCell<Result<IdedExpr, &'static str>>,
}

impl<'a> Expression<'a> {
    fn new(id: &str, message: &str, source: Option<&str>, file: SchemaFile<'a>) -> Expression<'a> {
        Expression {
            id: id.to_owned(),
            message: message.to_owned(),
            source: source.map(str::to_owned),
            variables: Rc::new([]),
            file,
            program: OnceCell::new(),
        }
    }

    /// The `cel` and `cel_expression` of `rules`, which are written in `file`.
    pub(super) fn all(rules: &Entries, file: SchemaFile<'a>) -> Vec<Expression<'a>> {
        let short = rules.all("cel_expression").filter_map(Constant::as_str);
        let whole = rules
            .all("cel")
            .filter_map(Constant::as_message)
            .map(|rule| {
                let text = |name| rule.get(name).and_then(Constant::as_str).unwrap_or("");
                Expression::new(text("id"), text("message"), Some(text("expression")), file)
            });
        short
            .map(|it| Expression::new(it, "", Some(it), file))
            .chain(whole)
            .collect()
    }

    /// The rules that extensions add to a kind of standard rules, whose fields have `values`.
    pub(super) fn predefined(kind: &Entry<'a>, values: &Fields) -> Vec<Expression<'a>> {
        let (Some(declaration), Some(stated)) = (kind.field, kind.value.as_message()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        // A repeated rule has an entry for each time that it is written.
        let is_first = |it: &&Entry| {
            stated
                .entry(&it.name)
                .is_some_and(|first| first.span == it.span)
        };
        for entry in stated.iter().filter(is_first) {
            match (entry.field, values.get(&*entry.name)) {
                (None, _) => {
                    let id = format!("{}.{}", kind.name, entry.name);
                    found.push(Expression::new(&id, "", None, declaration.file));
                }
                (Some(field), Some(_)) if entry.is_extension => {
                    found.extend(Expression::of_rule(declaration, field, &entry.name, values));
                }
                _ => {}
            }
        }
        found
    }

    /// What the field `rule` of the rules `kind` declares. Its value is `name` among `values`.
    pub(super) fn of_rule(
        kind: Field<'a>,
        rule: Field<'a>,
        name: &str,
        values: &Fields,
    ) -> Vec<Expression<'a>> {
        let value = values.get(name).cloned().unwrap_or(Value::Null);
        let variables: Rc<[_]> = Rc::new([
            ("rule", value, ValueType::of(rule)),
            ("rules", Value::Message(values.clone()), ValueType::of(kind)),
        ]);
        let options = Item::Field(rule).typed_options();
        let declared = options.message("buf.validate.predefined").into_iter();
        let declared = declared.flat_map(|it| Expression::all(it, rule.file));
        let bound = declared.map(|it| Expression {
            variables: Rc::clone(&variables),
            ..it
        });
        bound.collect()
    }

    /// The syntax tree, or why the rule cannot be evaluated.
    pub(crate) fn program(&self) -> Result<&IdedExpr, &'static str> {
        let parse = || {
            let source = self.source.as_ref().ok_or("is not a known rule")?;
            let program = cel::compile(source).map_err(|_| "is not valid CEL")?;
            if levels(program.expression()) > MOST_LEVELS {
                return Err("is nested too deeply");
            }
            let mut tree = program.expression().clone();
            self.lower(&mut tree);
            Ok(tree)
        };
        self.program
            .get_or_init(parse)
            .as_ref()
            .map_err(|reason| *reason)
    }

    /// Replaces what the `cel` crate cannot know of protobuf. The name of an enum value becomes its
    /// number. `has(a.b)` becomes `"b" in a`, since the crate takes whatever can be read for set.
    fn lower(&self, node: &mut IdedExpr) {
        children(node).into_iter().for_each(|it| self.lower(it));
        let Expr::Select(select) = &mut node.expr else {
            return;
        };
        if select.test {
            let name = IdedExpr {
                id: node.id,
                expr: Expr::Literal(LiteralValue::String(select.field.clone().into())),
            };
            node.expr = Expr::Call(CallExpr {
                func_name: operators::IN.to_owned(),
                target: None,
                args: vec![name, std::mem::take(&mut select.operand)],
            });
        } else if let Some(name) = dotted_name(&select.operand)
            && let Some(Item::Enum(enumeration)) = self.file.visible_symbol(&name, Wanted::Type)
            && let Some(value) = enumeration.values().find(|it| it.name() == select.field)
        {
            node.expr = Expr::Literal(LiteralValue::Int(i64::from(value.number()).into()));
        }
    }
}

fn levels(node: &IdedExpr) -> usize {
    1 + cel::children(node)
        .into_iter()
        .map(levels)
        .max()
        .unwrap_or(0)
}

fn dotted_name(node: &IdedExpr) -> Option<String> {
    match &node.expr {
        Expr::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
        Expr::Select(it) => Some(format!("{}.{}", dotted_name(&it.operand)?, it.field)),
        _ => None,
    }
}

fn children(node: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut node.expr {
        Expr::Call(call) => {
            (call.target.as_deref_mut().into_iter().chain(&mut call.args)).collect()
        }
        Expr::Comprehension(it) => {
            vec![
                &mut it.iter_range,
                &mut it.accu_init,
                &mut it.loop_step,
                &mut it.result,
            ]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        _ => Vec::new(),
    }
}
