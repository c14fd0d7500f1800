-- Version 5. It only adds tables and indexes.

-- One item of a benign decision that is also an order to close. `source`, `pulled_key` and `version` are the stamps
-- that `pull` put on the item as the person saw it, and are empty for an item that was not pulled.
CREATE TABLE dismissals (
    number        INTEGER PRIMARY KEY,
    decision      INTEGER NOT NULL REFERENCES decisions,
    reason        TEXT NOT NULL,
    source        TEXT NOT NULL,
    pulled_key    TEXT NOT NULL,
    version       TEXT NOT NULL,
    key           TEXT NOT NULL,
    content       INTEGER NOT NULL,
    id            TEXT NOT NULL,
    title         TEXT,
    time          INTEGER,
    labelled_real INTEGER NOT NULL
);
CREATE INDEX dismissals_by_decision ON dismissals (decision);
CREATE INDEX dismissals_by_key ON dismissals (key);
CREATE INDEX dismissals_by_pulled_key ON dismissals (source, pulled_key);

-- What `pushes` is to closures. `after_push` is the last row that `pushes` had, which puts the two logs in one order.
CREATE TABLE dismissal_pushes (
    number     INTEGER PRIMARY KEY,
    dismissal  INTEGER NOT NULL REFERENCES dismissals,
    after_push INTEGER NOT NULL,
    change     TEXT NOT NULL CHECK (change IN ('close', 'reopen')),
    outcome    TEXT NOT NULL CHECK (outcome IN ('begun', 'written', 'skipped', 'failed')),
    why        TEXT NOT NULL,
    who        TEXT NOT NULL,
    at         INTEGER NOT NULL
);
CREATE INDEX dismissal_pushes_by_dismissal ON dismissal_pushes (dismissal);

-- How far a push has got. Up to this standing and this decision, the source needs no write but for the closures and
-- the dismissals whose numbers the two JSON arrays hold.
CREATE TABLE push_marks (
    number     INTEGER PRIMARY KEY,
    source     TEXT NOT NULL,
    standing   INTEGER NOT NULL,
    decision   INTEGER NOT NULL,
    closures   TEXT NOT NULL,
    dismissals TEXT NOT NULL
);
CREATE INDEX push_marks_by_source ON push_marks (source);
CREATE INDEX pulled_closures ON closures (content) WHERE instr(item, '"cutline_source"');
CREATE INDEX reviews_by_content ON reviews (content);

-- Each version of a closed item that `run` has dealt with, so that it reads no closed item twice. `item` is a hash
-- of the item's stamps.
CREATE TABLE sightings (
    item INTEGER PRIMARY KEY
);
