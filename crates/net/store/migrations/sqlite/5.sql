-- Format 5. The conventions are those of 1.sql.

-- Nodes and networks become devices. The `network_` columns are a device's entry in the list of networks.
ALTER TABLE nodes RENAME TO devices;
DROP INDEX nodes_by_name;
ALTER TABLE devices ADD COLUMN is_node INTEGER NOT NULL DEFAULT 1;
ALTER TABLE devices ADD COLUMN network_id INTEGER;
ALTER TABLE devices ADD COLUMN network_name TEXT;
ALTER TABLE devices ADD COLUMN network_description TEXT;
ALTER TABLE devices ADD COLUMN network_x INTEGER;
ALTER TABLE devices ADD COLUMN network_y INTEGER;
ALTER TABLE devices ADD COLUMN network_snmp_mode TEXT;
ALTER TABLE devices ADD COLUMN network_snmp_user TEXT;
ALTER TABLE devices ADD COLUMN network_snmp_secret TEXT;
ALTER TABLE devices ADD COLUMN network_snmp_profile TEXT;
ALTER TABLE devices ADD COLUMN network_snmp_port INTEGER;
ALTER TABLE devices ADD COLUMN network_charset TEXT;

-- A network joins the node at its address that has its name, or else the only node there, unless each has
-- an agent on a port of its own. Any other becomes a device, under another ID if a node has its own.
ALTER TABLE networks ADD COLUMN device INTEGER;
CREATE INDEX devices_by_host ON devices (site, lower(host));
CREATE INDEX networks_by_host ON networks (site, lower(host));
UPDATE networks SET device = COALESCE(
    (SELECT id FROM devices AS node
     WHERE node.site = networks.site AND lower(node.host) = lower(networks.host)
       AND (node.name = networks.name
            OR (SELECT COUNT(*) FROM devices AS it WHERE it.site = node.site AND lower(it.host) = lower(node.host)) = 1
           AND (SELECT COUNT(*) FROM networks AS it WHERE it.site = node.site AND lower(it.host) = lower(node.host)) = 1
           AND (node.snmp_port = networks.snmp_port
                OR COALESCE(node.snmp_mode, node.snmp_profile) IS NULL
                OR COALESCE(networks.snmp_mode, networks.snmp_profile) IS NULL))),
    (SELECT ~id FROM devices WHERE id = networks.id),
    id);
DROP INDEX devices_by_host;
INSERT INTO devices (id, is_node, site, name, host, mac, icon, description, x, y,
                     snmp_mode, snmp_user, snmp_secret, snmp_profile, snmp_port, charset)
SELECT device, 0, site, name, host, '', 'desktop', description, x, y,
       snmp_mode, snmp_user, snmp_secret, snmp_profile, snmp_port, charset
FROM networks WHERE device NOT IN (SELECT id FROM devices);
UPDATE devices SET
    (network_id, network_name, network_description, network_x, network_y,
     network_snmp_mode, network_snmp_user, network_snmp_secret, network_snmp_profile, network_snmp_port, network_charset) =
    (it.id, it.name, it.description, it.x, it.y,
     it.snmp_mode, it.snmp_user, it.snmp_secret, it.snmp_profile, it.snmp_port, it.charset)
FROM networks AS it WHERE it.device = devices.id;
CREATE UNIQUE INDEX devices_by_node_name ON devices (site, name) WHERE is_node = 1;
CREATE UNIQUE INDEX devices_by_network_name ON devices (site, network_name) WHERE network_name IS NOT NULL;

-- Of two halves, the network's readings count if it has credentials, and otherwise the node's.
DELETE FROM surveys WHERE network IN (
    SELECT network_id FROM devices WHERE is_node = 1 AND COALESCE(network_snmp_mode, network_snmp_profile) IS NULL);
DELETE FROM surveys WHERE (node, part) IN (
    SELECT networks.device, part FROM surveys JOIN networks ON networks.id = surveys.network);

-- A network's incident becomes its device's, or a part of the one that its node has.
UPDATE incidents SET conditions = incidents.conditions || ' ' || other.conditions
FROM incidents AS other JOIN networks ON networks.id = other.device AND other.is_network = 1
WHERE incidents.site = other.site AND incidents.device = networks.device AND incidents.is_network = 0;
DELETE FROM incidents WHERE is_network = 1 AND (site, device) IN (
    SELECT incidents.site, networks.id FROM incidents JOIN networks ON networks.device = incidents.device WHERE is_network = 0);

-- A site without a monitor has no host, and the monitors of all other sites may announce it.
ALTER TABLE incidents RENAME TO old_incidents;
CREATE TABLE incidents (
    revision INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    device INTEGER NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    level TEXT NOT NULL,
    since INTEGER NOT NULL,
    is_flapping INTEGER NOT NULL,
    conditions TEXT NOT NULL,
    UNIQUE (site, device)
) STRICT;
INSERT OR IGNORE INTO incidents
SELECT revision, old.site, COALESCE(networks.device, old.device), old.id, old.name, old.host, level, since, is_flapping, conditions
FROM old_incidents AS old LEFT JOIN networks ON networks.id = old.device AND is_network = 1;
DROP TABLE old_incidents;
CREATE UNIQUE INDEX incidents_of_sites ON incidents (device) WHERE host = '';

