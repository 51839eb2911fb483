-- A survey database as release 0.4.0 wrote it. Its one answer is made up.
BEGIN TRANSACTION;
CREATE TABLE deals (
    listener INTEGER NOT NULL REFERENCES listeners, position INTEGER NOT NULL,
    utt TEXT NOT NULL, speaker TEXT NOT NULL, gender TEXT, age TEXT, model_gender TEXT,
    model_age REAL, is_answered INTEGER NOT NULL DEFAULT 0, guess_gender TEXT, guess_age INTEGER,
    youngest INTEGER, oldest INTEGER,
    PRIMARY KEY (listener, position)
) STRICT, WITHOUT ROWID;
INSERT INTO "deals" VALUES(1,1,'s1-1','s1','m','8','m',8.5,1,'m',9,5,18);
CREATE TABLE listeners (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, consented INTEGER NOT NULL,
    language TEXT NOT NULL, gender TEXT NOT NULL, age INTEGER NOT NULL,
    mother_tongue TEXT NOT NULL, children INTEGER NOT NULL, children_ages TEXT NOT NULL
) STRICT;
INSERT INTO "listeners" VALUES(1,'key',1799434329,'et','f',30,'et',1,'7');
CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
COMMIT;
PRAGMA application_id = 1987016801;
PRAGMA user_version = 1;
