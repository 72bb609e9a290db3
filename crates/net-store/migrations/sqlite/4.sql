-- Format 4. The conventions are those of 1.sql.

-- The stretches of time through which a monitor ran with a steady clock, in the order of `number`.
-- `monitor` is empty in SQLite. The `last_` columns are the greatest IDs of those tables at `ends`.
CREATE TABLE clock_spans (
    monitor TEXT NOT NULL,
    number INTEGER NOT NULL,
    site TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    last_syslog INTEGER NOT NULL,
    last_trap INTEGER NOT NULL,
    PRIMARY KEY (monitor, number)
) STRICT;
