//! The messages of gRPC's reflection, which are the same in v1 and v1alpha.

use prost::{Message, Oneof};

use super::descriptor::{File, Named};

#[derive(Message)]
pub(super) struct Request {
    #[prost(oneof = "Question", tags = "3, 4, 5, 6, 7")]
    pub(super) question: Option<Question>,
}

#[derive(Clone, PartialEq, Eq, Hash, Oneof)]
pub(super) enum Question {
    #[prost(string, tag = "3")]
    FileByName(String),
    #[prost(string, tag = "4")]
    FileOfSymbol(String),
    #[prost(message, tag = "5")]
    FileOfExtension(Extension),
    #[prost(string, tag = "6")]
    ExtensionNumbers(String),
    #[prost(string, tag = "7")]
    Services(String),
}

#[derive(Clone, PartialEq, Eq, Hash, Message)]
pub(super) struct Extension {
    #[prost(string, tag = "1")]
    pub(super) extendee: String,
    #[prost(int32, tag = "2")]
    pub(super) number: i32,
}

#[derive(Message)]
pub(super) struct Response {
    #[prost(oneof = "Answer", tags = "4, 5, 6, 7")]
    pub(super) answer: Option<Answer>,
}

#[derive(Oneof)]
pub(super) enum Answer {
    #[prost(message, tag = "4")]
    Files(Files),
    #[prost(message, tag = "5")]
    ExtensionNumbers(Numbers),
    #[prost(message, tag = "6")]
    Services(Services),
    #[prost(message, tag = "7")]
    Refusal(Refusal),
}

#[derive(Message)]
pub(super) struct Files {
    /// They are declared as bytes, which is the same on the wire.
    #[prost(message, repeated, tag = "1")]
    pub(super) files: Vec<File>,
}

#[derive(Message)]
pub(super) struct Numbers {
    #[prost(int32, repeated, tag = "2")]
    pub(super) numbers: Vec<i32>,
}

#[derive(Message)]
pub(super) struct Services {
    #[prost(message, repeated, tag = "1")]
    pub(super) services: Vec<Named>,
}

#[derive(Message)]
pub(super) struct Refusal {
    #[prost(uint32, tag = "1")]
    pub(super) code: u32,
}
