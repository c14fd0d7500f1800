-- Version 2. Two records are about one item when their keys match and so do their times, or else their titles.
-- `shared` is no longer written: it limits a version 1 review to the content that it was about.

-- 7.0 is 7. The `id` columns keep what was written.
UPDATE OR IGNORE closures SET key = substr(key, 1, instr(key, '.') - 1)
    WHERE key GLOB '*[0-9].0*' AND ltrim(rtrim(key, '0'), '-0123456789') = '.' AND instr(substr(key, 2), '-') = 0;
UPDATE OR IGNORE escalations SET key = substr(key, 1, instr(key, '.') - 1)
    WHERE key GLOB '*[0-9].0*' AND ltrim(rtrim(key, '0'), '-0123456789') = '.' AND instr(substr(key, 2), '-') = 0;
UPDATE OR IGNORE exclusions SET key = substr(key, 1, instr(key, '.') - 1)
    WHERE key GLOB '*[0-9].0*' AND ltrim(rtrim(key, '0'), '-0123456789') = '.' AND instr(substr(key, 2), '-') = 0;
UPDATE OR IGNORE reviews SET key = substr(key, 1, instr(key, '.') - 1)
    WHERE key GLOB '*[0-9].0*' AND ltrim(rtrim(key, '0'), '-0123456789') = '.' AND instr(substr(key, 2), '-') = 0;
UPDATE OR IGNORE bookmarks SET key = substr(key, 1, instr(key, '.') - 1)
    WHERE key GLOB '*[0-9].0*' AND ltrim(rtrim(key, '0'), '-0123456789') = '.' AND instr(substr(key, 2), '-') = 0;

ALTER TABLE reviews ADD COLUMN time INTEGER;
UPDATE reviews SET time = (SELECT time FROM closures WHERE closures.key = reviews.key AND closures.content = reviews.content);

-- The file called the item real at the time. A benign review overrules only a label that it could see.
ALTER TABLE reviews ADD COLUMN labelled_real INTEGER NOT NULL DEFAULT 1;
ALTER TABLE closures ADD COLUMN labelled_real INTEGER NOT NULL DEFAULT 0;

-- How the items came to be reviewed: person, model, sample or plan.
ALTER TABLE decisions ADD COLUMN chosen_by TEXT NOT NULL DEFAULT 'person';

-- The name of the exception that decided.
ALTER TABLE closures ADD COLUMN exception TEXT;

-- What reached a person: the other side of the miss rate. `time` is 0, and `title`, a hash, is 0 when there is none.
-- `incident` is the item's group.
CREATE TABLE escalated (
    key           TEXT NOT NULL,
    time          INTEGER NOT NULL,
    title         INTEGER NOT NULL,
    labelled_real INTEGER NOT NULL,
    policy        INTEGER NOT NULL REFERENCES policies,
    incident      TEXT,
    PRIMARY KEY (labelled_real, key, time, title, policy)
) WITHOUT ROWID;
INSERT INTO escalated SELECT key, 0, 0, labelled_real, policy, NULL FROM escalations;
DROP TABLE escalations;
ALTER TABLE escalated RENAME TO escalations;

-- A random sample of what a setting would close, drawn before any of it was labelled. `try` counts the samples of
-- the same items, and `after_closure` is the last closure that was logged before it.
CREATE TABLE plans (
    number        INTEGER PRIMARY KEY,
    policy        INTEGER NOT NULL REFERENCES policies,
    try           INTEGER NOT NULL,
    closures      INTEGER NOT NULL,
    drawn         INTEGER NOT NULL,
    after_closure INTEGER NOT NULL,
    who           TEXT NOT NULL,
    at            INTEGER NOT NULL
);

-- Every item that a plan could have drawn.
CREATE TABLE planned (
    plan    INTEGER NOT NULL REFERENCES plans,
    drawn   INTEGER NOT NULL,
    key     TEXT NOT NULL,
    content INTEGER NOT NULL,
    id      TEXT NOT NULL,
    title   TEXT,
    time    INTEGER
);
CREATE INDEX planned_by_key ON planned (key);

-- Each write to a console. A row says that it was begun before it is sent, and another how it ended.
-- `source` and `key` are the stamps that `pull` put on the item.
CREATE TABLE pushes (
    number  INTEGER PRIMARY KEY,
    source  TEXT NOT NULL,
    key     TEXT NOT NULL,
    closure INTEGER NOT NULL REFERENCES closures,
    change  TEXT NOT NULL CHECK (change IN ('close', 'reopen')),
    outcome TEXT NOT NULL CHECK (outcome IN ('begun', 'written', 'skipped', 'failed')),
    why     TEXT NOT NULL,
    who     TEXT NOT NULL,
    at      INTEGER NOT NULL
);
CREATE INDEX runs_by_policy ON runs (policy);
