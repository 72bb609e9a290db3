//! Calls a server's RPCs, and compares its schema with the files.
