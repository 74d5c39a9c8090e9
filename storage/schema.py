"""Migrations. They are recorded by name: add to the end, and never change a released one."""

import json
import math
import time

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


@migrations()
def m006_drafts_by_model(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE drafts (
            question INTEGER NOT NULL REFERENCES questions,
            model TEXT NOT NULL,
            outcome TEXT NOT NULL,  -- the state that this draft earns its question
            titles TEXT NOT NULL,
            faults TEXT NOT NULL,
            confidence REAL NOT NULL,
            needs_work REAL NOT NULL,
            surest INTEGER NOT NULL,
            passage TEXT NOT NULL,
            missing_tag TEXT NOT NULL,
            note TEXT NOT NULL,
            milliseconds REAL,
            PRIMARY KEY (question, model)
        );
        INSERT INTO drafts SELECT id, model,
            CASE WHEN report THEN 'open' WHEN state IN ('failed', 'quiet') THEN state
                ELSE 'unsure' END,
            titles, faults, confidence, confidence, report, passage, '', note, milliseconds
            FROM questions WHERE model != '';

        ALTER TABLE verdicts ADD draft TEXT NOT NULL DEFAULT '';
        ALTER TABLE verdicts ADD changes TEXT NOT NULL DEFAULT '{}';
        UPDATE verdicts SET draft = CASE WHEN action = 'accept' THEN title ELSE coalesce(
            (SELECT json_extract(titles, '$[0]') FROM questions WHERE id = question), '') END;

        ALTER TABLE questions DROP titles;
        ALTER TABLE questions DROP faults;
        ALTER TABLE questions DROP passage;
        ALTER TABLE questions DROP milliseconds;
        ALTER TABLE questions ADD awaits TEXT NOT NULL DEFAULT '';
        UPDATE questions SET awaits = 'small' WHERE state = 'pending';
        CREATE INDEX backlog ON questions (awaits) WHERE awaits != '';

        CREATE TABLE model_vectors (
            model INTEGER NOT NULL,
            id INTEGER NOT NULL REFERENCES questions,
            vector BLOB NOT NULL,
            PRIMARY KEY (model, id)
        );
        INSERT INTO model_vectors
            SELECT value, id, vector FROM vectors, facts WHERE name = 'indexed by';
        DROP TABLE vectors;
        ALTER TABLE model_vectors RENAME TO vectors;
        ALTER TABLE vector_blocks ADD model INTEGER NOT NULL DEFAULT 0;
        UPDATE vector_blocks
            SET model = coalesce((SELECT value FROM facts WHERE name = 'indexed by'), 0);
        CREATE INDEX blocks_of_model ON vector_blocks (model)
        """,
    )


@migrations()
def m007_queue(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE questions ADD origin TEXT NOT NULL DEFAULT 'import';
        UPDATE questions SET origin = 'poll' WHERE state != 'imported';
        ALTER TABLE questions ADD view_count INTEGER;
        ALTER TABLE questions ADD priority INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE questions ADD missing_since REAL;
        DROP INDEX queue;
        CREATE INDEX queue ON questions
            (state, priority DESC, confidence DESC, id, tags, missing_since);
        CREATE INDEX held ON questions (holder) WHERE holder IS NOT NULL;
        CREATE INDEX missing ON questions (missing_since) WHERE missing_since IS NOT NULL;

        -- One empty reply used to count as a deletion, and the second tier was never checked.
        UPDATE questions SET next_check = 0 WHERE deleted OR state = 'unsure';

        -- A question as first seen, once its asker has changed it
        CREATE TABLE originals (
            id INTEGER PRIMARY KEY REFERENCES questions, body TEXT NOT NULL, tags TEXT NOT NULL
        );
        -- What each review screen can undo
        CREATE TABLE steps (
            id INTEGER PRIMARY KEY,
            holder TEXT NOT NULL,
            question INTEGER NOT NULL REFERENCES questions,
            action TEXT NOT NULL
        );
        CREATE INDEX steps_of_holder ON steps (holder)
        """,
    )


