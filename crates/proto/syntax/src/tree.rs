//! The syntax tree. Text is held as spans, which [`File`](crate::File) reads.
//!
//! A list that is nearly always empty is a `ThinVec`, which then takes one word.

use thin_vec::ThinVec;

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

/// A name such as `.google.protobuf.Any`, which may have blanks and comments between its parts.
#[derive(Clone, Copy, Debug)]
pub struct DottedName(pub Span);

/// One or more adjacent string literals, with their quotes and escapes.
#[derive(Clone, Copy, Debug)]
pub struct StringLiteral(pub Span);

/// Where to look for a declaration's comments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comments {
    /// The end of the token before the declaration; 0 at the start of the file.
    pub(crate) before: u32,
    /// The end of the declaration's `;` or `{`.
    pub(crate) after: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    #[default]
    Proto2,
    Proto3,
    Edition2023,
    Edition2024,
    /// One that this parser does not know, read by the rules of the latest that it does.
    Later,
    /// protoc's testing ground, in which the integer types have other names.
    Unstable,
}

/// Everything that a file declares. Messages, enums and extends are listed flat, in source order,
/// each with the message that holds it.
#[derive(Debug, Default)]
pub struct Tree {
    pub edition: Edition,
    pub package: Option<DottedName>,
    pub imports: Vec<Import>,
    pub options: Vec<OptionSetting>,
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    pub services: Vec<Service>,
    pub extends: Vec<Extend>,
}

/// An index into [`Tree::messages`].
pub type MessageId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    Plain,
    Public,
    Weak,
    Option,
}

#[derive(Debug)]
pub struct Import {
    pub kind: ImportKind,
    pub path: StringLiteral,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Unstated,
    Export,
    Local,
}

#[derive(Debug, Default)]
pub struct Message {
    pub name: Span,
    pub parent: Option<MessageId>,
    pub visibility: Visibility,
    pub comments: Comments,
    /// Members of oneofs included.
    pub fields: Vec<Field>,
    pub oneofs: ThinVec<Oneof>,
    pub options: ThinVec<OptionSetting>,
    pub reserved: ThinVec<Reserved>,
    pub extension_ranges: ThinVec<ExtensionRanges>,
}

#[derive(Debug)]
pub struct Oneof {
    pub name: Span,
    pub comments: Comments,
    pub options: Vec<OptionSetting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Unstated,
    Optional,
    Required,
    Repeated,
}

#[derive(Debug)]
pub struct Field {
    /// For a group this is the name of its message; the field's is that in lower case.
    pub name: Span,
    pub label: Label,
    pub field_type: FieldType,
    pub number: i32,
    /// An index into [`Message::oneofs`].
    pub oneof: Option<u32>,
    pub comments: Comments,
    /// All that stands in brackets, `default` and `json_name` included.
    pub options: Box<[OptionSetting]>,
}

#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    Single(TypeName),
    Map { key: TypeName, value: TypeName },
    Group(MessageId),
}

#[derive(Clone, Copy, Debug)]
pub enum TypeName {
    Scalar(Scalar),
    Named(DottedName),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    String,
    Int32,
    Int64,
    Bool,
    Double,
    Float,
    Bytes,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
}

impl Scalar {
    /// In the order of the variants.
    const KEYWORDS: [(Scalar, &str); 15] = [
        (Scalar::String, "string"),
        (Scalar::Int32, "int32"),
        (Scalar::Int64, "int64"),
        (Scalar::Bool, "bool"),
        (Scalar::Double, "double"),
        (Scalar::Float, "float"),
        (Scalar::Bytes, "bytes"),
        (Scalar::Uint32, "uint32"),
        (Scalar::Uint64, "uint64"),
        (Scalar::Sint32, "sint32"),
        (Scalar::Sint64, "sint64"),
        (Scalar::Fixed32, "fixed32"),
        (Scalar::Fixed64, "fixed64"),
        (Scalar::Sfixed32, "sfixed32"),
        (Scalar::Sfixed64, "sfixed64"),
    ];

