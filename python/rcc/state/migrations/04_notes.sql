-- The notes and folders that rcc wrote in Notes. `html` is what it wrote, kept so that it can append
-- without writing back what Notes gives out; `digest` and `modified` are the note as it then read back.
CREATE TABLE written_notes (
    native TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest TEXT,
    html TEXT
);
