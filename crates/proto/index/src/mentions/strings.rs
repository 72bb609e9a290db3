//! The options whose strings name fields and types, and the grammar of each.

use proto_syntax::{File, Span, StringLiteral};

use super::{Collector, Form};
use crate::resolver::last_part;
use crate::schema::{Field, Item, Message, Shape, Type};
use crate::scope::Wanted;

/// The content of a string in an option, with the place of each byte in the source.
pub struct Text<'a> {
    pub user: Item<'a>,
    /// An escape of anything but a quote or a backslash is a blank here: it is in no name.
    pub(super) content: String,
    offsets: Vec<u32>,
}

impl<'a> Text<'a> {
    fn read(user: Item<'a>, file: &File, literal: StringLiteral) -> Text<'a> {
        let (mut content, mut offsets) = (String::new(), Vec::new());
        let pieces = file.spans_from(literal.0.start);
        for piece in pieces.take_while(|piece| piece.start < literal.0.end) {
            let mut letters = file.text(piece).char_indices().skip(1).peekable();
            while let Some((mut at, mut letter)) = letters.next() {
                if letters.peek().is_none() {
                    break;
                }
                if letter == '\\'
                    && let Some(escaped) = letters.next()
                {
                    let is_itself = matches!(escaped.1, '"' | '\'' | '\\');
                    (at, letter) = if is_itself { escaped } else { (at, ' ') };
                }
                content.push(letter);
                offsets.extend((at..at + letter.len_utf8()).map(|at| piece.start + at as u32));
            }
        }
        Text {
            user,
            content,
            offsets,
        }
    }

    /// Where `part`, which is a slice of the content and not empty, is written.
    pub(super) fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.content.as_ptr().addr();
        Span {
            start: self.offsets[start],
            end: self.offsets[start + part.len() - 1] + 1,
        }
    }

    /// Where it has `name` as a whole word.
    pub fn find(&self, name: &str) -> impl Iterator<Item = Span> {
        whole_words(&self.content, name).map(|at| self.span_of(&self.content[at..][..name.len()]))
    }
}

/// The offsets at which `text` has `name`, and not as a part of a longer one.
pub fn whole_words(text: &str, name: &str) -> impl Iterator<Item = usize> {
    let found = memchr::memmem::find_iter(text.as_bytes(), name.as_bytes());
    found.filter(move |&at| {
        !name.is_empty()
            && !text[..at].ends_with(is_in_name)
            && !text[at + name.len()..].starts_with(is_in_name)
    })
}

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The name of its type, if that is a scalar or an enum.
fn plain_type(field: Field) -> Option<String> {
    match field.shape() {
        Shape::Plain(held @ (Type::Scalar(_) | Type::Enum(_))) => Some(held.name().to_owned()),
        _ => None,
    }
}

#[derive(Clone, Copy)]
enum Grammar {
    /// `/v1/{book.name=shelves/*}`, whose variables are paths in the request.
    Route,
    /// Paths in the request, between commas.
    RequestPaths,
    ResponsePath,
    /// A field of the message that has the option.
    Field,
    /// A field of the message, or of the one around the field, by its name or its JSON name.
    Property,
    TypeInPackage,
    /// A full name, which may have a type URL's host or a dot before it.
    FullName,
    Cel,
    /// It has words that look like names, and are none.
    NoNames,
}

fn grammar(field: Field) -> Option<Grammar> {
    const SCHEMA: &str = "grpc.gateway.protoc_gen_openapiv2.options.JSONSchema";
    Some(match (field.scope(), field.written_name()) {
        ("google.api.HttpRule", "get" | "put" | "post" | "delete" | "patch")
        | ("google.api.CustomHttpPattern", "path") => Grammar::Route,
        ("google.api.HttpRule", "body")
        | ("google.api", "method_signature")
        | ("google.api.RoutingParameter", "field") => Grammar::RequestPaths,
        ("google.api.HttpRule", "response_body") => Grammar::ResponsePath,
        ("buf.validate.MessageOneofRule", "fields")
        | ("google.api.ResourceDescriptor", "name_field") => Grammar::Field,
        (SCHEMA, "required") => Grammar::Property,
        ("google.longrunning.OperationInfo", "response_type" | "metadata_type")
        | ("google.api.TypeReference", "type_name") => Grammar::TypeInPackage,
        (SCHEMA, "ref")
        | ("google.protobuf.ExtensionRangeOptions.Declaration", "full_name" | "type")
        | ("google.protobuf.Any", "type_url")
        | ("buf.validate.AnyRules" | "validate.AnyRules", "in" | "not_in") => Grammar::FullName,
        ("buf.validate.Rule" | "buf.validate.Constraint", "expression")
        | ("buf.validate.MessageRules" | "buf.validate.FieldRules", "cel_expression") => {
            Grammar::Cel
        }
        ("google.api.RoutingParameter", "path_template")
        | ("google.api.ResourceDescriptor", "pattern" | "plural" | "singular")
        | ("google.api.ResourceReference", _)
        | ("google.protobuf.FileOptions", _) => Grammar::NoNames,
        _ => return None,
    })
}

