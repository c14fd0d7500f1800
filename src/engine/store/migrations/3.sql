-- Version 3. Tags, and how a queue was last opened and laid out.

-- The note is a change of tags, such as `+vip -spam`.
ALTER TABLE decisions ADD COLUMN is_tag INTEGER NOT NULL DEFAULT 0;

-- `queue` is its file's name, since several may share a store. The last layout of a queue holds for everyone.
CREATE TABLE layouts (
    number INTEGER PRIMARY KEY,
    queue  TEXT NOT NULL,
    layout TEXT NOT NULL,
    who    TEXT NOT NULL,
    at     INTEGER NOT NULL
);
