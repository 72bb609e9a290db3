-- Format 5. A released migration never changes. ../sqlite/5.sql explains the tables.

ALTER TABLE nodes RENAME TO devices;
DROP INDEX nodes_by_name;
ALTER TABLE devices
    ADD COLUMN is_node BIGINT NOT NULL DEFAULT 1,
    ADD COLUMN network_id BIGINT,
    ADD COLUMN network_name TEXT,
    ADD COLUMN network_description TEXT,
    ADD COLUMN network_x BIGINT,
    ADD COLUMN network_y BIGINT,
    ADD COLUMN network_snmp_mode TEXT,
    ADD COLUMN network_snmp_user TEXT,
    ADD COLUMN network_snmp_secret TEXT,
    ADD COLUMN network_snmp_profile TEXT,
    ADD COLUMN network_snmp_port BIGINT,
    ADD COLUMN network_charset TEXT;

ALTER TABLE networks ADD COLUMN device BIGINT;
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

DELETE FROM surveys WHERE network IN (
    SELECT network_id FROM devices WHERE is_node = 1 AND COALESCE(network_snmp_mode, network_snmp_profile) IS NULL);
DELETE FROM surveys WHERE (node, part) IN (
    SELECT networks.device, part FROM surveys JOIN networks ON networks.id = surveys.network);

UPDATE incidents SET conditions = incidents.conditions || ' ' || other.conditions
FROM incidents AS other JOIN networks ON networks.id = other.device AND other.is_network = 1
WHERE incidents.site = other.site AND incidents.device = networks.device AND incidents.is_network = 0;
DELETE FROM incidents WHERE is_network = 1 AND (site, device) IN (
    SELECT incidents.site, networks.id FROM incidents JOIN networks ON networks.device = incidents.device WHERE is_network = 0);

UPDATE incidents SET device = networks.device FROM networks WHERE networks.id = incidents.device AND is_network = 1;
DELETE FROM incidents WHERE is_network = 1 AND (site, device) IN (SELECT site, device FROM incidents WHERE is_network = 0);
ALTER TABLE incidents DROP COLUMN is_network, ADD UNIQUE (site, device);
CREATE UNIQUE INDEX incidents_of_sites ON incidents (device) WHERE host = '';

ALTER TABLE ports ADD COLUMN device BIGINT;
UPDATE ports SET device = (SELECT device FROM networks WHERE id = network);
ALTER TABLE ports DROP COLUMN network, DROP COLUMN state, ADD PRIMARY KEY (device, if_index),
    ADD FOREIGN KEY (device) REFERENCES devices ON DELETE CASCADE;

ALTER TABLE links ADD COLUMN device_a BIGINT, ADD COLUMN device_b BIGINT;
UPDATE links SET
    device_a = COALESCE(node_a, (SELECT device FROM networks WHERE id = network_a)),
    device_b = COALESCE(node_b, (SELECT device FROM networks WHERE id = network_b));
ALTER TABLE links DROP COLUMN node_a, DROP COLUMN network_a, DROP COLUMN node_b, DROP COLUMN network_b,
    ALTER COLUMN device_a SET NOT NULL, ADD FOREIGN KEY (device_a) REFERENCES devices ON DELETE CASCADE,
    ALTER COLUMN device_b SET NOT NULL, ADD FOREIGN KEY (device_b) REFERENCES devices ON DELETE CASCADE;
CREATE INDEX links_by_device_a ON links (device_a);
CREATE INDEX links_by_device_b ON links (device_b);

ALTER TABLE surveys DROP CONSTRAINT surveys_pkey;
UPDATE surveys SET device = (SELECT device FROM networks WHERE id = network) WHERE network IS NOT NULL;
ALTER TABLE surveys DROP COLUMN node, DROP COLUMN network, ADD PRIMARY KEY (device, part),
    ADD FOREIGN KEY (device) REFERENCES devices ON DELETE CASCADE;

UPDATE maintenance SET device = (SELECT device FROM networks WHERE id = network) WHERE network IS NOT NULL;
ALTER TABLE maintenance DROP COLUMN node, DROP COLUMN network, ADD FOREIGN KEY (device) REFERENCES devices ON DELETE CASCADE;

ALTER TABLE statuses ADD COLUMN series BIGINT;
UPDATE statuses SET series = series.id FROM series WHERE series.polling = statuses.polling;
ALTER TABLE statuses DROP COLUMN polling, ADD PRIMARY KEY (series), ADD FOREIGN KEY (series) REFERENCES series ON DELETE CASCADE;

ALTER TABLE series ADD COLUMN uid BIGINT, ADD COLUMN device BIGINT, ADD COLUMN metric TEXT, ADD COLUMN instance TEXT;
UPDATE series SET
    uid = COALESCE(polling, (SELECT device FROM networks WHERE id = network) # x'6167656e74000000'::BIGINT, 0),
    device = COALESCE((SELECT node FROM pollings WHERE id = polling), (SELECT device FROM networks WHERE id = network)),
    metric = CASE WHEN network IS NULL THEN 'polling' ELSE 'agent' END,
    instance = COALESCE(lpad(to_hex(polling), 16, '0'), '');
ALTER TABLE series DROP COLUMN polling, DROP COLUMN network,
    ALTER COLUMN uid SET NOT NULL, ALTER COLUMN metric SET NOT NULL, ALTER COLUMN instance SET NOT NULL,
    ADD FOREIGN KEY (device) REFERENCES devices ON DELETE SET NULL;
CREATE UNIQUE INDEX series_by_uid ON series (uid) WHERE device IS NOT NULL;
CREATE INDEX series_by_device ON series (device);

DROP TABLE networks;

ALTER TABLE events ADD COLUMN value TEXT NOT NULL DEFAULT '';

UPDATE events SET value = json_build_array(
    'labelled',
    json_build_array('polling_event', subject, substr(rest, 1, closing - 1), substr(rest, closing + 2, colon - closing - 2)),
    substr(rest, colon + 2))::text
FROM (SELECT failure, rest, strpos(rest, ') ') AS closing, strpos(rest, ': ') AS colon
      FROM (SELECT id AS failure, substr(text, length(subject) + 3) AS rest FROM events
            WHERE kind = 'polling' AND level IN ('warn', 'low', 'high')
              AND substr(text, 1, length(subject) + 2) = subject || ' (') AS failures) AS parts
WHERE id = failure AND closing BETWEEN 1 AND colon - 2;
UPDATE events SET value = json_build_array(
    'labelled',
    json_build_array('agent_event', substr(text, 12, strpos(text, ': ') - 12)),
    substr(text, strpos(text, ': ') + 2))::text
WHERE kind = 'polling' AND subject = 'SNMP agent' AND text LIKE 'SNMP agent changed from %: %';
UPDATE usage SET bytes = bytes + (SELECT coalesce(sum(octet_length(value)), 0) FROM events) WHERE name = 'events';