impl<'a> Collector<'a> {
    /// `path` has the fields that lead to the string. It is empty if the last is not known.
    pub(super) fn read_string(&mut self, literal: StringLiteral, path: &[Field<'a>]) {
        let text = Text::read(self.user, self.file.syntax(), literal);
        let Some(grammar) = path.last().and_then(|field| grammar(*field)) else {
            return self.mentions.texts.push(text);
        };
        let content = text.content.trim();
        let payload = |is_response| {
            let Item::Method(method) = text.user else {
                return None;
            };
            let payload = if is_response {
                method.output()
            } else {
                method.input()
            };
            match payload.message {
                Type::Message(message) => Some(message),
                _ => None,
            }
        };
        match grammar {
            Grammar::Route => {
                for variable in content.split('{').skip(1) {
                    let name = variable.split(['=', '}']).next().unwrap_or(variable);
                    if let Some(field) = self.read_path(&text, name, payload(false))
                        && field.is_repeated()
                    {
                        self.add_fault(&text, name, "is repeated, so a route cannot bind it");
                    }
                }
            }
            Grammar::RequestPaths => {
                for name in content.split(',') {
                    self.read_path(&text, name, payload(false));
                }
            }
            Grammar::ResponsePath => _ = self.read_path(&text, content, payload(true)),
            Grammar::Field => _ = self.read_path(&text, content, self.own_message()),
            Grammar::Property => self.read_property(&text, content),
            Grammar::TypeInPackage => self.read_type(&text, content, Form::InPackage),
            Grammar::FullName => {
                let name = content.rsplit('/').next().unwrap_or(content);
                let form = Form::Full {
                    needs_import: false,
                };
                self.read_type(&text, name, form);
            }
            Grammar::Cel => {
                self.read_expression(&text, path);
                self.mentions.texts.push(text);
            }
            Grammar::NoNames => {}
        }
    }

    /// The message that has the option, itself or on a field.
    fn own_message(&self) -> Option<Message<'a>> {
        match self.user {
            Item::Message(message) => Some(message),
            Item::Field(field) => field.parent.map(|id| Message {
                file: field.file,
                id,
            }),
            _ => None,
        }
    }

    pub(super) fn add_quoted(&mut self, target: Item<'a>, text: &Text, name: &str, form: Form<'a>) {
        self.add(target, text.span_of(name), name.to_owned().into(), form);
    }

    pub(super) fn add_unknown(&mut self, text: &Text, name: &str) {
        if !name.is_empty() {
            self.add_unresolved(text.span_of(name), name.to_owned().into(), true);
        }
    }

    fn add_fault(&mut self, text: &Text, name: &str, problem: &str) {
        let fault = (text.span_of(name), format!("`{name}` {problem}"));
        self.mentions.faults.push(fault);
    }

    /// `holder` is the type that has no field of that name.
    pub(super) fn add_absent(&mut self, text: &Text, name: &str, holder: &str) {
        if !name.is_empty() && name.chars().all(is_in_name) {
            self.add_fault(text, name, &format!("is no field of {holder}"));
        }
    }

    /// Returns the last field of the path.
    fn read_path(
        &mut self,
        text: &Text,
        path: &str,
        start: Option<Message<'a>>,
    ) -> Option<Field<'a>> {
        let mut last: Option<Field> = None;
        for name in path.split('.').map(str::trim) {
            if let Some(plain) = last.and_then(plain_type) {
                self.add_absent(text, name, &plain);
            }
            let holder = last.map_or(start, Field::held_message)?;
            last = holder.field_named(name);
            if last.is_none() {
                self.add_absent(text, name, holder.full_name());
            }
            self.add_quoted(Item::Field(last?), text, name, Form::Member);
        }
        last
    }

    fn read_property(&mut self, text: &Text, name: &str) {
        let fields = || self.own_message().into_iter().flat_map(Message::fields);
        let by_name = fields().find(|it| it.name() == name);
        let by_json_name = || fields().find(|it| !name.is_empty() && it.json_name() == name);
        match (by_name.map(|it| (it, Form::Member))).or_else(|| Some((by_json_name()?, Form::Json)))
        {
            Some((field, form)) => self.add_quoted(Item::Field(field), text, name, form),
            None => self.add_unknown(text, name),
        }
    }

    fn read_type(&mut self, text: &Text, name: &str, form: Form<'a>) {
        let in_package = matches!(form, Form::InPackage)
            .then(|| self.declared(&format!("{}.{name}", self.file.package())));
        match (in_package.flatten()).or_else(|| self.declared(name.trim_start_matches('.'))) {
            Some(target) => self.add_quoted(target, text, name, form),
            None => self.add_unknown(text, name),
        }
    }

    /// The symbol that the file sees by that name, else the only one that has it.
    pub(super) fn declared(&self, full_name: &str) -> Option<Item<'a>> {
        (self.file.visible_symbol(full_name, Wanted::Option)).or_else(|| {
            let named = self.file.index.symbols_named(last_part(full_name));
            let mut named = named.filter(|item| item.full_name() == full_name);
            named.next().filter(|_| named.next().is_none())
        })
    }
}
