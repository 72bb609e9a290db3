//! Converts messages between JSON and the wire format.
