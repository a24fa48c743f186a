-- Every slot before `next_slot` has its row in `rule_log`. It is NULL while the rule is disabled.
CREATE TABLE rules (
    id TEXT NOT NULL PRIMARY KEY,
    body BLOB NOT NULL,
    anchor INTEGER NOT NULL,
    next_slot INTEGER,
    scheduled_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0
);

-- Digests of what a rule has announced, and that still matches.
CREATE TABLE announced (
    rule TEXT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    PRIMARY KEY (rule, key)
) WITHOUT ROWID;

-- Runs, edits of rules, and what became of staged deletions. Item text is only in `detail`, which expires.
CREATE TABLE rule_log (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    rule TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    facts BLOB,
    detail BLOB
);
CREATE INDEX rule_log_by_rule ON rule_log (rule, kind);
CREATE INDEX rule_log_running ON rule_log (status) WHERE status = 'running';
CREATE INDEX rule_log_with_details ON rule_log (at) WHERE detail IS NOT NULL;

-- Staged deletions. `approved` is one that has been begun and not finished.
CREATE TABLE actions (
    id TEXT NOT NULL UNIQUE,
    rule TEXT NOT NULL,
    name TEXT NOT NULL,
    staged_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    status TEXT NOT NULL,
    closed_at INTEGER
);
CREATE INDEX actions_by_status ON actions (status, expires_at);

-- `mark` is the identifier that survives a sync, and `digest` stands for the whole content.
CREATE TABLE staged (
    action TEXT NOT NULL REFERENCES actions (id),
    position INTEGER NOT NULL,
    item TEXT NOT NULL,
    calendar TEXT NOT NULL,
    mark TEXT NOT NULL,
    digest TEXT NOT NULL,
    outcome TEXT,
    PRIMARY KEY (action, position)
) WITHOUT ROWID;

-- How a calendar that a rule names was last seen, by the identifier that the rule was saved with.
CREATE TABLE sightings (
    saved TEXT NOT NULL PRIMARY KEY,
    body BLOB NOT NULL
) WITHOUT ROWID;
