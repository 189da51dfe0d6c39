-- Format 1, which each `to_N.sql` builds on. A `body` is JSON. Any change to a table or a body
-- needs a new format version.

-- What a study has one of: its plan, brief, ontology, state and so on.
CREATE TABLE parts (name TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE documents (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE entities (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE facts (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE agents (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE ties (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    type TEXT NOT NULL,
    strength REAL NOT NULL,
    sentiment REAL NOT NULL
);
CREATE INDEX ties_by_source ON ties (source);
-- Events that were added after the study began, and the branches that they made, in order.
CREATE TABLE injections (id INTEGER PRIMARY KEY, body TEXT NOT NULL);

-- A fork holds a copy of its parent's rounds before `fork_round`. Of the runs with one variant,
-- replicate and lean, the last counts.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    variant TEXT NOT NULL,
    replicate INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    lean TEXT NOT NULL, -- The public that it has: see `Lean`.
    parent INTEGER REFERENCES runs (id),
    fork_round INTEGER,
    facts INTEGER -- In its graph, once the run has ended.
);
-- A row here says that the round is whole, even if nobody acted in it.
CREATE TABLE rounds (
    run INTEGER NOT NULL REFERENCES runs (id),
    round INTEGER NOT NULL,
    PRIMARY KEY (run, round)
);
CREATE TABLE events (
    run INTEGER NOT NULL,
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    platform TEXT AS (json_extract(body, '$.platform')),
    post INTEGER AS (json_extract(body, '$.post')),
    agent INTEGER AS (json_extract(body, '$.agent')),
    addressee INTEGER AS (json_extract(body, '$.addressee')),
    action TEXT AS (json_extract(body, '$.action')),
    target INTEGER AS (iif(json_extract(body, '$.withheld'), NULL, json_extract(body, '$.target'))),
    PRIMARY KEY (run, round, position),
    FOREIGN KEY (run, round) REFERENCES rounds (run, round)
);
-- For pages, which must not read a whole run.
CREATE INDEX posts ON events (run, platform, post) WHERE post IS NOT NULL;
CREATE INDEX responses ON events (run, target, action) WHERE target IS NOT NULL;
CREATE INDEX events_by_agent ON events (run, agent);
CREATE INDEX events_by_addressee ON events (run, addressee) WHERE addressee IS NOT NULL;
CREATE TABLE polls (
    run INTEGER NOT NULL REFERENCES runs (id),
    round INTEGER NOT NULL,
    agent INTEGER NOT NULL,
    support REAL NOT NULL,
    PRIMARY KEY (run, round, agent)
);

-- Written as they arrive, apart from any round. `request` is a hash of all that was asked.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    request TEXT NOT NULL,
    purpose TEXT NOT NULL,
    subject TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    reply_tokens INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX replies_by_subject ON replies (subject, request);
CREATE TABLE failures (
    prompt TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    subject TEXT NOT NULL,
    reason TEXT NOT NULL
);
-- `text` is a SHA-256 hash, and `vector` little-endian 32-bit floats.
CREATE TABLE embeddings (text BLOB PRIMARY KEY, vector BLOB NOT NULL);
