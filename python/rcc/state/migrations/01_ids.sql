-- Several ids may name one item, after a sync. The oldest is the one shown.
CREATE TABLE ids (
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    native TEXT NOT NULL,
    external TEXT,
    calendar TEXT,
    revision INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX ids_by_native ON ids (native, kind);

-- From `cut` on, the occurrences of series `id` belong to `successor`, `shift` seconds later.
CREATE TABLE splits (
    id TEXT NOT NULL,
    cut INTEGER NOT NULL,
    successor TEXT NOT NULL,
    shift INTEGER NOT NULL,
    PRIMARY KEY (id, cut)
) WITHOUT ROWID;

-- Every identity that an entry of hidden_calendars has matched.
CREATE TABLE hidden (
    entry TEXT NOT NULL,
    native TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (entry, native, name)
) WITHOUT ROWID;
