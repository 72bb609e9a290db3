//! The walk over an expression.

use ::cel::IdedExpr;
use ::cel::common::ast::{
    CallExpr, EntryExpr, Expr, LiteralValue, SelectExpr, StructExpr, operators,
};
use foldhash::HashSet;

use super::literals::{self, Types};
use super::names::Names;
use super::overloads::{self, Mismatch};
use super::types::{BOOL, INT, STRING, Type};
use crate::check::nearest;
use crate::schema::{self, Item, Message};

/// Each `.map(x, {x: x})` doubles a type, so a deeper one than this is taken for `dyn`.
const MOST_DEPTH: usize = 8;
const TYPE: Type = Type::Simple("type");
const TYPE_NAMES: [&str; 10] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "string",
    "type",
    "uint",
];

/// cel-go stops after the first of these stages that has an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Macros,
    Types,
    Literals,
}

pub(super) struct Checker<'a, 'e> {
    names: &'e Names<'a>,
    globals: &'e [(&'e str, Type<'a>)],
    /// The variables of the enclosing macros, the innermost last.
    locals: Vec<(&'e str, Type<'a>)>,
    types: Types<'a>,
    errors: Vec<(Stage, String)>,
    /// The functions that were given an invalid literal.
    refused: HashSet<&'e str>,
}

