//! What a file imports and declares, in terms that all languages share.
//!
//! A type or a value is kept as its tokens, and is worked out only if a usage depends on it.

use crate::lexer::Span;

#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) imports: Vec<Import>,
    pub(crate) types: Vec<Type>,
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) receivers: Vec<Receiver>,
    /// The brace of each pattern such as `const { title } = memo`, and what it takes apart.
    pub(crate) patterns: Vec<(usize, Value)>,
    /// Import statements and the like, where a name is no usage.
    pub(crate) skipped: Vec<Span>,
    /// The tests of a file that also has other code.
    pub(crate) tests: Vec<Span>,
}

/// `import a.b.C as D` has the local name `D`, the module `a.b` and the member `C`.
pub(crate) struct Import {
    /// Empty where all of the module's names come into scope, as those of the file's own package do.
    pub(crate) local: String,
    /// As written, with `.`, `/` or `::` between its parts.
    pub(crate) module: String,
    /// Empty where the local name stands for the module itself.
    pub(crate) member: String,
}

/// A class, struct, interface, enum, type alias or `impl` block. Several may share a name.
pub(crate) struct Type {
    /// The token of its name. An anonymous class has any token that is no type's name.
    pub(crate) name: usize,
    /// What it extends, implements, embeds or is an alias of.
    pub(crate) bases: Vec<Span>,
    pub(crate) body: Span,
}

pub(crate) struct Function {
    pub(crate) name: usize,
    /// The token that names the type whose method it is.
    pub(crate) owner: Option<usize>,
    /// What its parentheses hold. Each parameter is also a [`Variable`].
    pub(crate) parameters: Span,
    /// The type of its result, or an empty span.
    pub(crate) result: Span,
    /// Empty for a method of an interface.
    pub(crate) body: Span,
}

/// A local, a parameter, a global, or a field or property of a type.
pub(crate) struct Variable {
    pub(crate) name: usize,
    /// The token that names the type whose field it is.
    pub(crate) owner: Option<usize>,
    /// Where its bare name means it. Of several, the last that is declared before the use wins.
    pub(crate) scope: Span,
    pub(crate) value: Value,
}

/// Containers are seen through, so a loop's variable has the expression that it loops over.
#[derive(Clone)]
pub(crate) enum Value {
    /// A written type.
    Typed(Span),
    /// The expression that starts at this token.
    Of(usize),
    /// The chain that ends at this token.
    Before(usize),
    /// The member that this token names in one of the outline's patterns.
    Key(usize),
    /// The variable only hides others of its name.
    Unknown,
}

/// A block in which `this` is a value, and its members need no receiver, as in Kotlin's `apply`.
pub(crate) struct Receiver {
    pub(crate) scope: Span,
    pub(crate) value: Value,
}
