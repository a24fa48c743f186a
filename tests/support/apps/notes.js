// state.accounts: [{id, name}], the first being the default
// state.folders: [{id, name, account, parent, ghost, gathers}]; a smart folder `gathers` note ids
// state.notes: [{id, folder, name, body, plaintext, created, modified, locked, attachments: [{name}]}]
// state.now: seconds, a minute later after each write
// state.meanwhile: [{on, skip, note, fields, first}]: an edit by someone else, made once, when the property
//   `on` has been read `skip` times; with `first`, the note moves to the front as an edited one does
const escape = (text) =>
  text.replace(/&/g, "&amp").replace(/</g, "&lt").replace(/>/g, "&gt").replace(/"/g, "&quot");
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\xa0" };
const heading = (size) => [`<b><span style="font-size: ${size}px">`, "</span></b>"];
const REWRITTEN = {
  h1: heading(24),
  h2: heading(18),
  h3: ["<b>", "</b>"],
  tt: ['<font face="Courier"><tt>', "</tt></font>"],
  a: ["<u>", "</u>"],
  span: ["", ""],
  table: ['<object><table cellspacing="0">\n', "</table></object><br>"],
};
const KEPT = ["div", "br", "b", "i", "strike", "ul", "ol", "li", "tbody", "tr", "td"];

// Notes does not give back the HTML that it was given.
function setBody(note, html) {
  let body = "", text = "", inTable = false, keepsSpace = false;
  for (const [, closing, tag, words] of html.matchAll(/<(\/?)(\w+)[^>]*>|([^<]+)/g)) {
    if (words) {
      const collapsed = keepsSpace ? words : words.replace(/[ \t\n]+/g, " ");
      const plain = collapsed.replace(/&(\w+);/g, (whole, name) => ENTITIES[name] ?? whole);
      body += escape(plain);
      if (!inTable) text += plain;
      continue;
    }
    if (REWRITTEN[tag]) body += REWRITTEN[tag][closing ? 1 : 0];
    else if (KEPT.includes(tag)) body += `<${closing}${tag}>`;
    if (tag === "span") keepsSpace = !closing;
    if (tag === "table" && (inTable = !closing)) text += "\ufffc";
    if (closing && (tag === "div" || tag === "li")) {
      body += "\n";
      if (!inTable) text += "\n";
    }
  }
  state.now += 60;
  Object.assign(note, { body, plaintext: text, name: text.split("\n")[0], modified: state.now, given: html });
}

const newId = (entity) => `x-coredata://${state.store}/${entity}/p${1000 + state.notes.length + state.folders.length}`;
const real = (folder) => (folder.ghost ? fail(-1728) : folder);
// Notes will not name the container of some notes; those are `homeless` here.
const folderOf = (note) => state.folders.find((each) => each.id === note.folder);

function addFolder(account, parent, { name }) {
  const folder = { id: newId("ICFolder"), name, account, parent };
  state.folders.push(folder);
  return folder;
}

function watched(name, get) {
  return {
    get(note) {
      const edit = state.meanwhile.find((each) => each.on === name);
      if (edit && !(edit.skip-- > 0)) {
        state.meanwhile = state.meanwhile.filter((each) => each !== edit);
        const edited = Object.assign(state.notes.find((each) => each.id === edit.note), edit.fields);
        if (edit.first) state.notes = [edited, ...state.notes.filter((each) => each !== edited)];
      }
      return get(note);
    },
  };
}

defineApp({
  name: "Notes",
  id: "com.apple.Notes",
  state: { store: "STORE", now: 1800000000, accounts: [], folders: [], notes: [], meanwhile: [] },
  classes: {
    application: {
      properties: { defaultAccount: { of: "account", get: (app) => app.accounts[0] } },
      elements: { accounts: "account", folders: "folder", notes: "note" },
    },
    account: {
      properties: {
        id: {},
        name: {},
        defaultFolder: {
          of: "folder",
          get: (account) => state.folders.find((each) => each.account === account.id && each.name === "Notes"),
        },
      },
      elements: {
        folders: {
          of: "folder",
          // Releases differ on whether subfolders are among an account's folders.
          get: (account) =>
            state.folders.filter((each) => each.account === account.id && !(state.topFoldersOnly && each.parent)),
          push: (account, properties) => addFolder(account.id, null, properties),
        },
      },
    },
    folder: {
      properties: { id: {}, name: { get: (folder) => real(folder).name } },
      elements: {
        folders: {
          of: "folder",
          get: (folder) => state.folders.filter((each) => each.parent === folder.id),
          push: (folder, properties) => addFolder(folder.account, folder.id, properties),
        },
        notes: {
          of: "note",
          get: (folder) => state.notes.filter((each) => each.folder === folder.id || folder.gathers?.includes(each.id)),
          push(folder, { name, body }) {
            const note = { id: newId(folder.id.includes("IMAP") ? "IMAPNote" : "ICNote"), folder: folder.id, locked: false };
            setBody(note, name ? `<div>${name}</div>${body}` : body);
            note.created = note.modified;
            state.notes.push(note);
            return note;
          },
        },
      },
    },
    note: {
      properties: {
        id: {},
        name: watched("name", (note) => note.name),
        // A locked note gives its text, as it does while the user has it open.
        body: { get: (note) => note.body, set: (note, html) => note.readOnly || setBody(note, html) },
        plaintext: watched("plaintext", (note) => note.plaintext),
        passwordProtected: watched("passwordProtected", (note) => note.locked),
        creationDate: { get: (note) => new Date(note.created * 1000) },
        modificationDate: { get: (note) => new Date(note.modified * 1000) },
        container: { of: "folder", get: (note) => (note.homeless ? fail(-1728) : folderOf(note)) },
      },
      elements: { attachments: "attachment" },
    },
    attachment: { properties: { name: {} } },
  },
});
