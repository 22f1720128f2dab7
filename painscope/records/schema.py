"""The workspace's tables. A change to them is a new step; a step that was released is never edited."""

APPLICATION_ID = int.from_bytes(b"Pain")
_FORMAT_1 = f"""
CREATE TABLE animals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, species TEXT NOT NULL, notes TEXT NOT NULL DEFAULT ''
);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT, animal INTEGER NOT NULL REFERENCES animals ON DELETE CASCADE,
    date TEXT NOT NULL, medication TEXT NOT NULL DEFAULT '', grade TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT ''
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE, relative_path BLOB NOT NULL,
    absolute_path BLOB NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL, date TEXT NOT NULL,
    species TEXT, visit INTEGER REFERENCES visits ON DELETE SET NULL
);
CREATE INDEX recordings_by_file ON recordings (size, modified);
CREATE TABLE predictions (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, models TEXT NOT NULL, result BLOB NOT NULL
);
CREATE TABLE rescored (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, key TEXT NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (recording, key)
);
CREATE TABLE findings (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, summary TEXT NOT NULL,
    worst TEXT, sheep INTEGER NOT NULL, whole INTEGER NOT NULL
);
CREATE TABLE corrections (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, key TEXT NOT NULL, value TEXT NOT NULL,
    saved TEXT NOT NULL, PRIMARY KEY (recording, key)
);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID}
"""
_FORMAT_2 = """
ALTER TABLE findings ADD COLUMN made_by TEXT NOT NULL DEFAULT '';
CREATE TABLE flocks (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
ALTER TABLE recordings ADD COLUMN flock INTEGER REFERENCES flocks ON DELETE SET NULL;
ALTER TABLE visits ADD COLUMN limb TEXT NOT NULL DEFAULT '';
CREATE TABLE patients (
    animal INTEGER PRIMARY KEY REFERENCES animals ON DELETE CASCADE, breed TEXT NOT NULL, born TEXT NOT NULL,
    sex TEXT NOT NULL, number TEXT NOT NULL, owner TEXT NOT NULL, weight_kg REAL, back_mm REAL
);
CREATE TABLE measurements (
    visit INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE, name TEXT NOT NULL, value REAL NOT NULL,
    PRIMARY KEY (visit, name)
);
CREATE TABLE treatments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, animal INTEGER NOT NULL REFERENCES animals ON DELETE CASCADE,
    kind TEXT NOT NULL, name TEXT NOT NULL, began TEXT NOT NULL, ended TEXT NOT NULL
);
CREATE TABLE stills (
    id INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    caption TEXT NOT NULL, picture BLOB NOT NULL
)
"""
"""From here on a prediction is written as version 2 of `stored.py`. One of version 1 is upgraded as it is read."""
STEPS = (_FORMAT_1, _FORMAT_2)
"""Step `n` takes a file from format `n` to the next."""
FORMAT = len(STEPS)
