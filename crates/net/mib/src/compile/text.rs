//! A file, as people save it, to the text of each module in it.

use std::sync::Arc;

use mib_rs::{DiagnosticConfig, SourceDocument, SourceOrigin, SourceSet, SyntaxKind, Token};

use super::problems::is_syntax_error;

/// A module's name is also the name of the module's file.
const MAX_MODULE_NAME_BYTES: usize = 128;
/// mib-rs parses types by recursion, and an overflow of the stack cannot be caught.
const MAX_NESTING: usize = 64;

pub(crate) struct ModuleText {
    pub(crate) name: String,
    /// `LAST-UPDATED` with a four-digit year, so that later sorts higher; empty in SMIv1.
    pub(crate) revision: String,
    pub(crate) text: Arc<[u8]>,
    /// The text must not be parsed.
    pub(crate) is_too_deep: bool,
}

pub(crate) fn modules(file: &[u8]) -> Vec<ModuleText> {
    let (decoded, _, _) = encoding_rs::UTF_8.decode(file);
    if !decoded.contains("DEFINITIONS") {
        return Vec::new();
    }
    // mib-rs refuses a file with a NUL, and some end in a few. One that was copied from a web page
    // is indented with no-break spaces.
    let text = decoded.replace("\r\n", "\n").replace(['\0', '\u{A0}'], " ");
    // An apostrophe in prose above the header would open a hex string.
    split(&text, &tokens(text.replace('\'', ",").as_bytes().into()))
}

/// All but the comments.
pub(super) fn tokens(text: Arc<[u8]>) -> Vec<Token> {
    with_document(text, |document| {
        let (mut tokens, _) =
            mib_rs::token::tokenize_with_config(document, &DiagnosticConfig::silent());
        tokens.retain(|token| token.kind != SyntaxKind::Comment);
        tokens
    })
}

fn split(text: &str, tokens: &[Token]) -> Vec<ModuleText> {
    let spelling = |token: &Token| text.get(token.span.byte_range()).unwrap_or_default();
    let headers: Vec<usize> = (0..tokens.len())
        .filter(|&at| tokens[at].kind == SyntaxKind::KwDefinitions)
        .filter_map(|at| name_before(&tokens[..at]))
        .filter(|&at| spelling(&tokens[at]).len() <= MAX_MODULE_NAME_BYTES)
        .collect();
    // A module keeps the comments above it, which hold its copyright.
    let start_of = |header: usize| match header.checked_sub(1) {
        Some(before) => tokens[before].span.byte_range().end,
        None => 0,
    };
    let nexts = headers.iter().skip(1).copied().map(Some).chain([None]);
    (headers.iter().zip(nexts))
        .filter_map(|(&header, next)| {
            let own = tokens.get(header..next.unwrap_or(tokens.len()))?;
            let mut from_date = own
                .iter()
                .skip_while(|it| it.kind != SyntaxKind::KwLastUpdated);
            let bytes = start_of(header)..next.map_or(text.len(), start_of);
            Some(ModuleText {
                name: spelling(&tokens[header]).to_owned(),
                revision: revision(from_date.nth(1).map_or("", spelling)),
                text: text.as_bytes().get(bytes)?.into(),
                is_too_deep: is_too_deep(own),
            })
        })
        .collect()
}

fn is_too_deep(tokens: &[Token]) -> bool {
    let mut depth = 0;
    tokens.iter().any(|token| {
        depth = match token.kind {
            SyntaxKind::ColonColonEqual => 0,
            // A tag such as `[APPLICATION 1]` wraps the type after it.
            SyntaxKind::LBrace | SyntaxKind::LBracket => depth + 1,
            SyntaxKind::RBrace => usize::saturating_sub(depth, 1),
            _ => depth,
        };
        depth > MAX_NESTING
    })
}

/// Returns where the name is in `NAME` or, in old modules, `NAME { iso 3 6 }`.
fn name_before(tokens: &[Token]) -> Option<usize> {
    let end = match tokens.last()?.kind {
        SyntaxKind::RBrace => {
            let mut back = tokens.iter().rev().take(crate::resolve::MAX_ARCS);
            tokens.len() - 1 - back.position(|token| token.kind == SyntaxKind::LBrace)?
        }
        _ => tokens.len(),
    };
    end.checked_sub(1)
        .filter(|&at| tokens[at].kind == SyntaxKind::UppercaseIdent)
}

/// By RFC 2578, section 2, a two-digit year is in the twentieth century.
fn revision(quoted: &str) -> String {
    match quoted.trim_matches('"') {
        short if short.len() == "YYMMDDHHMMZ".len() => format!("19{short}"),
        date => date.to_owned(),
    }
}

/// The first fault in a module's grammar, with its line.
pub(crate) fn syntax_error(text: &Arc<[u8]>) -> Option<String> {
    with_document(Arc::clone(text), |document| {
        let module = mib_rs::parser::parse(document, &super::diagnostics())
            .into_iter()
            .next()?;
        let error = module.diagnostics.into_iter().find(is_syntax_error)?;
        let offset = error.range.map_or(0, |range| range.byte_range().start);
        let line = text[..offset].split(|&byte| byte == b'\n').count();
        Some(format!("line {line}: {}", error.message))
    })
}

fn with_document<T: Default>(text: Arc<[u8]>, read: impl FnOnce(&SourceDocument) -> T) -> T {
    let mut sources = SourceSet::new();
    // This fails only from 4 GiB on.
    let id = sources.insert(SourceOrigin::memory("module"), "module", text);
    (id.ok().and_then(|id| sources.get(id)).map(read)).unwrap_or_default()
}
