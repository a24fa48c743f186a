-- At most one row, which is there while rcc watches for changes. `changes/snapshot.py` describes the bodies.
CREATE TABLE snapshot (
    looked_at REAL NOT NULL,
    used_at INTEGER NOT NULL,
    body BLOB NOT NULL
);

CREATE TABLE snapshot_items (
    number INTEGER PRIMARY KEY,
    body BLOB NOT NULL
);
