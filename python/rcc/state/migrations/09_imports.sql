-- Each revision of an item that an import has saved. Earlier ones stay, because undo can bring them back.
-- `uid` is a digest of its UID, `source` one of what the file held, and `state` one of what the store then held.
CREATE TABLE imports (
    uid TEXT NOT NULL,
    item TEXT NOT NULL,
    state TEXT NOT NULL,
    source TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    UNIQUE (item, state, uid)
);
CREATE INDEX imports_by_uid ON imports (uid);
