-- Version 6. It only adds tables and indexes: precedent, claims and snoozes, and saved views.

-- The likenesses that a judgement of an item is counted under, as hashes of eight bytes each. `item` is a hash of the
-- item's key and its time, or else its title.
CREATE TABLE likenesses (
    item     INTEGER NOT NULL,
    decision INTEGER NOT NULL,
    hashes   BLOB NOT NULL,
    PRIMARY KEY (item, decision)
) WITHOUT ROWID;

-- How many items of one likeness stand as real, benign and unsure after a decision. `items` is the sum of the hashes
-- of the decision's items that have the likeness, and `noted` says that the decision has a note on them.
CREATE TABLE precedents (
    likeness INTEGER NOT NULL,
    decision INTEGER NOT NULL,
    real     INTEGER NOT NULL,
    benign   INTEGER NOT NULL,
    unsure   INTEGER NOT NULL,
    items    INTEGER NOT NULL,
    noted    INTEGER NOT NULL,
    PRIMARY KEY (likeness, decision)
) WITHOUT ROWID;
CREATE INDEX noted_precedents ON precedents (likeness, decision, items, noted) WHERE noted;

-- The decisions that claim, release, snooze or wake their items. In `decisions` each is a note without text.
CREATE TABLE assignments (
    assigned_by INTEGER PRIMARY KEY,
    assignment  TEXT NOT NULL CHECK (assignment IN ('claim', 'release', 'snooze', 'wake')),
    until       INTEGER
);

-- The last row of a name holds for everyone, and an empty view removes the name.
CREATE TABLE saved_views (
    number INTEGER PRIMARY KEY,
    name   TEXT NOT NULL,
    view   TEXT NOT NULL,
    who    TEXT NOT NULL,
    at     INTEGER NOT NULL
);