    pub fn from_keyword(word: &str, edition: Edition) -> Option<Scalar> {
        let word = match word {
            _ if edition != Edition::Unstable => word,
            "int32" => "sfixed32",
            "int64" => "sfixed64",
            "uint32" => "fixed32",
            "uint64" => "fixed64",
            "varint32" => "int32",
            "varint64" => "int64",
            "uvarint32" => "uint32",
            "uvarint64" => "uint64",
            "zigzag32" => "sint32",
            "zigzag64" => "sint64",
            _ => word,
        };
        let (scalar, _) = Self::KEYWORDS
            .iter()
            .find(|(_, keyword)| *keyword == word)?;
        Some(*scalar)
    }

    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].1
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub struct NumberRange {
    pub first: i32,
    /// `None` for `max`.
    pub last: Option<i32>,
    /// Where it is written.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Reserved {
    Numbers(NumberRange),
    QuotedName(StringLiteral),
    Name(Span),
}

#[derive(Debug)]
pub struct ExtensionRanges {
    pub ranges: Vec<NumberRange>,
    pub options: Box<[OptionSetting]>,
}

#[derive(Debug)]
pub struct Extend {
    pub extendee: DottedName,
    pub parent: Option<MessageId>,
    pub fields: Vec<Field>,
}

#[derive(Debug, Default)]
pub struct Enum {
    pub name: Span,
    pub parent: Option<MessageId>,
    pub visibility: Visibility,
    pub comments: Comments,
    pub values: Vec<EnumValue>,
    pub options: ThinVec<OptionSetting>,
    pub reserved: ThinVec<Reserved>,
}

#[derive(Debug)]
pub struct EnumValue {
    pub name: Span,
    pub number: i32,
    pub comments: Comments,
    pub options: Box<[OptionSetting]>,
}

#[derive(Debug, Default)]
pub struct Service {
    pub name: Span,
    pub comments: Comments,
    pub methods: Vec<Method>,
    pub options: Vec<OptionSetting>,
}

#[derive(Debug)]
pub struct Method {
    pub name: Span,
    pub input: Payload,
    pub output: Payload,
    pub comments: Comments,
    /// Where a comment may follow the `}` of a method that has a body.
    pub(crate) after_body: Option<u32>,
    pub options: Box<[OptionSetting]>,
}

impl Method {
    pub fn has_body(&self) -> bool {
        self.after_body.is_some()
    }
}

/// What a method takes or returns.
#[derive(Clone, Copy, Debug)]
pub struct Payload {
    pub message: DottedName,
    pub streaming: bool,
}

/// `name = value`, in an `option` statement or in brackets.
#[derive(Debug)]
pub struct OptionSetting {
    pub name: OptionName,
    pub value: Value,
}

/// A list of parts: `(a.b).c` has two. Nearly every name has one, which needs no allocation.
#[derive(Debug)]
pub enum OptionName {
    Simple(NamePart),
    /// The outer box keeps the enum at two words.
    Compound(Box<Box<[NamePart]>>),
}

impl std::ops::Deref for OptionName {
    type Target = [NamePart];

    fn deref(&self) -> &[NamePart] {
        match self {
            OptionName::Simple(part) => std::slice::from_ref(part),
            OptionName::Compound(parts) => parts,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum NamePart {
    Field(Span),
    /// In an option's name it stood in parentheses. In a message value it stood in brackets, and
    /// may also be the type URL of an `Any`.
    Extension(DottedName),
}

impl NamePart {
    pub fn span(self) -> Span {
        match self {
            NamePart::Field(span) | NamePart::Extension(DottedName(span)) => span,
        }
    }
}

#[derive(Debug)]
pub enum Value {
    /// `true`, `inf`, or the name of an enum value.
    Word {
        negative: bool,
        word: Span,
    },
    Integer {
        negative: bool,
        magnitude: u64,
    },
    Float(f64),
    String(StringLiteral),
    Message(Box<[(NamePart, Value)]>),
    List(Box<[Value]>),
}
