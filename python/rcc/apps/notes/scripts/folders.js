// Every folder, with the ids of its notes and subfolders. Each call with () is one Apple Event.
function run() {
  const Notes = Application("Notes");
  const folders = new Map();

  function visit(id, account) {
    if (folders.has(id)) return;
    const folder = Notes.folders.byId(id);
    try {
      folders.set(id, { id, account, name: folder.name(), notes: folder.notes.id(), children: folder.folders.id() });
    } catch (error) {
      if (error.errorNumber === -1728) return; // Notes goes on listing folders that were deleted
      throw error;
    }
    folders.get(id).children.forEach((child) => visit(child, account));
  }

  for (const id of Notes.accounts.id()) {
    const account = Notes.accounts.byId(id);
    const name = account.name();
    account.folders.id().forEach((folder) => visit(folder, name));
  }

  // A smart folder lists notes that live in other folders.
  const listings = new Map();
  for (const { notes } of folders.values()) {
    for (const note of notes) listings.set(note, (listings.get(note) || 0) + 1);
  }
  function holdsItsNotes({ id, notes }) {
    if (!notes.length || notes.some((note) => listings.get(note) === 1)) return true;
    for (const note of notes.slice(0, 5)) {
      try {
        return Notes.notes.byId(note).container().id() === id;
      } catch (error) {
        if (![-1700, -1728, -10000].includes(error.errorNumber)) throw error; // some notes will not say
      }
    }
    return true;
  }
  return JSON.stringify([...folders.values()].filter(holdsItsNotes));
}
