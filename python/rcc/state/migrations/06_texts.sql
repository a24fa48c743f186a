-- Pieces of the long strings in `changes`, each stored once and compressed. `at` is that of the latest entry
-- that uses it, so that they expire together.
CREATE TABLE texts (
    digest BLOB PRIMARY KEY,
    at INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX texts_by_age ON texts (at);

-- When the clock first showed a time that is too far ahead to erase things by.
CREATE TABLE clock_jumps (
    subject TEXT PRIMARY KEY,
    at INTEGER NOT NULL
);
