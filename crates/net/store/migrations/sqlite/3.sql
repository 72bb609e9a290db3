-- Format 3. The conventions are those of 1.sql.

ALTER TABLE events ADD COLUMN subject TEXT NOT NULL DEFAULT '';
CREATE INDEX events_by_node ON events (node, time);
CREATE INDEX events_by_kind ON events (kind, time);

-- What was collected from a node or a network, whose ID is `device`. `data` is JSON, packed with LZ4.
CREATE TABLE surveys (
    device INTEGER NOT NULL,
    part TEXT NOT NULL,
    node INTEGER REFERENCES nodes ON DELETE CASCADE,
    network INTEGER REFERENCES networks ON DELETE CASCADE,
    data BLOB NOT NULL,
    PRIMARY KEY (device, part),
    CHECK ((node IS NULL) <> (network IS NULL))
) STRICT;
CREATE INDEX surveys_by_node ON surveys (node);
CREATE INDEX surveys_by_network ON surveys (network);

-- Without a polling, it covers all of the node's.
CREATE TABLE maintenance (
    node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    polling INTEGER REFERENCES pollings ON DELETE CASCADE,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL
) STRICT;
CREATE INDEX maintenance_by_node ON maintenance (node);
CREATE INDEX maintenance_by_polling ON maintenance (polling);

-- How far a site's recurring job has come.
CREATE TABLE marks (site TEXT NOT NULL, job TEXT NOT NULL, reached INTEGER NOT NULL, PRIMARY KEY (site, job)) STRICT;

-- Results of polls, as each process wrote them, until they are folded into `statuses` and `head`.
-- `folded` is when that happened; in a shared store a row stays a while longer, for the other monitors.
CREATE TABLE journal (
    writer INTEGER NOT NULL,
    number INTEGER NOT NULL,
    first_hour INTEGER NOT NULL,
    last_hour INTEGER NOT NULL,
    folded INTEGER,
    data BLOB NOT NULL,
    PRIMARY KEY (writer, number)
) STRICT;

-- Of two versions of a row, the one with the greater stamp is newer.
ALTER TABLE statuses ADD COLUMN stamp INTEGER NOT NULL DEFAULT 0;
ALTER TABLE surveys ADD COLUMN stamp INTEGER NOT NULL DEFAULT 0;
-- A failure that was announced, and whose end was not. Each change replaces the row under a new `revision`.
-- It outlasts its device, whose removal is announced too. `pollings` lists the IDs of those that failed.
CREATE TABLE incidents (
    revision INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    device INTEGER NOT NULL,
    is_network INTEGER NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    level TEXT NOT NULL,
    since INTEGER NOT NULL,
    is_flapping INTEGER NOT NULL,
    pollings TEXT NOT NULL,
    UNIQUE (site, device, is_network)
) STRICT;
-- A site without a monitor counts as a network, and the monitors of all other sites may announce it.
CREATE UNIQUE INDEX incidents_by_network ON incidents (device) WHERE is_network = 1;

-- Alerts that wait for a channel, which the config defines. `message` is JSON.
CREATE TABLE outbox (
    place INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    channel TEXT NOT NULL,
    message TEXT NOT NULL,
    queued INTEGER NOT NULL,
    due INTEGER NOT NULL,
    attempts INTEGER NOT NULL
) STRICT;
CREATE INDEX outbox_by_channel ON outbox (site, channel, place, queued);
