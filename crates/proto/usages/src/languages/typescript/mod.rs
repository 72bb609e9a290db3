//! TypeScript and JavaScript, with the code of protobuf-es, Connect, ts-proto, protobuf-ts,
//! protobufjs, google-protobuf, grpc-web, and grpc-js with or without proto-loader.

mod imports;
mod names;
mod outline;

use super::Language;
use crate::lexer::{Quote, Syntax};

pub(super) static TYPESCRIPT: Language = Language {
    extensions: &[
        "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte",
    ],
    syntax: Syntax {
        comment: "//",
        comments_nest: false,
        quotes: &[
            Quote::plain("\""),
            Quote::plain("'"),
            Quote {
                is_multiline: true,
                hole: "${",
                ..Quote::plain("`")
            },
        ],
        literal: regular_expression,
    },
    #[rustfmt::skip]
    generated: &[
        "_pb.ts", "_pb.js", "_pb.d.ts", "_pb.mjs", "_pb.cjs", ".pb.ts", ".pb.js", "_pb_service.js",
        "_pb_service.d.ts", "_connect.ts", "_connect.js", "_connect.d.ts", "_connectquery.ts",
        "_connectquery.js", "_connectweb.ts", "ClientPb.ts", ".min.js",
    ],
    is_test: |name| name.contains(".test.") || name.contains(".spec."),
    outline: outline::outline,
    names: names::names,
    holds: names::holds,
    this: &["this", "super"],
    #[rustfmt::skip]
    transparent: &[
        "default", "service", "method", "methods", "prototype", "AsObject", "create", "clone",
        "decode", "decodeDelimited", "deserializeBinary", "fromBinary", "fromJson", "fromJSON",
        "fromJsonString", "fromObject", "fromPartial", "toObject", "request", "response",
        "responses", "data", "current", "filter", "find", "findLast", "at", "slice", "sort",
        "toSorted", "reverse", "values", "get", "pop", "shift", "catch", "finally",
        "case", "useQuery", "useSuspenseQuery", "firstValueFrom", "lastValueFrom", "toPromise",
        "encode", "encodeDelimited", "push",
    ],
    initializers: &[":"],
    shares_folder: false,
    is_structural: false,
};

/// A `/` starts a regular expression where no value ends before it.
fn regular_expression(bytes: &[u8], at: usize, previous: &str) -> Option<usize> {
    #[rustfmt::skip]
    let is_expected = bytes[at] == b'/' && matches!(
        previous, "(" | "," | "=" | ":" | "[" | "!" | "&&" | "||" | "??" | "?" | "=>" | "return"
    );
    let mut rest = bytes.iter().enumerate().skip(at + 1).take(2000);
    let mut is_in_class = false;
    while is_expected && let Some((offset, byte)) = rest.next() {
        match byte {
            b'\\' => drop(rest.next()),
            b'[' | b']' => is_in_class = *byte == b'[',
            b'/' if !is_in_class => return Some(offset + 1),
            b'\n' => break,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::TYPESCRIPT;
    use crate::lexer::Tokens;

    /// Each list runs into all that follow, and must not be read again from each `const`.
    #[test]
    fn unfinished_declarations_are_read_once() {
        let tokens = Tokens::new("const a, ".repeat(500), &TYPESCRIPT.syntax);
        let declared = (TYPESCRIPT.outline)(&tokens).variables.len();
        assert!((500..=tokens.len()).contains(&declared), "{declared}");
    }
}
