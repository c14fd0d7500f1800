-- Version 1. Times are milliseconds since 1970. An item's `key` is its id, or a hash of its content when it
-- has none; `shared` says that other items had the same key, so that only `content` tells them apart.

CREATE TABLE policies (
    number   INTEGER PRIMARY KEY,
    text     TEXT NOT NULL UNIQUE,
    -- The part of the text that decides. Policies that differ only in a budget or a target have the same.
    decides  TEXT NOT NULL,
    in_words TEXT NOT NULL
);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    policy INTEGER NOT NULL REFERENCES policies,
    queue  TEXT NOT NULL,
    share  REAL NOT NULL,
    who    TEXT NOT NULL,
    at     INTEGER NOT NULL
);

CREATE TABLE closures (
    number     INTEGER PRIMARY KEY,
    run        INTEGER NOT NULL REFERENCES runs,
    sampled    INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    key        TEXT NOT NULL,
    content    INTEGER NOT NULL,
    shared     INTEGER NOT NULL,
    id         TEXT NOT NULL,
    title      TEXT,
    time       INTEGER,
    severity   TEXT,
    reason     TEXT,
    confidence REAL,
    score      REAL,
    rule       TEXT NOT NULL,
    why        TEXT NOT NULL,
    breakdown  TEXT NOT NULL,
    flags      TEXT NOT NULL,
    place      TEXT NOT NULL,
    item       TEXT NOT NULL
);
CREATE UNIQUE INDEX closures_by_key ON closures (key, content);
CREATE INDEX sampled_closures ON closures (number) WHERE sampled;

-- How many closures each transaction added, so that counting them is no scan.
CREATE TABLE tallies (
    run      INTEGER NOT NULL REFERENCES runs,
    closures INTEGER NOT NULL
);

-- What reached a person under a policy: the other side of its miss rate.
CREATE TABLE escalations (
    key      TEXT NOT NULL,
    policy   INTEGER NOT NULL REFERENCES policies,
    labelled_real INTEGER NOT NULL,
    PRIMARY KEY (labelled_real, key, policy)
) WITHOUT ROWID;

-- Nothing of an excluded item is kept but its id: a check may be there to keep it private.
CREATE TABLE exclusions (
    key     TEXT NOT NULL,
    content INTEGER NOT NULL,
    id      TEXT NOT NULL,
    why     TEXT NOT NULL,
    run     INTEGER NOT NULL REFERENCES runs,
    at      INTEGER NOT NULL,
    UNIQUE (key, content)
);

-- One thing that a person did, to one item or to many.
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY,
    action TEXT NOT NULL CHECK (action IN ('real', 'benign', 'unsure', 'note', 'reopen', 'undo')),
    note   TEXT,
    undoes INTEGER UNIQUE REFERENCES decisions,
    who    TEXT NOT NULL,
    at     INTEGER NOT NULL
);

CREATE TABLE reviews (
    decision INTEGER NOT NULL REFERENCES decisions,
    key      TEXT NOT NULL,
    content  INTEGER NOT NULL,
    shared   INTEGER NOT NULL,
    id       TEXT NOT NULL,
    title    TEXT
);
CREATE INDEX reviews_by_decision ON reviews (decision);
CREATE INDEX reviews_by_key ON reviews (key);

CREATE TABLE bookmarks (
    number  INTEGER PRIMARY KEY,
    who     TEXT NOT NULL,
    key     TEXT NOT NULL,
    content INTEGER NOT NULL,
    view    TEXT NOT NULL,
    at      INTEGER NOT NULL
);

-- A triager's answers. `question` is a hash of the command, the rubric and what was sent.
CREATE TABLE answers (
    question TEXT NOT NULL,
    answer   TEXT NOT NULL,
    at       INTEGER NOT NULL
);
CREATE INDEX answers_by_question ON answers (question);
