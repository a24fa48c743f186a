"""Looks up chats by guid, handle, contact name or group name."""

from dataclasses import dataclass
from functools import cached_property

from rcc.apps.ambiguity import MAX_CANDIDATES, only_match
from rcc.apps.messages.database import ChatDatabase
from rcc.apps.messages.handles import looks_like_handle
from rcc.apps.messages.people import People
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.text import loose_key, matching

_GROUP_STYLE = 43


@dataclass(frozen=True, slots=True)
class Chat:
    id: int
    guid: str
    title: str
    is_group: bool
    members: tuple[str, ...]  # without the user


@dataclass(frozen=True, slots=True)
class Conversation:
    """Describes what a name selects: one chat, or a person's direct chats on all their handles and
    services.
    """

    chats: list[Chat]
    handles: frozenset[str] = frozenset()  # set only for a person
    name: str | None = None


class Chats:
    def __init__(self, ctx: Context, database: ChatDatabase) -> None:
        self.database = database
        self.people = People(ctx, database)

    def where(self, condition: str, *values: object) -> list[Chat]:
        """Return the chats that meet an SQL condition on `chat c`."""
        members: dict[int, dict[str, None]] = {}
        rows = {}
        for row in self.database.execute(
            "SELECT c.ROWID AS id, c.guid, c.display_name, c.style, c.chat_identifier, h.id AS handle "
            "FROM chat c LEFT JOIN chat_handle_join j ON j.chat_id = c.ROWID "
            f"LEFT JOIN handle h ON h.ROWID = j.handle_id WHERE {condition} ORDER BY c.ROWID, h.ROWID",
            values,
        ):
            rows[row["id"]] = row
            members.setdefault(row["id"], {})[row["handle"]] = None
        chats = []
        for rowid, row in rows.items():
            handles = tuple(filter(None, members[rowid]))
            is_group = row["style"] == _GROUP_STYLE or ";+;" in row["guid"] or len(handles) > 1
            if not handles and not is_group and row["chat_identifier"]:
                handles = (row["chat_identifier"],)
            chats.append(Chat(rowid, row["guid"], row["display_name"] or "", is_group, handles))
        return chats

    @cached_property
    def all(self) -> list[Chat]:
        return self.where("1")

    def of_message(self, message_id: int) -> list[Chat]:
        return self.where(
            "c.ROWID IN (SELECT chat_id FROM chat_message_join WHERE message_id = ?)", message_id
        )

    def name(self, chat: Chat) -> str:
        """Return a chat's title, or else its members' names."""
        return shorten(chat.title or ", ".join(map(self.people.label, chat.members)), 200)

    def row(self, chat: Chat) -> Row:
        row: Row = {"guid": chat.guid}
        if chat.title:
            row["name"] = self.name(chat)
        if chat.is_group:
            row["is_group"] = True
        return row | {"participants": [self.people.row(each) for each in chat.members]}

    def with_handles(self, keys: frozenset[str], name: str | None = None) -> Conversation:
        """Return the direct chats with any of these handles, each given as its `People.key`."""
        direct = (chat for chat in self.all if not chat.is_group)
        chats = [chat for chat in direct if any(self.people.key(each) in keys for each in chat.members)]
        return Conversation(chats, keys, name)

    def find(self, text: str) -> Conversation:
        """Find a conversation by guid, handle, contact name or group name.

        Handles are tried before names, so a group that is named after a handle cannot pass for it.
        """
        if by_guid := self.where("c.guid = ?", text.strip()):
            return Conversation(by_guid)
        by_handle = self.with_handles(frozenset([self.people.key(text)]))
        if by_handle.chats or looks_like_handle(text):
            return by_handle
        if found := matching(text, self._named, lambda each: [each.name or ""]):
            problem = f"chats or people are called {quoted(text)}. Pass one's guid or handle."
            named = only_match(found, problem, self._candidate)
            return named if named.chats else self.with_handles(named.handles, named.name)
        part = loose_key(text)
        near = [each for each in self._named if part and part in loose_key(each.name or "")]
        raise RccError(
            "not_found",
            f"No chat or contact is called {quoted(text)}.",
            fix="Pass a whole name, or a guid from list_chats.",
            **({"candidates": [self._candidate(each) for each in near[:MAX_CANDIDATES]]} if near else {}),
        )

    @cached_property
    def _named(self) -> list[Conversation]:
        titled = [Conversation([chat], name=chat.title) for chat in self.all if chat.title]
        return titled + [Conversation([], keys, name) for name, keys in self.people.contacts if keys]

    def _candidate(self, found: Conversation) -> Row:
        if found.handles:
            return {"name": found.name, "handles": sorted(found.handles)}
        return self.row(found.chats[0])
