-- Format 2.

-- How its polls and tones were read: see `runs.METHOD`.
ALTER TABLE runs ADD COLUMN method INTEGER NOT NULL DEFAULT 1;
ALTER TABLE polls ADD COLUMN trust REAL;
ALTER TABLE polls ADD COLUMN belief REAL;
ALTER TABLE polls ADD COLUMN anger REAL;
ALTER TABLE polls ADD COLUMN action REAL;
-- Each post's tone, once its run has ended.
CREATE TABLE tones (
    run INTEGER NOT NULL REFERENCES runs (id),
    round INTEGER NOT NULL,
    post INTEGER NOT NULL,
    tone TEXT NOT NULL,
    PRIMARY KEY (run, post)
);
-- A pretest's readings: one person's answers on one draft, or on '' for none.
CREATE TABLE first_reactions (
    draft TEXT NOT NULL,
    agent INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (draft, agent)
);
CREATE TABLE advice (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
-- Everyone, in a study with archetypes. `type` is NumPy's for an array, or `json`.
CREATE TABLE population (name TEXT PRIMARY KEY, type TEXT NOT NULL, body BLOB NOT NULL);

-- What format 1 stored, as format 2 has it.
UPDATE events SET body = json_set(body, '$.pseudonymous', json('true'))
WHERE platform = 'forum' AND action != 'disclose'
    AND json_extract(body, '$.origin') NOT IN ('statement', 'news');

UPDATE events SET body = json_set(
    json_remove(body, '$.meeting'),
    '$.details', json_patch('{}', json_object( -- The patch drops a null.
        'intent', json_extract(body, '$.meeting.intent'),
        'discretion', json_extract(body, '$.meeting.discretion'),
        'outcome', json_extract(body, '$.meeting.met_with')
    )),
    '$.void', json(iif(json_extract(body, '$.meeting.met_with') IS NULL, 'true', 'false'))
) WHERE json_extract(body, '$.meeting') IS NOT NULL;

-- A reflection replaced all of an agent's older memories.
UPDATE events SET body = json_set(body, '$.folded', 64) WHERE action = 'reflect';

-- A post's tone was its author's camp: by the next poll, or outside the panel by its stance.
INSERT INTO tones
SELECT run, round, post,
    CASE WHEN support < 0.4 THEN 'critical' WHEN support > 0.6 THEN 'supportive' ELSE 'neutral' END
FROM (
    SELECT events.run, events.round, events.post, coalesce(
        (
            SELECT support FROM polls
            WHERE run = events.run AND agent = events.agent AND round >= events.round
            ORDER BY round LIMIT 1
        ),
        0.5 + 0.25 * (
            CASE json_extract(agents.body, '$.stance')
                WHEN 'strongly against' THEN -2 WHEN 'against' THEN -1
                WHEN 'for' THEN 1 WHEN 'strongly for' THEN 2 ELSE 0
            END + CASE
                WHEN json_extract(agents.body, '$.stakeholder') THEN 0
                WHEN runs.lean = 'friendlier' THEN 1 WHEN runs.lean = 'more hostile' THEN -1 ELSE 0
            END
        )
    ) AS support
    FROM events JOIN agents ON agents.id = events.agent JOIN runs ON runs.id = events.run
    WHERE events.post IS NOT NULL
);

-- It also stored every default as if it had been chosen. These are now left to the model's tier.
UPDATE parts SET body = json_remove(body, '$.rules.microblog.feed')
WHERE name = 'plan' AND json_extract(body, '$.rules.microblog.feed') = 3;
UPDATE parts SET body = json_remove(body, '$.rules.forum.page')
WHERE name = 'plan' AND json_extract(body, '$.rules.forum.page') = 3;
UPDATE parts SET body = json_remove(body, '$.rules.square.last')
WHERE name = 'plan' AND json_extract(body, '$.rules.square.last') = 5;
UPDATE parts SET body = json_remove(body, '$.rules.mind.memories')
WHERE name = 'plan' AND json_extract(body, '$.rules.mind.memories') = 2;
UPDATE parts SET body = json_remove(body, '$.rules.mind.prompt_tokens')
WHERE name = 'plan' AND json_extract(body, '$.rules.mind.prompt_tokens') = 1700;
UPDATE parts SET body = json_remove(body, '$.rules.mind.impulses')
WHERE name = 'plan' AND json_extract(body, '$.rules.mind.impulses') =
    '{"write":0.12,"answer":0.45,"react":0.38,"withdraw":0.05,"search":0.05}';
