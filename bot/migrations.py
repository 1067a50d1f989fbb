"""The format of state.db. A released migration never changes: add the next one."""

from sqlite_utils import Database, Migrations

VERSION = 1
migrations = Migrations("heedful")


@migrations()
def m001_start(db: Database) -> None:
    db.executescript("""
        CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, kind TEXT, state TEXT, at REAL,
            platform TEXT, chat TEXT, space TEXT, person TEXT, text TEXT, attempts INTEGER,
            due REAL, turn INTEGER, incoming TEXT, envelope TEXT, details TEXT);
        CREATE INDEX events_open ON events (state, chat) WHERE state != 'done';
        CREATE INDEX events_chat ON events (chat, kind);
        CREATE INDEX events_space ON events (space, kind, at);
        CREATE TABLE messages (id TEXT PRIMARY KEY, event INTEGER) WITHOUT ROWID;
        CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT, event INTEGER, at REAL, chat TEXT, place TEXT,
            space TEXT, person TEXT, topic TEXT, words TEXT, request TEXT, reply TEXT,
            outside INTEGER, root INTEGER, rejected INTEGER, verdict TEXT, complaint TEXT,
            subject TEXT, swept INTEGER, tallied INTEGER, record TEXT);
        CREATE INDEX turns_chat ON turns (chat);
        CREATE INDEX turns_space ON turns (space, at);
        CREATE INDEX turns_unswept ON turns (chat) WHERE NOT swept;
        CREATE INDEX turns_untallied ON turns (space) WHERE NOT tallied;
        CREATE TABLE people (
            id TEXT PRIMARY KEY, name TEXT, language TEXT, zone TEXT, paused INTEGER, brief TEXT,
            joined REAL);
        CREATE TABLE accounts (id TEXT PRIMARY KEY, person TEXT, granted INTEGER, seen REAL);
        CREATE TABLE groups (
            id TEXT PRIMARY KEY, space TEXT, title TEXT, granted INTEGER, listening INTEGER,
            stewards TEXT, members TEXT);
        CREATE TABLE codes (id TEXT PRIMARY KEY, person TEXT, expires REAL, taker TEXT);
        CREATE TABLE changes (
            id TEXT PRIMARY KEY, title TEXT, edits TEXT, at REAL, state TEXT, job TEXT,
            person TEXT, chat TEXT, events TEXT, receipt TEXT, sha TEXT);
        CREATE INDEX changes_pending ON changes (at) WHERE state = 'pending';
        CREATE INDEX changes_chat ON changes (chat, person);
        CREATE TABLE decisions (
            id TEXT PRIMARY KEY, kind TEXT, subject TEXT, space TEXT, person TEXT, state TEXT,
            at REAL, due REAL, text TEXT, approve TEXT, reject TEXT, other TEXT, action TEXT,
            events TEXT);
        CREATE INDEX decisions_subject ON decisions (subject);
        CREATE INDEX decisions_open ON decisions (state, space);
        CREATE TABLE cases (
            id INTEGER PRIMARY KEY, rule TEXT, space TEXT, person TEXT, place TEXT, request TEXT,
            rejected TEXT, complaint TEXT, events TEXT, runs INTEGER, passed_without INTEGER,
            passed_with INTEGER, tested TEXT);
        CREATE INDEX cases_rule ON cases (rule);
        CREATE TABLE reminders (
            id TEXT PRIMARY KEY, person TEXT, space TEXT, place TEXT, text TEXT, due REAL,
            cron TEXT, zone TEXT, task INTEGER, events TEXT);
        CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT, person TEXT, address TEXT, kind TEXT,
            title TEXT, cursor TEXT, polled REAL, fault TEXT);
        CREATE TABLE routes (space TEXT, topic TEXT, event INTEGER, UNIQUE (space, topic, event));
        CREATE TABLE tombstones (space TEXT, event INTEGER, terms TEXT);
        CREATE TABLE spending (
            day TEXT, purpose TEXT, person TEXT, calls INTEGER, input INTEGER, cached INTEGER,
            output INTEGER, cost REAL, PRIMARY KEY (day, purpose, person));
        CREATE TABLE marks (id TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
        PRAGMA user_version = 1;
    """)
