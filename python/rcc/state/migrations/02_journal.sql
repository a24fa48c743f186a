-- The audit trail. Item text is only in `entries.intent`, `entries.result` and `changes`, which expire.
CREATE TABLE operations (
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    tool TEXT NOT NULL,
    key TEXT UNIQUE,
    request TEXT,
    undoes TEXT
);
CREATE INDEX operations_by_origin ON operations (origin);
CREATE INDEX operations_with_keys ON operations (at) WHERE key IS NOT NULL;

-- One for each item of an operation.
CREATE TABLE entries (
    operation TEXT NOT NULL REFERENCES operations (id),
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    status TEXT NOT NULL,
    action TEXT NOT NULL,
    kind TEXT NOT NULL,
    item TEXT,
    calendars TEXT NOT NULL,
    undone_by TEXT,
    intent BLOB,
    result BLOB,
    PRIMARY KEY (operation, position)
);
CREATE INDEX entries_unsettled ON entries (status) WHERE status IN ('open', 'partial', 'unknown');
CREATE INDEX entries_by_item ON entries (item);
CREATE INDEX entries_with_intents ON entries (at) WHERE intent IS NOT NULL;

-- What an entry does to each thing that it touches: the prior state, the intent and the outcome.
CREATE TABLE changes (
    operation TEXT NOT NULL,
    position INTEGER NOT NULL,
    number INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (operation, position, number),
    FOREIGN KEY (operation, position) REFERENCES entries ON DELETE CASCADE
);