impl<'a, 'e> Checker<'a, 'e> {
    pub(super) fn run(
        root: &'e IdedExpr,
        globals: &'e [(&'e str, Type<'a>)],
        names: &'e Names<'a>,
    ) -> Result<Type<'a>, Vec<String>> {
        let mut checker = Checker {
            names,
            globals,
            locals: Vec::new(),
            types: Types::default(),
            errors: Vec::new(),
            refused: HashSet::default(),
        };
        let result = checker.check(root);
        let Some(first) = checker.errors.iter().map(|it| it.0).min() else {
            return Ok(result);
        };
        let errors = checker.errors.into_iter().filter(|it| it.0 == first);
        Err(errors.map(|it| it.1).collect())
    }

    fn fail(&mut self, stage: Stage, error: String) -> Type<'a> {
        self.errors.push((stage, error));
        Type::Failed
    }

    fn check(&mut self, node: &'e IdedExpr) -> Type<'a> {
        let found = match &node.expr {
            Expr::Literal(literal) => literal_type(literal),
            Expr::Ident(name) => (self.named(name)).unwrap_or_else(|| self.undeclared(name)),
            Expr::Select(select) => (dotted_name(node).and_then(|name| self.named(&name)))
                .unwrap_or_else(|| self.select(select)),
            Expr::Call(call) => self.macro_call(call).unwrap_or_else(|| self.call(call)),
            Expr::List(list) => Type::list(self.common(list.elements.iter())),
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some(entry),
                    EntryExpr::StructField(_) => None,
                });
                let key = self.common(entries.clone().map(|it| &it.key));
                Type::map(key, self.common(entries.map(|it| &it.value)))
            }
            Expr::Struct(value) => self.message(value),
            Expr::Comprehension(_) | Expr::Unspecified => Type::Dyn,
        };
        let found = if found.depth() > MOST_DEPTH {
            Type::Dyn
        } else {
            found
        };
        self.types.insert(node.id, found.clone());
        found
    }

    fn common(&mut self, elements: impl Iterator<Item = &'e IdedExpr>) -> Type<'a> {
        elements.fold(Type::Free, |common, element| {
            self.check(element).join(&common).unwrap_or(Type::Dyn)
        })
    }

    /// A variable, a type or an enum value. A leading dot passes over the variables of macros.
    fn named(&self, written: &str) -> Option<Type<'a>> {
        let first_part = written.split('.').next()?;
        if let Some((name, local)) = self.locals.iter().rfind(|it| it.0 == first_part) {
            return (*name == written).then(|| local.clone());
        }
        let name = written.trim_start_matches('.');
        let first_part = name.split('.').next()?;
        if let Some((_, global)) = self.globals.iter().find(|it| it.0 == first_part) {
            return (first_part == name).then(|| global.clone());
        }
        if name == "now" {
            Some(Type::Simple("timestamp"))
        } else if TYPE_NAMES.contains(&name)
            || Type::well_known(name).is_some()
            || matches!(self.names.find(name), Some(Item::Message(_)))
        {
            Some(TYPE)
        } else if self.names.has_enum_value(name) {
            Some(INT)
        } else {
            self.names.may_hide(name).then_some(Type::Dyn)
        }
    }

    fn undeclared(&mut self, name: &str) -> Type<'a> {
        let advice = match self.globals.first() {
            Some((_, Type::Message(this))) if this.fields().any(|it| it.name() == name) => {
                format!("; write `this.{name}`")
            }
            _ if name.starts_with(char::is_uppercase) => "; a type needs its package".into(),
            _ => String::new(),
        };
        self.fail(
            Stage::Types,
            format!("`{name:.80}` is not declared{advice}"),
        )
    }

    fn select(&mut self, select: &'e SelectExpr) -> Type<'a> {
        match self.check(&select.operand) {
            Type::Message(message) => self.field(message, &select.field),
            Type::Map(parts) => parts[1].clone(),
            other if other.is_dynamic() => Type::Dyn,
            other => self.fail(
                Stage::Types,
                format!("a value of type {other} has no fields"),
            ),
        }
    }

    fn field(&mut self, message: Message<'a>, name: &str) -> Type<'a> {
        let own = message.fields().find(|field| field.name() == name);
        let extension = || match self.names.find(name)? {
            Item::Field(it) => (it.extendee()?.name() == message.full_name()).then_some(it),
            _ => None,
        };
        match own.or_else(extension) {
            Some(field) => Type::of_field(field),
            None if message.file.has_syntax_error() => Type::Dyn,
            None => {
                let fields = message.fields().map(|field| field.written_name());
                let advice = did_you_mean(name, fields);
                let error = format!(
                    "`{}` has no field `{name:.80}`{advice}",
                    message.full_name()
                );
                self.fail(Stage::Types, error)
            }
        }
    }

    fn message(&mut self, value: &'e StructExpr) -> Type<'a> {
        let name = value.type_name.trim_start_matches('.');
        let Some(Item::Message(message)) = self.names.find(name) else {
            return match self.names.may_hide(name) {
                true => Type::well_known(name).unwrap_or(Type::Dyn),
                false => self.fail(Stage::Types, format!("`{name:.80}` is not a message")),
            };
        };
        for entry in &value.entries {
            if let EntryExpr::StructField(entry) = &entry.expr {
                let (given, wanted) = (self.check(&entry.value), self.field(message, &entry.field));
                if !given.fits(&wanted) {
                    let error = format!("field `{}` takes {wanted}, not {given}", entry.field);
                    self.fail(Stage::Types, error);
                }
            }
        }
        Type::of(&schema::Type::Message(message))
    }

    /// Tells whether it fits.
    fn condition(&mut self, node: &'e IdedExpr) -> bool {
        let given = self.check(node);
        let fits = given.fits(&BOOL);
        if !fits {
            self.fail(
                Stage::Types,
                format!("a condition must be bool, not {given}"),
            );
        }
        fits
    }

    /// `None` if the call is of an ordinary function.
    fn macro_call(&mut self, call: &'e CallExpr) -> Option<Type<'a>> {
        let name = &*call.func_name;
        Some(match (name, &call.target, &call.args[..]) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, None, terms) => {
                let misfits = terms.iter().filter(|term| !self.condition(term)).count();
                if misfits == 0 { BOOL } else { Type::Failed }
            }
            ("has", None, [argument]) => {
                match &argument.expr {
                    Expr::Select(select) => self.select(select),
                    _ => self.fail(Stage::Macros, "`has` takes a field: `has(this.a)`".into()),
                };
                BOOL
            }
            ("all" | "exists" | "exists_one" | "filter", Some(range), [variable, condition]) => {
                let element = self.bind(range, variable);
                self.condition(condition);
                self.locals.pop();
                if name == "filter" {
                    Type::list(element)
                } else {
                    BOOL
                }
            }
            ("map", Some(range), [variable, filter @ .., result]) if filter.len() < 2 => {
                self.bind(range, variable);
                filter.iter().for_each(|it| _ = self.condition(it));
                let element = self.check(result);
                self.locals.pop();
                Type::list(element)
            }
            _ => return None,
        })
    }

    /// Declares the variable of a macro, and gives its type.
    fn bind(&mut self, range: &'e IdedExpr, variable: &'e IdedExpr) -> Type<'a> {
        let element = match self.check(range) {
            Type::List(element) => *element,
            Type::Map(parts) => parts[0].clone(),
            Type::Dyn | Type::Failed | Type::Free => Type::Dyn,
            other => self.fail(Stage::Types, format!("{other} is not a list or a map")),
        };
        let name = match &variable.expr {
            Expr::Ident(name) => name,
            _ => {
                self.fail(
                    Stage::Macros,
                    "a macro's first argument must be a name".into(),
                );
                ""
            }
        };
        self.locals.push((name, element.clone()));
        element
    }

    fn call(&mut self, call: &'e CallExpr) -> Type<'a> {
        let name = call.func_name.trim_start_matches('.');
        let (name, receiver) = match (call.target.as_deref(), name) {
            (Some(target), "quote") if is_word(target, "strings") => ("strings.quote", None),
            (Some(target), _)
                if is_word(target, "optional") && self.named("optional").is_none() =>
            {
                call.args.iter().for_each(|it| _ = self.check(it));
                let error = format!("protovalidate has no `optional.{name:.80}`");
                return self.fail(Stage::Types, error);
            }
            (receiver, _) => (name, receiver),
        };
        let arguments = receiver.into_iter().chain(&call.args);
        let arguments: Vec<_> = arguments.map(|it| self.check(it)).collect();
        // buf has one message for all the invalid literals of a function, but those of `format`.
        if let Err(error) = literals::check(call, &self.types)
            && (name == "format" || self.refused.insert(name))
        {
            self.fail(Stage::Literals, error);
        }
        let error = match overloads::resolve(name, receiver.is_some(), &arguments) {
            Ok(result) => return result,
            Err(Mismatch::NoFunction) => {
                let advice = did_you_mean(name, overloads::names());
                format!("there is no function `{name:.80}` that takes these arguments{advice}")
            }
            Err(Mismatch::NoOverload) => {
                let types: Vec<_> = arguments.iter().map(Type::to_string).collect();
                match receiver {
                    Some(_) => {
                        format!("there is no {}.{name}({})", types[0], types[1..].join(", "))
                    }
                    None => {
                        let symbol = name.replace(['_', '@'], "");
                        format!("`{symbol}` does not take ({})", types.join(", "))
                    }
                }
            }
        };
        self.fail(Stage::Types, error)
    }
}

fn literal_type<'a>(literal: &LiteralValue) -> Type<'a> {
    match literal {
        LiteralValue::Boolean(_) => BOOL,
        LiteralValue::Bytes(_) => Type::Simple("bytes"),
        LiteralValue::Double(_) => Type::Simple("double"),
        LiteralValue::Int(_) => INT,
        LiteralValue::Null => Type::Null,
        LiteralValue::String(_) => STRING,
        LiteralValue::UInt(_) => Type::Simple("uint"),
    }
}

fn is_word(node: &IdedExpr, word: &str) -> bool {
    matches!(&node.expr, Expr::Ident(name) if name == word)
}

fn dotted_name(node: &IdedExpr) -> Option<String> {
    match &node.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) => Some(dotted_name(&select.operand)? + "." + &select.field),
        _ => None,
    }
}

fn did_you_mean<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> String {
    let nearest = nearest(name, known.map(|it| (it, ())));
    nearest.map_or(String::new(), |(it, ())| format!("; did you mean `{it}`?"))
}
