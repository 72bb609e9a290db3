//! The field numbers of `descriptor.proto`, which both descriptors and their source paths use.

/// Every descriptor has its name here.
pub(crate) const NAME: u32 = 1;

pub(crate) mod set {
    pub(crate) const FILE: u32 = 1;
}

pub(crate) mod file {
    pub(crate) const PACKAGE: u32 = 2;
    pub(crate) const DEPENDENCY: u32 = 3;
    pub(crate) const MESSAGE_TYPE: u32 = 4;
    pub(crate) const ENUM_TYPE: u32 = 5;
    pub(crate) const SERVICE: u32 = 6;
    pub(crate) const EXTENSION: u32 = 7;
    pub(crate) const OPTIONS: u32 = 8;
    pub(crate) const SOURCE_CODE_INFO: u32 = 9;
    pub(crate) const PUBLIC_DEPENDENCY: u32 = 10;
    pub(crate) const WEAK_DEPENDENCY: u32 = 11;
    pub(crate) const SYNTAX: u32 = 12;
    pub(crate) const EDITION: u32 = 14;
    pub(crate) const OPTION_DEPENDENCY: u32 = 15;
}

pub(crate) mod message {
    pub(crate) const FIELD: u32 = 2;
    pub(crate) const NESTED_TYPE: u32 = 3;
    pub(crate) const ENUM_TYPE: u32 = 4;
    pub(crate) const EXTENSION_RANGE: u32 = 5;
    pub(crate) const EXTENSION: u32 = 6;
    pub(crate) const OPTIONS: u32 = 7;
    pub(crate) const ONEOF_DECL: u32 = 8;
    pub(crate) const RESERVED_RANGE: u32 = 9;
    pub(crate) const RESERVED_NAME: u32 = 10;
    pub(crate) const VISIBILITY: u32 = 11;
}

pub(crate) mod message_options {
    pub(crate) const MAP_ENTRY: u32 = 7;
}

pub(crate) mod range {
    pub(crate) const START: u32 = 1;
    pub(crate) const END: u32 = 2;
    pub(crate) const OPTIONS: u32 = 3;
}

pub(crate) mod field {
    pub(crate) const EXTENDEE: u32 = 2;
    pub(crate) const NUMBER: u32 = 3;
    pub(crate) const LABEL: u32 = 4;
    pub(crate) const TYPE: u32 = 5;
    pub(crate) const TYPE_NAME: u32 = 6;
    pub(crate) const DEFAULT_VALUE: u32 = 7;
    pub(crate) const OPTIONS: u32 = 8;
    pub(crate) const ONEOF_INDEX: u32 = 9;
    pub(crate) const JSON_NAME: u32 = 10;
    pub(crate) const PROTO3_OPTIONAL: u32 = 17;
}

pub(crate) mod oneof {
    pub(crate) const OPTIONS: u32 = 2;
}

pub(crate) mod enumeration {
    pub(crate) const VALUE: u32 = 2;
    pub(crate) const OPTIONS: u32 = 3;
    pub(crate) const RESERVED_RANGE: u32 = 4;
    pub(crate) const RESERVED_NAME: u32 = 5;
    pub(crate) const VISIBILITY: u32 = 6;
}

pub(crate) mod enum_value {
    pub(crate) const NUMBER: u32 = 2;
    pub(crate) const OPTIONS: u32 = 3;
}

pub(crate) mod service {
    pub(crate) const METHOD: u32 = 2;
    pub(crate) const OPTIONS: u32 = 3;
}

pub(crate) mod method {
    pub(crate) const INPUT_TYPE: u32 = 2;
    pub(crate) const OUTPUT_TYPE: u32 = 3;
    pub(crate) const OPTIONS: u32 = 4;
    pub(crate) const CLIENT_STREAMING: u32 = 5;
    pub(crate) const SERVER_STREAMING: u32 = 6;
}

pub(crate) mod source_code_info {
    pub(crate) const LOCATION: u32 = 1;
}

pub(crate) mod location {
    pub(crate) const PATH: u32 = 1;
    pub(crate) const SPAN: u32 = 2;
    pub(crate) const LEADING_COMMENTS: u32 = 3;
    pub(crate) const TRAILING_COMMENTS: u32 = 4;
    pub(crate) const LEADING_DETACHED_COMMENTS: u32 = 6;
}
