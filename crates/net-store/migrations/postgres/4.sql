-- Format 4. A released migration never changes. ../sqlite/4.sql explains the tables.

CREATE TABLE clock_spans (
    monitor TEXT NOT NULL,
    number BIGINT NOT NULL,
    site TEXT NOT NULL,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    last_syslog BIGINT NOT NULL,
    last_trap BIGINT NOT NULL,
    PRIMARY KEY (monitor, number)
);
