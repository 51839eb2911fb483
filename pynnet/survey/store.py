"""The survey's database: listeners, the clips dealt to them, and their answers."""

import random
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pyfeat.errors import UserError

FORMAT_VERSION, APPLICATION_ID = 1, 0x766F7861
PATIENCE_SECONDS = 3600  # after which an unanswered clip no longer counts as covered

_SCHEMA = f"""
CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE listeners (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, consented INTEGER NOT NULL,
    language TEXT NOT NULL, gender TEXT NOT NULL, age INTEGER NOT NULL,
    mother_tongue TEXT NOT NULL, children INTEGER NOT NULL, children_ages TEXT NOT NULL
) STRICT;
CREATE TABLE deals (
    listener INTEGER NOT NULL REFERENCES listeners, position INTEGER NOT NULL,
    utt TEXT NOT NULL, speaker TEXT NOT NULL, gender TEXT, age TEXT, model_gender TEXT,
    model_age REAL, is_answered INTEGER NOT NULL DEFAULT 0, guess_gender TEXT, guess_age INTEGER,
    youngest INTEGER, oldest INTEGER,
    PRIMARY KEY (listener, position)
) STRICT, WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
"""


class Facts(NamedTuple):
    """Of a clip. Each deal keeps them, so that answers stand whatever becomes of the run."""

    utt: str
    speaker: str
    gender: str | None
    age: str | None  # as a label, which may be a band
    model_gender: str | None
    model_age: float | None


class Background(NamedTuple):
    language: str
    gender: str
    age: int
    mother_tongue: str
    children: int
    children_ages: str


def survey_folder(work: Path) -> Path:
    """Outside exp/ and data/, which stages write anew."""
    return work / "survey"


def store_file(work: Path, is_trial: bool) -> Path:
    return survey_folder(work) / ("trial.sqlite" if is_trial else "answers.sqlite")


class Store:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        try:
            self._db = sqlite3.connect(path, timeout=30, autocommit=True, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            self._open(path)
        except sqlite3.Error as error:
            raise UserError(f"{path} cannot be opened: {error}") from None

    def _open(self, path: Path) -> None:
        owner, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise UserError(f"{path} is no survey of voxage's; move it away")
        if version > FORMAT_VERSION:
            raise UserError(f"{path} was made by a newer voxage; upgrade this one")
        # A checkpoint after each commit keeps the one file whole, for those who copy only that.
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1"
        )
        if not tables:
            with self.transaction():
                self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.commit()
        finally:
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def commit(self) -> None:
        if self._db.in_transaction:
            self._db.execute("COMMIT")

    def invitation(self, is_renewed: bool) -> str:
        verb, new = "REPLACE" if is_renewed else "IGNORE", secrets.token_urlsafe(18)
        self._db.execute(f"INSERT OR {verb} INTO secrets VALUES ('invitation', ?)", [new])
        return str(self._db.execute("SELECT value FROM secrets").fetchone()[0])

    def listener(self, key: str) -> sqlite3.Row | None:
        rows: list[sqlite3.Row] = self._db.execute(
            "SELECT * FROM listeners WHERE key = ?", [key]
        ).fetchall()
        return rows[0] if rows else None

    def count_listeners(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM listeners").fetchone()[0])

    def deals(self, listener: int) -> list[sqlite3.Row]:
        query = "SELECT * FROM deals WHERE listener = ? ORDER BY position"
        return self._db.execute(query, [listener]).fetchall()

    def enrol(
        self, key: str, background: Background, clips: Mapping[str, Sequence[Facts]], count: int
    ) -> None:
        """Deals a clip of each of the least heard speakers. A second time is ignored."""
        if self.listener(key):
            return
        now, rng = int(time.time()), random.Random()
        heard: Counter[str] = Counter()
        times: Counter[str] = Counter()
        for utt, speaker, number in self._db.execute(
            "SELECT utt, speaker, count(*) FROM deals JOIN listeners ON listener = id "
            "WHERE is_answered OR consented > ? GROUP BY utt, speaker",
            [now - PATIENCE_SECONDS],
        ):
            heard[speaker], times[utt] = heard[speaker] + number, number
        speakers = sorted(rng.sample(list(clips), len(clips)), key=heard.__getitem__)[:count]
        shuffled = (
            rng.sample(clips[name], len(clips[name])) for name in rng.sample(speakers, count)
        )
        dealt = [min(own, key=lambda clip: times[clip.utt]) for own in shuffled]
        listener = self._db.execute(
            "INSERT INTO listeners VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", [key, now, *background]
        ).lastrowid
        self._db.executemany(
            "INSERT INTO deals VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, NULL, NULL, NULL)",
            [(listener, position, *clip) for position, clip in enumerate(dealt, 1)],
        )

    def answer(
        self, deal: sqlite3.Row, gender: str | None, age: int | None, offered: range | None
    ) -> None:
        """The first answer stands."""
        bounds = (offered[0], offered[-1]) if offered else (None, None)
        self._db.execute(
            "UPDATE deals SET is_answered = 1, guess_gender = ?, guess_age = ?, youngest = ?, "
            "oldest = ? WHERE listener = ? AND position = ? AND NOT is_answered",
            [gender, age, *bounds, deal["listener"], deal["position"]],
        )

    def answers(self) -> sqlite3.Cursor:
        """In the columns of the export."""
        return self._db.execute(
            """SELECT listener, date(consented, 'unixepoch') AS date, language,
                listeners.gender AS listener_gender, listeners.age AS listener_age, mother_tongue,
                children, children_ages,
                iif(listener IN (SELECT listener FROM deals WHERE NOT is_answered), 'no', 'yes')
                    AS finished,
                position, utt, speaker, deals.gender, deals.age, guess_gender, guess_age,
                youngest, oldest, model_gender, model_age
            FROM deals JOIN listeners ON listener = id WHERE is_answered
            ORDER BY listener, position"""
        )
