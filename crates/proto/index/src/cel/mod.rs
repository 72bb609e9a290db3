//! The Common Expression Language, with the functions that protovalidate adds to it.
//!
//! The `cel` crate parses and evaluates. It has no type checker, so `check` is ours.

pub(crate) mod check;
pub(crate) mod formats;
mod functions;
pub(crate) mod re2;
pub(crate) mod re2_syntax;

use std::sync::{Arc, LazyLock};
use std::{panic, thread};

use ::cel::common::ast::{EntryExpr, Expr};
use ::cel::{Context, Env, IdedExpr, ParseErrors, Program, RuntimeOptions, extensions};

const MOST_ITERATIONS: u64 = 100_000;
const SHALLOW_LEVELS: usize = 6;
const DEEP_STACK_BYTES: usize = 64 << 20;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    environment.set_options(RuntimeOptions::default().with_max_iterations(MOST_ITERATIONS));
    (environment.add_extension(extensions::strings))
        .and_then(|()| functions::add_overloads(&mut environment))
        .expect("each overload is declared once");
    Arc::new(environment)
});

/// Parses an expression, and expands its macros.
pub(crate) fn compile(expression: &str) -> Result<Program, ParseErrors> {
    with_enough_stack(expression, || ENVIRONMENT.compile(expression))
}

/// The parser can take over 100 KB of stack for each level of nesting, and allows 96 levels.
fn with_enough_stack<T: Send>(expression: &str, parse: impl Fn() -> T + Sync) -> T {
    if expression.matches(['(', '[', '{', '?']).count() <= SHALLOW_LEVELS {
        return parse();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(DEEP_STACK_BYTES);
        let parser = builder.spawn_scoped(scope, &parse);
        let parsed = parser.expect("a thread can be started").join();
        parsed.unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

/// A context that has every function, and no variable yet.
pub(crate) fn context<'v>() -> Context<'v, 'v> {
    let mut context = Context::with_env(Arc::clone(&ENVIRONMENT));
    functions::add_functions(&mut context).expect("no function has the name of an overload");
    context
}

/// Whether no two items are equal. Equal items have the same `key`, and only those are compared.
pub(crate) fn is_unique<T: PartialEq>(items: &[T], key: impl Fn(&T) -> String) -> bool {
    let mut seen = foldhash::HashMap::<_, Vec<_>>::default();
    // NaN equals nothing, and would only lengthen its list.
    let mut comparable = items.iter().filter(|it| T::eq(it, it));
    comparable.all(|item| {
        let alike = seen.entry(key(item)).or_default();
        let is_new = !alike.contains(&item);
        alike.push(item);
        is_new
    })
}

/// The expressions that `node` is made of.
pub(crate) fn children(node: &IdedExpr) -> Vec<&IdedExpr> {
    let entries = match &node.expr {
        Expr::Call(call) => {
            return call
                .target
                .as_deref()
                .into_iter()
                .chain(&call.args)
                .collect();
        }
        Expr::Comprehension(it) => return vec![&it.iter_range, &it.loop_step, &it.result],
        Expr::List(list) => return list.elements.iter().collect(),
        Expr::Select(select) => return vec![&select.operand],
        Expr::Map(map) => &map.entries,
        Expr::Struct(message) => &message.entries,
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => return Vec::new(),
    };
    let parts = entries.iter().flat_map(|entry| match &entry.expr {
        EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
        EntryExpr::StructField(field) => vec![&field.value],
    });
    parts.collect()
}
