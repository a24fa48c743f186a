// The id of the folder that Notes puts a new note in.
function run() {
  return JSON.stringify(Application("Notes").defaultAccount().defaultFolder().id());
}
