-- A `body` is JSON. Any change to a table or a body needs a new format version and a migration.
-- Times are UTC text of one width, so that they sort.

-- The ontology of graphs that have none of their own. One row at most.
CREATE TABLE project (id INTEGER PRIMARY KEY CHECK (id = 1), ontology TEXT NOT NULL);

CREATE TABLE graphs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    graph_id TEXT NOT NULL UNIQUE,
    uuid TEXT NOT NULL,
    name TEXT,
    description TEXT,
    created_at TEXT NOT NULL,
    ontology TEXT,
    -- The embedding model's name, and its vector for a fixed text. Set with the first vector.
    embedding_model TEXT,
    probe BLOB,
    -- Counts changes. FalkorDB notes the revision that it has reached.
    revision INTEGER NOT NULL DEFAULT 0
);

-- The present state of each node, edge and episode. A deleted one keeps its row, with no body.
CREATE TABLE records (
    uuid TEXT PRIMARY KEY,
    graph INTEGER NOT NULL REFERENCES graphs (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- Null for an episode that is not yet part of the graph.
    revision INTEGER,
    created_at TEXT,
    -- A node's filing key, or the name of an edge that still holds.
    name TEXT,
    source TEXT,
    target TEXT,
    body TEXT,
    -- Little-endian 32-bit floats.
    vector BLOB
);
CREATE INDEX records_by_uuid ON records (graph, kind, uuid);
CREATE INDEX records_by_time ON records (graph, kind, created_at, uuid);
CREATE INDEX records_by_revision ON records (graph, revision);
CREATE INDEX nodes_by_name ON records (graph, name) WHERE kind = 'Node';
CREATE INDEX edges_by_ends ON records (source, target);
CREATE INDEX edges_by_source ON records (source, name);
CREATE INDEX edges_by_target ON records (target, name);

CREATE TABLE mentions (
    node TEXT NOT NULL,
    episode TEXT NOT NULL REFERENCES records (uuid) ON DELETE CASCADE,
    PRIMARY KEY (node, episode)
);
CREATE INDEX mentions_by_episode ON mentions (episode);

-- A batch, or the task of one request. `started_at` is null while a batch is a draft.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    created_at TEXT NOT NULL,
    started_at TEXT,
    body TEXT NOT NULL
);

-- How far an episode has got. It outlives its episode and graph, so that a task keeps its outcome.
CREATE TABLE jobs (
    episode TEXT PRIMARY KEY,
    task TEXT NOT NULL REFERENCES tasks (uuid) ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    graph INTEGER REFERENCES graphs (id) ON DELETE SET NULL,
    graph_id TEXT NOT NULL,
    -- Its place among all episodes. Null in a draft batch.
    position INTEGER UNIQUE,
    state TEXT NOT NULL,
    error TEXT,
    strict INTEGER NOT NULL,
    retries INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (task, sequence)
);
CREATE INDEX jobs_by_state ON jobs (graph, state, position);
