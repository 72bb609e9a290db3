//! Writes the descriptors that protoc would.
