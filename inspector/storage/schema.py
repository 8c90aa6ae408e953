"""The tables of a new project. A change here needs a new format number and a migration."""

FORMAT = 4
TABLES = """
CREATE TABLE options (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    added TEXT NOT NULL,
    included INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE photos (
    id TEXT PRIMARY KEY,  -- the SHA-256 of the decoded pixels
    file TEXT NOT NULL,
    name TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    white INTEGER NOT NULL,
    batch INTEGER REFERENCES batches,  -- set for a training photo
    label TEXT,  -- set for a holdout photo
    CHECK (batch IS NULL OR label IS NULL)
);
CREATE TABLE label_names (name TEXT PRIMARY KEY, good INTEGER NOT NULL);  -- as people answered
CREATE TABLE versions (
    number INTEGER PRIMARY KEY,
    created TEXT NOT NULL,
    settings TEXT NOT NULL,
    zones TEXT NOT NULL,  -- those that it was trained with
    based_on INTEGER REFERENCES versions,
    manifest TEXT NOT NULL,
    has_background INTEGER NOT NULL,
    smallest_defect INTEGER,
    seconds REAL NOT NULL  -- that the training took
);
CREATE TABLE version_photos (
    version INTEGER NOT NULL REFERENCES versions,
    photo TEXT NOT NULL REFERENCES photos,
    validation INTEGER NOT NULL,
    odd INTEGER NOT NULL,
    PRIMARY KEY (version, photo)
);
CREATE TABLE recipes (  -- only ever added to; the last applied row is in use
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    who TEXT NOT NULL,
    note TEXT NOT NULL,
    change TEXT NOT NULL,
    applied INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    threshold REAL NOT NULL,
    review_threshold REAL,
    zones TEXT NOT NULL,
    smallest_area INTEGER NOT NULL,
    source TEXT NOT NULL,
    goal TEXT,
    undo_to INTEGER REFERENCES recipes
);
CREATE TABLE holdout_scores (
    version INTEGER NOT NULL REFERENCES versions,
    photo TEXT NOT NULL REFERENCES photos,
    score REAL NOT NULL,
    judgeable INTEGER NOT NULL,
    PRIMARY KEY (version, photo)
);
CREATE TABLE history (  -- only what is searched, so that a million rows are read quickly
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    station TEXT NOT NULL,
    lot TEXT NOT NULL,
    version INTEGER NOT NULL,
    threshold REAL NOT NULL,
    verdict TEXT NOT NULL,
    score REAL,
    shifted INTEGER NOT NULL,
    x REAL,  -- the worst defect's place, in shares of the aligned part's sides
    y REAL,
    recipe INTEGER REFERENCES recipes
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY REFERENCES history,
    result TEXT NOT NULL,  -- the result row, as JSON
    file TEXT,  -- the absolute path, as JSON
    digest TEXT  -- the SHA-256 of the file
);
CREATE TABLE kept (
    inspection INTEGER PRIMARY KEY REFERENCES history,
    file TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    running INTEGER NOT NULL
);
CREATE TABLE arrivals (  -- the files of watched folders that have been inspected
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL,
    identity TEXT NOT NULL,
    digest TEXT
);
CREATE INDEX arrivals_by_identity ON arrivals (identity);
CREATE TABLE backlog (  -- and those that were still waiting when a station stopped
    folder BLOB NOT NULL,
    path BLOB NOT NULL,
    state BLOB,
    project BLOB,
    lot BLOB
);
CREATE TABLE outbox (inspection INTEGER PRIMARY KEY REFERENCES history, station TEXT NOT NULL);
CREATE TABLE reviews (  -- an inspection's last row is in force
    id INTEGER PRIMARY KEY,
    inspection INTEGER NOT NULL REFERENCES history,
    time TEXT NOT NULL,
    who TEXT NOT NULL,
    label TEXT NOT NULL,
    queued TEXT REFERENCES photos  -- the photo, if this review added it to the project
);
CREATE INDEX reviews_by_inspection ON reviews (inspection);
"""
