-- Format 2. All that was stored goes to the project "default".

-- The ontology or the instructions of one graph or, with no graph, of a whole project.
CREATE TABLE settings (
    project TEXT NOT NULL,
    graph INTEGER REFERENCES graphs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE UNIQUE INDEX settings_by_owner ON settings (project, name, ifnull(graph, 0));
INSERT INTO settings SELECT 'default', NULL, 'ontology', ontology FROM project;
INSERT INTO settings SELECT 'default', id, 'ontology', ontology FROM graphs WHERE ontology NOT NULL;
DROP TABLE project;

CREATE TABLE new_graphs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    -- For a user's graph, the user's id.
    graph_id TEXT NOT NULL,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT,
    description TEXT,
    created_at TEXT NOT NULL,
    time_zone TEXT,
    -- JSON, if it is a user's.
    profile TEXT,
    -- True for a graph of format 1, which goes on with the extractor that began it.
    stays_lean INTEGER NOT NULL DEFAULT 0,
    embedding_model TEXT,
    probe BLOB,
    revision INTEGER NOT NULL DEFAULT 0
);
INSERT INTO new_graphs
SELECT id, 'default', graph_id, uuid, name, description, created_at, NULL, NULL, 1,
       embedding_model, probe, revision
FROM graphs;
DELETE FROM sqlite_sequence WHERE name = 'new_graphs';
UPDATE sqlite_sequence SET name = 'new_graphs' WHERE name = 'graphs';
DROP TABLE graphs;
ALTER TABLE new_graphs RENAME TO graphs;
CREATE UNIQUE INDEX graphs_by_id ON graphs (project, graph_id, profile IS NULL);

ALTER TABLE tasks ADD COLUMN project TEXT NOT NULL DEFAULT 'default';
-- A batch's `strict_ontology` and `ignore_roles`, as JSON.
ALTER TABLE tasks ADD COLUMN options TEXT NOT NULL DEFAULT '{}';
CREATE INDEX jobs_by_position ON jobs (graph, position);

-- A thread's messages are episodes of its user's graph.
CREATE TABLE threads (
    uuid TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    graph INTEGER NOT NULL REFERENCES graphs (id) ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (project, thread_id)
);
CREATE INDEX threads_by_user ON threads (graph);

-- The uuid of an episode's thread, or the id of its document.
ALTER TABLE records ADD COLUMN part_of TEXT;
CREATE INDEX episodes_by_part ON records (graph, part_of) WHERE part_of NOT NULL;

CREATE TABLE templates (
    uuid TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    template_id TEXT NOT NULL,
    template TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (project, template_id)
);

-- A person with a Chinese, Japanese or Korean name is filed under its first character.
UPDATE records SET name = substr(name, 1, 1)
WHERE kind = 'Node' AND body NOT NULL AND json_extract(body, '$.person')
    AND instr(json_extract(body, '$.name'), name) = 1 AND length(name) = length(json_extract(body, '$.name'))
    AND (unicode(name) BETWEEN 0x3040 AND 0x9FFF OR unicode(name) BETWEEN 0xAC00 AND 0xD7AF);

-- Format 1 did not note which fact ended another. It is one that shares an end, and begins then.
UPDATE records AS ended SET body = json_set(body, '$.superseded_by', json((
    SELECT json_group_array(later.uuid) FROM records AS later
    WHERE (later.source IN (ended.source, ended.target) OR later.target IN (ended.source, ended.target))
        AND later.uuid != ended.uuid
        AND json_extract(ended.body, '$.invalid_at') = coalesce(
            json_extract(later.body, '$.valid_at'),
            json_extract(later.body, '$.invalid_at'),
            json_extract(later.body, '$.told_at')
        )
)))
WHERE kind = 'Edge' AND body NOT NULL AND json_extract(body, '$.expired_at') NOT NULL;
