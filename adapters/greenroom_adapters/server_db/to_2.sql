-- Format 2.

-- A person's id. It is what `owner` holds, in `studies` and `jobs`. Format 1 went by names alone.
ALTER TABLE keys ADD COLUMN person TEXT NOT NULL DEFAULT '';
UPDATE keys SET person = name;
-- Of the Zep API.
ALTER TABLE keys ADD COLUMN project TEXT NOT NULL DEFAULT 'default';
ALTER TABLE shares RENAME COLUMN name TO person;
-- Whether the owner lets them see the private documents too.
ALTER TABLE shares ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
