//! What a project declares, with names resolved and features applied.
//!
//! These are small handles into an [`Index`](crate::Index); each fact is worked out when it is
//! asked for.

mod declaration;
mod encoding;
pub(crate) mod features;
pub(crate) mod field;
mod file;
mod item;
pub(crate) mod literal;
pub(crate) mod numbers;
pub(crate) mod options;
mod service;

pub use declaration::{Declaration, Enum, EnumValue, Message, Reserved};
pub use field::{Field, Shape, Type, camel_case};
pub use file::{Import, SchemaFile};
pub(crate) use item::ItemId;
pub use item::{Item, ItemKind};
pub use numbers::{Numbers, PastUse};
pub use options::settings::is_message_set;
pub use options::{Constant, Entries, Entry, OptionValue, Site};
pub use service::{Method, Payload, Service};
