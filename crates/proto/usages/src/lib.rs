//! Finds where an application's source uses a schema's symbols.
#![allow(dead_code)]

mod languages;
mod lexer;
mod naming;
mod outline;
