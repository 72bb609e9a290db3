-- Format 1. A released migration never changes: add the next one, for both databases.
--
-- An ID is its 64 bits read as a signed integer. An enum is its word. An `hour` counts hours, and
-- any other time nanoseconds, from 1970-01-01T00:00:00Z.

CREATE TABLE wirelore_store (format INTEGER NOT NULL) STRICT;
INSERT INTO wirelore_store VALUES (0);

-- An SNMP login is a mode with its user and secret, or a profile's name, or neither.
CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    mac TEXT NOT NULL,
    icon TEXT NOT NULL,
    description TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    snmp_mode TEXT,
    snmp_user TEXT,
    snmp_secret TEXT,
    snmp_profile TEXT,
    snmp_port INTEGER NOT NULL,
    charset TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX nodes_by_name ON nodes (site, name);

CREATE TABLE networks (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    description TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    error TEXT NOT NULL,
    snmp_mode TEXT,
    snmp_user TEXT,
    snmp_secret TEXT,
    snmp_profile TEXT,
    snmp_port INTEGER NOT NULL,
    charset TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX networks_by_name ON networks (site, name);

CREATE TABLE ports (
    network INTEGER NOT NULL REFERENCES networks ON DELETE CASCADE,
    if_index INTEGER NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (network, if_index)
) STRICT, WITHOUT ROWID;

CREATE TABLE pollings (
    id INTEGER PRIMARY KEY,
    node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    mode TEXT NOT NULL,
    params TEXT NOT NULL,
    level TEXT NOT NULL,
    interval_ms INTEGER NOT NULL,
    timeout_ms INTEGER NOT NULL,
    retries INTEGER NOT NULL,
    expect TEXT NOT NULL
) STRICT;
CREATE INDEX pollings_by_node ON pollings (node);

-- Apart from `pollings`, because every poll rewrites its row. `result` is a JSON object.
CREATE TABLE statuses (
    polling INTEGER PRIMARY KEY REFERENCES pollings ON DELETE CASCADE,
    state TEXT NOT NULL,
    since INTEGER,
    polled INTEGER,
    result TEXT NOT NULL
) STRICT;

-- History is filed under a small number that is never used again. Removing a polling thus hides its
-- history at once, and maintenance deletes the rows in short steps.
CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    polling INTEGER UNIQUE REFERENCES pollings ON DELETE SET NULL
) STRICT;

-- Recent samples. A row holds what one write had for one lane, which is 128 consecutive series.
CREATE TABLE head (
    hour INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    written INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (hour, lane, written)
) STRICT, WITHOUT ROWID;

CREATE TABLE chunks (
    series INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (series, hour)
) STRICT;
CREATE INDEX chunks_by_hour ON chunks (hour, series);

CREATE TABLE rollups (
    series INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (series, hour)
) STRICT, WITHOUT ROWID;
CREATE INDEX rollups_by_hour ON rollups (hour, series);

-- `node` is no foreign key, because an event outlives its subject.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    level TEXT NOT NULL,
    node INTEGER,
    node_name TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_time ON events (time);

-- The size of each table that has a quota. Neither database can tell it cheaply.
CREATE TABLE usage (name TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO usage VALUES ('chunks', 0), ('rollups', 0), ('events', 0);
