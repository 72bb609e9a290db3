//! Java, with the code of protoc and grpc-java.

use super::typed::{self, Dialect};
use super::{Language, jvm};
use crate::lexer::{Quote, Syntax, Tokens};
use crate::outline::Outline;

pub(super) static JAVA: Language = Language {
    extensions: &["java"],
    syntax: Syntax {
        comment: "//",
        comments_nest: false,
        quotes: &[
            Quote {
                is_multiline: true,
                ..Quote::plain("\"\"\"")
            },
            Quote::plain("\""),
            Quote::plain("'"),
        ],
        literal: |_, _, _| None,
    },
    generated: &[],
    is_test: jvm::is_test,
    outline: |tokens| typed::outline(tokens, &DIALECT),
    names: jvm::names,
    holds: jvm::holds,
    this: &["this", "super"],
    transparent: jvm::TRANSPARENT,
    initializers: &[],
    shares_folder: true,
    is_structural: false,
};

const DIALECT: Dialect = Dialect {
    arrow: "->",
    import,
};

fn import(tokens: &Tokens, at: usize, outline: &mut Outline) {
    if matches!(tokens.text(at), "package" | "import") {
        jvm::import(tokens, at, outline);
    }
}
