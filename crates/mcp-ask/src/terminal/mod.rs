//! What a person sees and types. All text from a model or a server passes through `clean`.

mod clean;
mod console;
mod keyboard;
mod markdown;
mod progress;
mod stdout;
mod styled;
mod table;

pub(crate) use console::Console;
pub(crate) use keyboard::Typed;
pub(crate) use progress::remark as say;
