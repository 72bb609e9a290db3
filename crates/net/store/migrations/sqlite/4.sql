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

-- A network has a series too, of whether it answered.
ALTER TABLE series ADD COLUMN network INTEGER REFERENCES networks ON DELETE SET NULL;
CREATE UNIQUE INDEX series_by_network ON series (network) WHERE network IS NOT NULL;
INSERT INTO series (network) SELECT id FROM networks ORDER BY id;

-- A window is a node's or a network's, whose ID is `device`.
ALTER TABLE maintenance RENAME TO node_maintenance;
CREATE TABLE maintenance (
    device INTEGER NOT NULL,
    node INTEGER REFERENCES nodes ON DELETE CASCADE,
    network INTEGER REFERENCES networks ON DELETE CASCADE,
    polling INTEGER REFERENCES pollings ON DELETE CASCADE,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    CHECK ((node IS NULL) <> (network IS NULL))
) STRICT;
INSERT INTO maintenance (device, node, polling, starts, ends) SELECT node, node, polling, starts, ends FROM node_maintenance;
DROP TABLE node_maintenance;
CREATE INDEX maintenance_by_device ON maintenance (device);
CREATE INDEX maintenance_by_node ON maintenance (node);
CREATE INDEX maintenance_by_network ON maintenance (network);
CREATE INDEX maintenance_by_polling ON maintenance (polling);

-- An incident lists conditions: failing pollings, and the fixed IDs of `ConditionId`. One that is open
-- has announced any silence of its device or its agent, and a network's waits for its agent.
ALTER TABLE incidents RENAME COLUMN pollings TO conditions;
UPDATE incidents SET conditions = conditions || ' 0000000000000000 0000000000000001';
UPDATE incidents SET conditions = conditions || ' 0000000000000002' WHERE is_network = 1;

-- The recent times in which a site had devices and no monitor ran.
CREATE TABLE gaps (site TEXT NOT NULL, starts INTEGER NOT NULL, ends INTEGER NOT NULL, PRIMARY KEY (site, starts)) STRICT;
