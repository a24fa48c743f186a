-- The audit trail. No column but `entries.plan` and `entries.reply` holds item text.
CREATE TABLE operations (
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    tool TEXT NOT NULL,
    key TEXT UNIQUE,
    request TEXT NOT NULL,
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
    item TEXT,
    calendars TEXT NOT NULL,
    undone_by TEXT,
    plan BLOB,
    reply BLOB,
    PRIMARY KEY (operation, position)
);
CREATE INDEX entries_open ON entries (status) WHERE status = 'open';
CREATE INDEX entries_by_item ON entries (item);
CREATE INDEX entries_with_plans ON entries (at) WHERE plan IS NOT NULL;
