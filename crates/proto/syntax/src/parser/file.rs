//! The statements at the top of a file.

use super::{Failed, Parsed, Parser};
use crate::lexer::Kind;
use crate::{Edition, Import, ImportKind, MessageId, Severity, Visibility, literal};

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        let mut is_astray = false;
        while self.token.kind != Kind::End {
            self.statement(|parser| parser.file_statement(&mut is_astray));
        }
    }

    /// After a spare `}` the rest of a block stands here, and is one mistake however long it is.
    fn file_statement(&mut self, is_astray: &mut bool) -> Parsed<()> {
        let was_astray = std::mem::take(is_astray);
        match self.text() {
            "syntax" | "edition" => self.edition(),
            "package" => self.package(),
            "import" => self.import(),
            "option" => self
                .option_statement()
                .map(|option| self.tree.options.push(option)),
            "service" => self.service(),
            "message" | "enum" | "export" | "local" => self.type_definition(None),
            "extend" => self.extend(None),
            _ => {
                *is_astray = true;
                if !was_astray {
                    self.expected(
                        "`message`, `enum`, `service`, `extend`, `option`, `import` or `package`",
                    );
                }
                Err(Failed)
            }
        }
    }

    fn edition(&mut self) -> Parsed<()> {
        let keyword = self.text();
        if self.previous_end > 0 {
            self.error(
                "STATEMENT_MISPLACED",
                self.token.span,
                format_args!("`{keyword}` must be the first statement"),
            );
        }
        self.advance();
        self.expect(b'=')?;
        let span = self.string("a quoted version")?.0;
        let bytes = literal::string_bytes(span.text(self.source));
        let name = String::from_utf8_lossy(&bytes);
        self.tree.edition = match (keyword, &*name) {
            ("syntax", "proto2") => Edition::Proto2,
            ("syntax", "proto3") => Edition::Proto3,
            ("syntax", _) => {
                self.error(
                    "EDITION_UNKNOWN",
                    span,
                    format_args!("syntax \"{name:.40}\" is neither \"proto2\" nor \"proto3\""),
                );
                if name.contains('2') {
                    Edition::Proto2
                } else {
                    Edition::Proto3
                }
            }
            (_, "2023") => Edition::Edition2023,
            (_, "2024") => Edition::Edition2024,
            _ if !is_later_edition(&name) => {
                self.error(
                    "EDITION_UNKNOWN",
                    span,
                    format_args!("edition \"{name:.40}\" is neither \"2023\" nor \"2024\""),
                );
                Edition::Edition2023
            }
            _ => {
                let message = format_args!(
                    "edition \"{name:.40}\" is not known, and is read with the features of 2024"
                );
                self.lexer
                    .diagnostics
                    .push(Severity::Warning, "EDITION_UNKNOWN", span, message);
                if name == "UNSTABLE" {
                    Edition::Unstable
                } else {
                    Edition::Later
                }
            }
        };
        self.end_statement()?;
        Ok(())
    }

    fn package(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        if self.at(b'.') {
            self.expected("a package name");
            self.advance();
        }
        let name = self.dotted_name("a package name")?;
        if self.tree.package.is_some() {
            self.error(
                "STATEMENT_MISPLACED",
                keyword,
                format_args!("a file has only one `package`"),
            );
        }
        self.end_statement()?;
        self.tree.package.get_or_insert(name);
        Ok(())
    }

    fn import(&mut self) -> Parsed<()> {
        self.advance();
        let kind = match self.text() {
            "public" => ImportKind::Public,
            "weak" => ImportKind::Weak,
            "option" => ImportKind::Option,
            _ => ImportKind::Plain,
        };
        if kind != ImportKind::Plain {
            self.advance();
        }
        let path = self.string("a quoted file name")?;
        self.end_statement()?;
        self.tree.imports.push(Import { kind, path });
        Ok(())
    }

    /// A message or an enum, with its visibility.
    pub(super) fn type_definition(&mut self, parent: Option<MessageId>) -> Parsed<()> {
        let head = self.head();
        let visibility = if self.eat_keyword("export") {
            Visibility::Export
        } else if self.eat_keyword("local") {
            Visibility::Local
        } else {
            Visibility::Unstated
        };
        if self.eat_keyword("message") {
            let name = self.block_name(|parser| parser.word("a message name"))?;
            self.message(head, name, parent, visibility);
        } else if self.eat_keyword("enum") {
            let name = self.block_name(|parser| parser.word("an enum name"))?;
            self.enumeration(head, name, parent, visibility);
        } else {
            return Err(self.expected("`message` or `enum`"));
        }
        Ok(())
    }

    /// Reads a definition that stands in a block where none may, so that it is still found.
    /// Returns false if none stands here.
    pub(super) fn misplaced_definition(&mut self, parent: Option<MessageId>) -> Parsed<bool> {
        let keyword = self.text();
        if !matches!(keyword, "message" | "enum" | "service")
            || self.peek().map(|token| token.kind) != [Kind::Word, Kind::Symbol(b'{')]
        {
            return Ok(false);
        }
        self.error(
            "STATEMENT_MISPLACED",
            self.token.span,
            format_args!("`{keyword}` is not allowed inside this block"),
        );
        if keyword == "service" {
            self.service()
        } else {
            self.type_definition(parent)
        }
        .map(|()| true)
    }
}

/// protoc's own tests have editions such as `99997_TEST_ONLY`.
fn is_later_edition(name: &str) -> bool {
    let is_later_year = name
        .parse()
        .is_ok_and(|year: u32| (2025..3000).contains(&year));
    is_later_year || name == "UNSTABLE" || name.ends_with("_TEST_ONLY")
}
