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

ALTER TABLE series ADD COLUMN network BIGINT REFERENCES networks ON DELETE SET NULL;
CREATE UNIQUE INDEX series_by_network ON series (network) WHERE network IS NOT NULL;
INSERT INTO series (network) SELECT id FROM networks ORDER BY id;

ALTER TABLE maintenance
    ADD COLUMN device BIGINT,
    ADD COLUMN network BIGINT REFERENCES networks ON DELETE CASCADE,
    ALTER COLUMN node DROP NOT NULL,
    ADD CHECK ((node IS NULL) <> (network IS NULL));
UPDATE maintenance SET device = node;
ALTER TABLE maintenance ALTER COLUMN device SET NOT NULL;
CREATE INDEX maintenance_by_device ON maintenance (device);
CREATE INDEX maintenance_by_network ON maintenance (network);

ALTER TABLE incidents RENAME COLUMN pollings TO conditions;
UPDATE incidents SET conditions = conditions || ' 0000000000000000 0000000000000001';
UPDATE incidents SET conditions = conditions || ' 0000000000000002' WHERE is_network = 1;

CREATE TABLE gaps (site TEXT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, PRIMARY KEY (site, starts));
