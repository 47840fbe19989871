-- Format version 1 of a register. docs/history.md describes it.
CREATE TABLE asset (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT,
    channels INTEGER NOT NULL,
    is_loop INTEGER NOT NULL,
    loop_m REAL CHECK (loop_m > 0)
) STRICT;

CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    position_m REAL NOT NULL,
    length_m REAL NOT NULL CHECK (length_m >= 0),
    is_stretch INTEGER NOT NULL,
    same_as TEXT
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    date TEXT NOT NULL,
    recording TEXT NOT NULL,
    sha256 TEXT NOT NULL UNIQUE,
    simulated INTEGER NOT NULL,
    inspector TEXT NOT NULL,
    offset_m REAL NOT NULL,
    reversed INTEGER NOT NULL,
    details BLOB NOT NULL
) STRICT;

CREATE TABLE findings (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    list TEXT NOT NULL,
    names TEXT NOT NULL,
    start_m REAL,
    end_m REAL,
    class TEXT,
    amplitude REAL,
    broken REAL,
    review TEXT,
    comment TEXT,
    details BLOB NOT NULL,
    PRIMARY KEY (run, number)
) STRICT;

CREATE INDEX decisions ON findings (run, names, review) WHERE review IS NOT NULL;
