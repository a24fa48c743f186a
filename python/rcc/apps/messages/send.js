// Sends one text or one file: {handles, group, service, text, file}. `handles` are those that were allowed.
function run(argv) {
  const { handles, group, service, text, file } = JSON.parse(argv[0]);
  const app = Application("com.apple.MobileSMS");

  let target, actual;
  if (group) {
    target = app.chats.byId(group);
    actual = target.participants.handle();
  } else {
    // RCS goes through the phone's SMS account where it has none of its own.
    const account = accountFor(app, service) || (service === "RCS" && accountFor(app, "SMS"));
    if (!account) return JSON.stringify({ refused: "no_account" });
    target = account.participants.byName(handles[0]);
    actual = [target.handle()];
  }

  // The database may be behind the app, so the app's own idea of the recipients is checked too.
  if (actual.length === 0 || !actual.every((handle) => handles.includes(plain(handle)))) {
    return JSON.stringify({ refused: "other_recipients" });
  }
  app.send(file ? Path(file) : text, { to: target });
  return JSON.stringify({});
}

function accountFor(app, service) {
  return app.accounts().find((account) => {
    try {
      return account.serviceType() === service && account.enabled();
    } catch (error) {
      // Some accounts have a type that the dictionary has no name for.
      if ([-1700, -1728, -10000].includes(error.errorNumber)) return false;
      throw error;
    }
  });
}

function plain(handle) {
  const text = String(handle);
  return text.includes("@") ? text.toLowerCase() : text.replace(/[\s().-]/g, "");
}
