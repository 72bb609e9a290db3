//! The monitor's store, in SQLite or PostgreSQL.
