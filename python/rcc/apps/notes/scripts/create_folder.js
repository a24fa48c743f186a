// A new folder, in the folder `parent` or else at the top of `account`. Gives its id.
function run(argv) {
  const { title, parent, account } = JSON.parse(argv[0]);
  const Notes = Application("Notes");
  const folder = Notes.Folder({ name: title });
  (parent ? Notes.folders.byId(parent) : Notes.accounts.byName(account)).folders.push(folder);
  try {
    return JSON.stringify(folder.id());
  } catch (error) {
    throw new Error("Made, but not read back."); // its own number would say that nothing was done
  }
}
