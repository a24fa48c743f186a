"""The same notes twice over: as a NoteStore.sqlite, and as the state of the scripting model."""

import gzip
import sqlite3
from contextlib import closing
from html import escape
from itertools import count

STORE = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite"
EPOCH = 978_307_200
ENTITIES = {"ICAttachment": 4, "ICNote": 11, "ICAccount": 13, "ICFolder": 14}

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE Z_METADATA (Z_UUID);
CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME);
CREATE TABLE ZICNOTEDATA (Z_PK INTEGER PRIMARY KEY, ZNOTE INTEGER, ZDATA BLOB);
CREATE TABLE ZICCLOUDSYNCINGOBJECT (
    Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, ZIDENTIFIER, ZMARKEDFORDELETION, ZNAME, ZOWNER, ZPARENT, ZTITLE2,
    ZFOLDERTYPE, ZFOLDER, ZTITLE1, ZCREATIONDATE3, ZMODIFICATIONDATE1, ZISPASSWORDPROTECTED, ZTYPEUTI,
    ZALTTEXT, ZTITLE, ZURLSTRING, ZMERGEABLEDATA1, ZMEDIA, ZFILENAME
);
CREATE INDEX by_note ON ZICNOTEDATA (ZNOTE);
CREATE INDEX by_entity ON ZICCLOUDSYNCINGOBJECT (Z_ENT);
CREATE UNIQUE INDEX by_identifier ON ZICCLOUDSYNCINGOBJECT (ZIDENTIFIER);
"""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protobuf, written without the schema under test. A dict is a nested message."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
            continue
        value = message(*value.items()) if isinstance(value, dict) else value
        value = value.encode() if isinstance(value, str) else value
        encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def body(*runs):
    """Each run is its text, or its text and its protobuf fields."""
    runs = [(run, {}) if isinstance(run, str) else run for run in runs]
    lengths = [(5, {1: len(text.encode("utf-16-le")) // 2, **fields}) for text, fields in runs]
    return gzip.compress(message((2, {3: message((2, "".join(text for text, _ in runs)), *lengths)})))


def native(entity, key, store="STORE"):
    return f"x-coredata://{store}/{entity}/p{key}"


class Shelf:
    """It starts with an iCloud account, its Notes folder (`inbox`) and its `trash`."""

    def __init__(self):
        self._keys, self._rows, self._bodies = count(1), [], []
        self.state = {"accounts": [], "folders": [], "notes": []}
        self.icloud = self.account("iCloud")
        self.inbox = self.folder("Notes")
        self.trash = self.folder("Recently Deleted", kind=1)

    def row(self, entity, **columns):
        key = next(self._keys)
        self._rows.append({"Z_PK": key, "Z_ENT": ENTITIES[entity], **columns})
        return key

    def account(self, name):
        key = self.row("ICAccount", ZNAME=name)
        self.state["accounts"].append({"id": native("ICAccount", key), "name": name})
        return key

    def folder(self, name, *, parent=None, account=None, kind=0, deleted=False, gathers=()):
        account = account or self.icloud
        key = self.row(
            "ICFolder",
            ZTITLE2=name,
            ZPARENT=parent,
            ZOWNER=account,
            ZFOLDERTYPE=kind,
            ZMARKEDFORDELETION=deleted,
        )
        self.state["folders"].append(
            {
                "id": native("ICFolder", key),
                "name": name,
                "account": native("ICAccount", account),
                "parent": parent and native("ICFolder", parent),
                "ghost": deleted,
                "gathers": list(gathers),
            }
        )
        return key

    def note(self, text, *, folder=None, locked=False, modified=None, data=None):
        """A locked note's text is left readable in both, so that only rcc's own guard hides it."""
        folder, title = folder or self.inbox, text.split("\n")[0]
        modified = modified or 1_790_000_000 + len(self._rows)
        key = self.row(
            "ICNote",
            ZTITLE1=title,
            ZFOLDER=folder,
            ZISPASSWORDPROTECTED=locked,
            ZCREATIONDATE3=1_780_000_000.7 - EPOCH,
            ZMODIFICATIONDATE1=modified + 0.7 - EPOCH,
        )
        self._bodies.append((key, body(text) if data is None else data))
        self.state["notes"].append(
            {
                "id": native("ICNote", key),
                "folder": native("ICFolder", folder),
                "name": title,
                "plaintext": text,
                "body": "".join(f"<div>{escape(line) or '<br>'}</div>\n" for line in text.split("\n")),
                "created": 1_780_000_000,
                "modified": modified,
                "locked": locked,
            }
        )
        return native("ICNote", key)

    def save(self, home):
        path = home / STORE
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(SCHEMA)
            database.execute("INSERT INTO Z_METADATA VALUES ('STORE')")
            database.executemany("INSERT INTO Z_PRIMARYKEY (Z_NAME, Z_ENT) VALUES (?, ?)", ENTITIES.items())
            database.executemany("INSERT INTO ZICNOTEDATA (ZNOTE, ZDATA) VALUES (?, ?)", self._bodies)
            for row in self._rows:
                names, marks = ", ".join(row), ", ".join("?" * len(row))
                database.execute(
                    f"INSERT INTO ZICCLOUDSYNCINGOBJECT ({names}) VALUES ({marks})",
                    [*row.values()],
                )
        return path
