//! MIB names, OIDs, indexes and value rendering.
