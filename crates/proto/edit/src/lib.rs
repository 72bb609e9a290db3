//! Changes a project's schemas by symbol.
