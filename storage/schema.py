"""Migrations. They are recorded by name: add to the end, and never change a released one."""

from sqlite_utils import Database, Migrations

migrations = Migrations("retitle")


def _run(db: Database, script: str) -> None:
    for statement in script.split(";"):
        db.execute(statement)


@migrations()
def m001_log(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE questions (
            id INTEGER PRIMARY KEY,
            site TEXT NOT NULL,
            question_id INTEGER NOT NULL,
            -- As first seen
            title TEXT NOT NULL,
            tags TEXT NOT NULL,
            link TEXT NOT NULL,
            score INTEGER,
            creation_date INTEGER,
            answer_count INTEGER NOT NULL,
            author TEXT NOT NULL,
            author_link TEXT NOT NULL,
            license TEXT NOT NULL,
            seen_at REAL NOT NULL,
            state TEXT NOT NULL,
            -- What the model made of it
            titles TEXT NOT NULL DEFAULT '[]',
            faults TEXT NOT NULL DEFAULT '[]',
            confidence REAL NOT NULL DEFAULT 0,
            report INTEGER NOT NULL DEFAULT 0,
            passage TEXT NOT NULL DEFAULT '',
            related TEXT NOT NULL DEFAULT '[]',
            note TEXT NOT NULL DEFAULT '',
            model TEXT NOT NULL DEFAULT '',
            milliseconds REAL,
            -- Who is reviewing it
            holder TEXT,
            held_until REAL NOT NULL DEFAULT 0,
            -- What became of it on the site
            current_title TEXT NOT NULL DEFAULT '',
            retitled TEXT NOT NULL DEFAULT '',
            rolled_back INTEGER NOT NULL DEFAULT 0,
            closed INTEGER NOT NULL DEFAULT 0,
            deleted INTEGER NOT NULL DEFAULT 0,
            answered INTEGER NOT NULL DEFAULT 0,
            checked_at REAL NOT NULL DEFAULT 0,
            next_check REAL,
            UNIQUE (site, question_id)
        );
        CREATE INDEX queue ON questions (state, confidence DESC, id, tags);
        CREATE INDEX logged ON questions (seen_at) WHERE state != 'imported';
        CREATE INDEX due ON questions (site, next_check) WHERE next_check IS NOT NULL;
        CREATE TABLE bodies (id INTEGER PRIMARY KEY REFERENCES questions, body TEXT NOT NULL);
        CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE polls (site TEXT NOT NULL, at REAL NOT NULL, error TEXT NOT NULL);
        CREATE INDEX polled ON polls (site, at)
        """,
    )


@migrations()
def m002_review(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE verdicts (
            id INTEGER PRIMARY KEY,
            question INTEGER NOT NULL REFERENCES questions,
            reviewer TEXT NOT NULL,
            action TEXT NOT NULL,
            title TEXT NOT NULL,
            reason TEXT NOT NULL,
            fault TEXT NOT NULL,
            model TEXT NOT NULL,
            earlier_state TEXT NOT NULL,
            at REAL NOT NULL,
            undone_at REAL
        );
        CREATE UNIQUE INDEX standing ON verdicts (question) WHERE undone_at IS NULL;
        CREATE INDEX record ON verdicts (fault, action) WHERE undone_at IS NULL;
        CREATE TABLE skips (
            reviewer TEXT NOT NULL,
            question INTEGER NOT NULL REFERENCES questions,
            until REAL NOT NULL,
            PRIMARY KEY (reviewer, question)
        )
        """,
    )


@migrations()
def m003_outbox(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY,
            channel TEXT NOT NULL,
            key TEXT NOT NULL,
            question INTEGER REFERENCES questions,
            payload TEXT NOT NULL,
            created_at REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting',
            attempts INTEGER NOT NULL DEFAULT 0,
            not_before REAL NOT NULL DEFAULT 0,
            error TEXT NOT NULL DEFAULT '',
            UNIQUE (channel, key)
        );
        CREATE INDEX unsent ON outbox (state, channel);
        CREATE INDEX capped ON outbox (channel, created_at);
        CREATE TABLE digests (day TEXT PRIMARY KEY)
        """,
    )


@migrations()
def m004_vectors(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE vectors (id INTEGER PRIMARY KEY REFERENCES questions, vector BLOB NOT NULL);
        CREATE TABLE vector_blocks (id INTEGER PRIMARY KEY, ids BLOB NOT NULL, signs BLOB NOT NULL)
        """,
    )


@migrations()
def m005_studies(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE studies (name TEXT PRIMARY KEY, protocol TEXT NOT NULL, items TEXT NOT NULL);
        CREATE TABLE ratings (
            study TEXT NOT NULL REFERENCES studies,
            item INTEGER NOT NULL,
            rater TEXT NOT NULL,
            kind TEXT NOT NULL,
            answers TEXT NOT NULL,
            PRIMARY KEY (study, item, rater)
        )
        """,
    )