-- The ports that a network has until its interfaces are read.
ALTER TABLE ports RENAME TO old_ports;
CREATE TABLE ports (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    if_index INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (device, if_index)
) STRICT, WITHOUT ROWID;
INSERT INTO ports SELECT (SELECT device FROM networks WHERE id = network), if_index, name FROM old_ports;
DROP TABLE old_ports;

ALTER TABLE links RENAME TO old_links;
CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    label TEXT NOT NULL,
    device_a INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    if_index_a INTEGER,
    port_a TEXT NOT NULL,
    device_b INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    if_index_b INTEGER,
    port_b TEXT NOT NULL
) STRICT;
INSERT INTO links SELECT id, source, label,
    COALESCE(node_a, (SELECT device FROM networks WHERE id = network_a)), if_index_a, port_a,
    COALESCE(node_b, (SELECT device FROM networks WHERE id = network_b)), if_index_b, port_b
FROM old_links;
DROP TABLE old_links;
CREATE INDEX links_by_device_a ON links (device_a);
CREATE INDEX links_by_device_b ON links (device_b);

ALTER TABLE surveys RENAME TO old_surveys;
CREATE TABLE surveys (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    part TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (device, part)
) STRICT;
INSERT INTO surveys SELECT COALESCE(node, (SELECT device FROM networks WHERE id = network)), part, stamp, data FROM old_surveys;
DROP TABLE old_surveys;

ALTER TABLE maintenance RENAME TO old_maintenance;
CREATE TABLE maintenance (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    polling INTEGER REFERENCES pollings ON DELETE CASCADE,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL
) STRICT;
INSERT INTO maintenance SELECT COALESCE(node, (SELECT device FROM networks WHERE id = network)), polling, starts, ends FROM old_maintenance;
DROP TABLE old_maintenance;
CREATE INDEX maintenance_by_device ON maintenance (device);
CREATE INDEX maintenance_by_polling ON maintenance (polling);

-- A series is keyed by device, metric and instance. `uid` is that key in 64 bits, as `SeriesKey::id` derives it.
-- A series without a device is removed. An agent's `uid` is an exclusive or, for which SQLite has no operator.
ALTER TABLE series RENAME TO old_series;
CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid INTEGER NOT NULL,
    device INTEGER REFERENCES devices ON DELETE SET NULL,
    metric TEXT NOT NULL,
    instance TEXT NOT NULL
) STRICT;
INSERT INTO sqlite_sequence SELECT 'series', seq FROM sqlite_sequence WHERE name = 'old_series';
INSERT INTO series
SELECT old.id,
       COALESCE(polling, (networks.device | 0x6167656e74000000) & ~(networks.device & 0x6167656e74000000), 0),
       COALESCE(pollings.node, networks.device),
       CASE WHEN network IS NULL THEN 'polling' ELSE 'agent' END,
       CASE WHEN polling IS NULL THEN '' ELSE printf('%016x', polling) END
FROM old_series AS old LEFT JOIN pollings ON pollings.id = polling LEFT JOIN networks ON networks.id = network;
CREATE UNIQUE INDEX series_by_uid ON series (uid) WHERE device IS NOT NULL;
CREATE INDEX series_by_device ON series (device);

-- Every series has a status.
ALTER TABLE statuses RENAME TO old_statuses;
CREATE TABLE statuses (
    series INTEGER PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    stamp INTEGER NOT NULL,
    state TEXT NOT NULL,
    since INTEGER,
    polled INTEGER,
    result TEXT NOT NULL
) STRICT;
INSERT INTO statuses SELECT id, stamp, state, since, polled, result FROM old_statuses JOIN old_series USING (polling);
DROP TABLE old_statuses;
DROP TABLE old_series;

DROP TABLE networks;

-- `value` is an event's text as a key of the catalogue with its arguments, in JSON. It is empty
-- where `text` is to be shown as it is. `text` has the English in either case.
ALTER TABLE events ADD COLUMN value TEXT NOT NULL DEFAULT '';

-- The summary of changes needs the type and the reason of each failure. The words stay the same.
UPDATE events SET value = json_array(
    'labelled',
    json_array('polling_event', subject, substr(rest, 1, closing - 1), substr(rest, closing + 2, colon - closing - 2)),
    substr(rest, colon + 2))
FROM (SELECT failure, rest, instr(rest, ') ') AS closing, instr(rest, ': ') AS colon
      FROM (SELECT id AS failure, substr(text, length(subject) + 3) AS rest FROM events
            WHERE kind = 'polling' AND level IN ('warn', 'low', 'high')
              AND substr(text, 1, length(subject) + 2) = subject || ' (') AS failures) AS parts
WHERE id = failure AND closing BETWEEN 1 AND colon - 2;
UPDATE events SET value = json_array(
    'labelled',
    json_array('agent_event', substr(text, 12, instr(text, ': ') - 12)),
    substr(text, instr(text, ': ') + 2))
WHERE kind = 'polling' AND subject = 'SNMP agent' AND text LIKE 'SNMP agent changed from %: %';
UPDATE usage SET bytes = bytes + (SELECT coalesce(sum(octet_length(value)), 0) FROM events) WHERE name = 'events';
