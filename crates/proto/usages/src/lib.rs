//! Finds where an application's source uses a schema's symbols.
