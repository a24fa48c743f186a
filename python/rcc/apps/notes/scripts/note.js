// One note: read, made in `folder`, or given new `html` if it still has the stamp `modified`.
function run(argv) {
  const { id, folder, html, modified } = JSON.parse(argv[0]);
  const Notes = Application("Notes");
  const seconds = (date) => Math.floor(date / 1000);

  function read(note) {
    // While the user has locked notes open, Notes hands out their text.
    const locked = note.passwordProtected();
    return JSON.stringify({
      id: note.id(),
      title: note.name() || "",
      created: seconds(note.creationDate()),
      locked,
      // Pictures come inline, and can be many megabytes.
      content: locked ? "" : (note.body() || "").replace(/(<img[^>]*? src=")data:[^"]*/g, "$1"),
      attachments: locked ? [] : note.attachments.name().filter(Boolean),
      modified: seconds(note.modificationDate()),
    });
  }

  let note;
  if (folder) {
    note = Notes.Note({ body: html }); // a name as well would double the title
    Notes.folders.byId(folder).notes.push(note);
  } else {
    note = Notes.notes.byId(id);
    if (html === undefined) return read(note);
    if (note.passwordProtected() || seconds(note.modificationDate()) !== modified) return "null";
    note.body = html;
  }
  try {
    return read(note);
  } catch (error) {
    throw new Error("Written, but not read back."); // its own number would say that nothing was done
  }
}
