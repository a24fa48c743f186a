"""These tests reach `rcc.ics` as a client does, through a folder helper."""

from tests.folder.conftest import helper, new_collection, shared_folder, work

__all__ = ["helper", "new_collection", "shared_folder", "work"]
