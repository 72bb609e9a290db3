-- Format 2. The conventions are those of 1.sql.

-- Received messages. A row is a block of those that came within a second of `time`.
CREATE TABLE syslog (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX syslog_by_time ON syslog (time);
CREATE TABLE traps (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, site TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX traps_by_time ON traps (time);
INSERT INTO usage VALUES ('syslog', 0), ('traps', 0);