@migrations()
def m008_typed_facts(db: Database) -> None:
    old = {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM facts")}
    now, bucket = time.time(), "key" if old.get("keyed") else "no key"

    def pause(until: float) -> dict[str, float]:
        # A wrong clock may have set it, and a service that still wants one will say so again.
        return {"since": now, "seconds": min(max(until - now, 0), 3600)}

    new: dict[str, object] = {"poller:": {"keyed": bool(old.get("keyed"))}}
    for name, value in old.items():
        match name.split(" ", 1):
            case ["cursor", site]:
                new[f"cursor:{site}"] = {"start": value[0], "confirmed": value[0] <= now}
            case ["tags", rest]:
                new[f"reviewer tags:{rest.removeprefix('of ')}"] = value
            case ["channel", channel]:
                until = value.get("not_before", 0)
                off = until == math.inf
                new[f"channel:{channel}"] = {"off": off, "pause": pause(0 if off else until)}
            case ["quota", *apart]:
                new[f"quota:{'no key' if apart else bucket}"] = value
            case ["not_before", *apart]:
                new[f"api pause:{'no key' if apart else bucket}"] = pause(value)
            case ["model"]:
                new["serving:"] = {
                    "small": value["version"],
                    "encoder": old.get("indexed by", 0),
                    "provider": value["provider"],
                    "note": value["note"],
                }
    db.execute("DELETE FROM facts")
    db.conn.executemany(
        "INSERT INTO facts VALUES (?, ?)", [(name, json.dumps(v)) for name, v in new.items()]
    )


@migrations()
def m009_reviewers(db: Database) -> None:
    db.execute(
        """CREATE TABLE reviewers (
            name TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, added_at REAL NOT NULL
        )"""
    )


@migrations()
def m010_reviewers_work(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE questions ADD held_by TEXT NOT NULL DEFAULT '';  -- the holder's reviewer
        -- What a reviewer has typed and switched on a card
        CREATE TABLE work (
            id INTEGER PRIMARY KEY,
            reviewer TEXT NOT NULL,
            question INTEGER NOT NULL REFERENCES questions,
            value TEXT NOT NULL,  -- JSON
            has_text INTEGER NOT NULL,
            UNIQUE (reviewer, question)
        );
        -- The draft that a list last showed to a reviewer or, with no reviewer, a report to all
        CREATE TABLE shown_drafts (
            id INTEGER PRIMARY KEY,
            question INTEGER NOT NULL REFERENCES questions,
            reviewer TEXT NOT NULL,
            title TEXT NOT NULL,
            UNIQUE (question, reviewer)
        )
        """,
    )


@migrations()
def m011_sessions(db: Database) -> None:
    for table in ("sessions", "sign_in_links"):
        db.execute(
            f"""CREATE TABLE {table} (
                hash TEXT PRIMARY KEY,
                reviewer TEXT NOT NULL,
                made_at REAL NOT NULL,
                seconds REAL NOT NULL  -- for which it holds
            )"""
        )
    # Names that differ only in case become one reviewer, who keeps the token of each.
    _run(
        db,
        """
        ALTER TABLE reviewers RENAME TO old_reviewers;
        CREATE TABLE reviewers (
            name TEXT NOT NULL, token_hash TEXT PRIMARY KEY, added_at REAL NOT NULL
        );
        INSERT INTO reviewers SELECT * FROM old_reviewers;
        DROP TABLE old_reviewers
        """,
    )
    prefix = "reviewer tags:"
    rows = db.execute("SELECT name, value FROM facts WHERE instr(name, ?) = 1", [prefix])
    tags = {name.removeprefix(prefix): json.loads(value) for name, value in rows}
    queries = (
        "SELECT name FROM reviewers ORDER BY added_at",
        "SELECT reviewer FROM verdicts GROUP BY reviewer ORDER BY min(id)",
        "SELECT DISTINCT reviewer FROM skips",
    )
    first_spelling: dict[str, str] = {}
    for name in dict.fromkeys([row[0] for sql in queries for row in db.execute(sql)] + [*tags]):
        kept = first_spelling.setdefault(name.casefold(), name)
        if kept == name:
            continue
        db.execute("UPDATE reviewers SET name = ? WHERE name = ?", [kept, name])
        db.execute("UPDATE verdicts SET reviewer = ? WHERE reviewer = ?", [kept, name])
        db.execute("UPDATE OR REPLACE skips SET reviewer = ? WHERE reviewer = ?", [kept, name])
        if name in tags:
            tags[kept] = list(dict.fromkeys(tags.get(kept, []) + tags[name]))
            db.execute("DELETE FROM facts WHERE name = ?", [prefix + name])
            db.execute("REPLACE INTO facts VALUES (?, ?)", [prefix + kept, json.dumps(tags[kept])])


@migrations()
def m012_handoff(db: Database) -> None:
    _run(
        db,
        """
        UPDATE questions SET awaits = 'redraft' WHERE awaits = 'writer' AND state != 'pending';
        ALTER TABLE questions ADD writer_tries INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX tried ON questions (writer_tries) WHERE writer_tries > 0;
        CREATE INDEX swept ON questions (state) WHERE origin = 'sweep';

        INSERT INTO facts SELECT 'writer:', json_object(
            'version', coalesce(json_extract(value, '$.writer'), ''),
            'since', coalesce(json_extract(value, '$.writer_since'), 0),
            'failure', coalesce(
                (SELECT json_extract(value, '$') FROM facts WHERE name = 'model failure:writer'), ''
            )
        ) FROM facts WHERE name = 'serving:';
        DELETE FROM facts WHERE name = 'model failure:writer';
        UPDATE facts SET name = 'small failure:' WHERE name = 'model failure:small'
        """,
    )


@migrations()
def m013_markdown(db: Database) -> None:
    db.execute(
        "CREATE TABLE markdown (id INTEGER PRIMARY KEY REFERENCES questions, text TEXT NOT NULL)"
    )


@migrations()
def m014_triage(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE drafts ADD close_chance REAL;
        ALTER TABLE drafts ADD close_reason TEXT NOT NULL DEFAULT '';
        ALTER TABLE drafts ADD surely_close INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE drafts ADD features TEXT NOT NULL DEFAULT '{}';

        ALTER TABLE questions ADD warned INTEGER NOT NULL DEFAULT 0;  -- its draft's surely_close
        ALTER TABLE questions ADD learned_rank REAL;
        ALTER TABLE questions ADD learned_move TEXT NOT NULL DEFAULT '';
        -- The queue's three parts: what people asked for, ordinary cards, and close warnings
        ALTER TABLE questions ADD part AS (iif(priority >= 1000000000000, 0, 1 + warned));
        DROP INDEX queue;
        CREATE INDEX queue ON questions (
            state, part, priority DESC, coalesce(learned_rank, confidence) DESC, id,
            tags, missing_since
        )
        """,
    )


@migrations()
def m015_what_became_of_edits(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE suggested_edits (
            question INTEGER NOT NULL REFERENCES questions,
            id INTEGER NOT NULL,  -- the site's
            created_at INTEGER NOT NULL,
            status TEXT NOT NULL,
            seen_at REAL NOT NULL,  -- when a reply last had it
            verdict INTEGER REFERENCES verdicts,  -- if it is our reviewer's edit
            told TEXT NOT NULL DEFAULT 'pending',  -- the status that this reviewer knows of
            PRIMARY KEY (question, id)
        ) WITHOUT ROWID;
        CREATE INDEX pending_edits ON suggested_edits (status, seen_at) WHERE status = 'pending';
        CREATE INDEX untold ON suggested_edits (verdict)
            WHERE verdict IS NOT NULL AND status != told;
        ALTER TABLE questions ADD edits_asked_at REAL NOT NULL DEFAULT 0;
        CREATE INDEX given_by ON verdicts (reviewer, at) WHERE undone_at IS NULL;

        -- A question's figures at each check
        CREATE TABLE readings (
            question INTEGER NOT NULL REFERENCES questions,
            at REAL NOT NULL,
            answers INTEGER NOT NULL,
            score INTEGER NOT NULL,
            views INTEGER,
            closed INTEGER NOT NULL,
            retitled INTEGER NOT NULL,
            deleted INTEGER NOT NULL,
            PRIMARY KEY (question, at)
        ) WITHOUT ROWID;
        CREATE INDEX read_at ON readings (at);
        -- An accepted edit and a like question that was left alone, with the times of the
        -- readings that they are measured from
        CREATE TABLE pairs (
            verdict INTEGER PRIMARY KEY REFERENCES verdicts,
            start REAL,
            partner INTEGER UNIQUE REFERENCES questions,
            partner_start REAL
        )
        """,
    )


@migrations()
def m016_searches(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE searches (
            question INTEGER PRIMARY KEY REFERENCES questions,
            query TEXT NOT NULL,
            asked_at REAL NOT NULL,
            tries INTEGER NOT NULL DEFAULT 1,
            found TEXT,  -- the likely duplicates as JSON, or NULL if the last try has no reply
            settled INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX searched ON searches (asked_at)
        """,
    )


@migrations()
def m017_roles(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE drafts ADD role TEXT NOT NULL DEFAULT 'small';
        UPDATE drafts SET role = 'writer' WHERE model LIKE 'writer-%';
        ALTER TABLE questions ADD held_at REAL NOT NULL DEFAULT 0;
        UPDATE questions SET held_at = seen_at WHERE awaits = 'writer';
        -- Whether the API gave the question, and not a file
        ALTER TABLE questions ADD fetched INTEGER NOT NULL DEFAULT 0;
        UPDATE questions SET fetched = 1 WHERE origin = 'poll';
        -- Above 0 while the title is unclear, and a model server has yet to answer for it
        ALTER TABLE questions ADD server_tries_left INTEGER NOT NULL DEFAULT 0;
        UPDATE questions SET server_tries_left = 3 WHERE state IN ('open', 'unsure') AND EXISTS (
            SELECT 1 FROM drafts WHERE question = id AND drafts.model = questions.model
                AND outcome IN ('open', 'unsure') AND NOT surely_close
        );
        CREATE INDEX for_server ON questions (site) WHERE server_tries_left > 0
            AND (state IN ('pending', 'open', 'unsure') OR state = 'quiet' AND origin = 'sweep')
        """,
    )
