-- Any change to a table, or to the JSON in one, needs a new format version and a migration.

-- A key and a session's token are random, so a plain SHA-256 of each is enough.
CREATE TABLE keys (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created TEXT NOT NULL,
    revoked TEXT
);
CREATE UNIQUE INDEX keys_in_use ON keys (name) WHERE revoked IS NULL;
-- `proof` ties it to one key, so that it ends when that key is revoked or changed.
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    proof TEXT NOT NULL,
    expires REAL NOT NULL
);

-- `token` is the caller's Idempotency-Key.
CREATE TABLE studies (
    id TEXT PRIMARY KEY,
    folder TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    owner TEXT NOT NULL,
    created TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    reviewing INTEGER NOT NULL,
    standing TEXT NOT NULL,
    token TEXT,
    UNIQUE (owner, token)
);
CREATE TABLE shares (
    study TEXT NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (study, name)
);
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study TEXT NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notices_by_study ON notices (study);

-- The queue is the jobs that have not ended, in order. Only those with a result to show are kept.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    study TEXT REFERENCES studies (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    request TEXT NOT NULL,
    created TEXT NOT NULL,
    ended TEXT,
    result TEXT,
    error TEXT,
    token TEXT,
    UNIQUE (owner, study, token)
);
CREATE INDEX queue ON jobs (id) WHERE ended IS NULL;
CREATE INDEX jobs_by_study ON jobs (study, kind);

-- It names a study by its id alone, so nothing confidential outlives a deletion.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    address TEXT NOT NULL
);
