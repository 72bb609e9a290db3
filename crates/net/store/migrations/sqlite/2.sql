-- Format 2. The conventions are those of 1.sql.

-- Received messages. A row is a block of those that came within a second of `time`.
CREATE TABLE syslog (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX syslog_by_time ON syslog (time);
CREATE TABLE traps (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX traps_by_time ON traps (time);
INSERT INTO usage VALUES ('syslog', 0), ('traps', 0);

-- Each end is a node or a network. The indexes serve the removal of one.
CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    label TEXT NOT NULL,
    node_a INTEGER REFERENCES nodes ON DELETE CASCADE,
    network_a INTEGER REFERENCES networks ON DELETE CASCADE,
    if_index_a INTEGER,
    port_a TEXT NOT NULL,
    node_b INTEGER REFERENCES nodes ON DELETE CASCADE,
    network_b INTEGER REFERENCES networks ON DELETE CASCADE,
    if_index_b INTEGER,
    port_b TEXT NOT NULL,
    CHECK ((node_a IS NULL) <> (network_a IS NULL) AND (node_b IS NULL) <> (network_b IS NULL))
) STRICT;
CREATE INDEX links_by_node_a ON links (node_a);
CREATE INDEX links_by_network_a ON links (network_a);
CREATE INDEX links_by_node_b ON links (node_b);
CREATE INDEX links_by_network_b ON links (network_b);

-- What ARP watching has seen. Both addresses are in their usual spelling.
CREATE TABLE addresses (
    site TEXT NOT NULL,
    ip TEXT NOT NULL,
    mac TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    PRIMARY KEY (site, ip)
) STRICT, WITHOUT ROWID;
