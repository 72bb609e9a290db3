-- Format 2. The conventions are those of 1.sql.

-- Received messages. A row is a block of those that came within a second of `time`.
CREATE TABLE syslog (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX syslog_by_time ON syslog (time);
CREATE TABLE traps (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX traps_by_time ON traps (time);
INSERT INTO usage VALUES ('syslog', 0), ('traps', 0);

-- What ARP watching has seen. Both addresses are in their usual spelling.
CREATE TABLE addresses (
    site TEXT NOT NULL,
    ip TEXT NOT NULL,
    mac TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    PRIMARY KEY (site, ip)
) STRICT, WITHOUT ROWID;
