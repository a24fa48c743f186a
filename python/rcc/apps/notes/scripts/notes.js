// Every note, read a column at a time. Gives null if the notes would not stay still.
function run(argv) {
  const { withText } = JSON.parse(argv[0]);
  const notes = Application("Notes").notes;
  const seconds = (date) => Math.floor(date / 1000);

  for (let attempt = 0; attempt < 3; attempt++) {
    const ids = notes.id();
    const texts = withText ? notes.plaintext() : ids.map(() => "");
    const columns = [notes.name(), notes.creationDate(), notes.modificationDate(), notes.passwordProtected()];
    // Each column is its own snapshot. Out of step, one note would get another's text or lock.
    if ([texts, ...columns].some((column) => column.length !== ids.length)) continue;
    if (notes.id().join() !== ids.join()) continue;
    const [titles, created, modified, locked] = columns;
    return JSON.stringify(
      ids.map((id, at) => ({
        id,
        title: titles[at] || "",
        created: seconds(created[at]),
        modified: seconds(modified[at]),
        locked: locked[at],
        content: locked[at] ? "" : texts[at] || "",
      })),
    );
  }
  return "null";
}
