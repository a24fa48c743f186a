// Every calendar's id and title.
function run() {
  const calendars = Application("com.flexibits.fantastical2.mac").calendars;
  // Each read is a snapshot of its own, so the titles count only if the ids stayed the same around them.
  for (let attempt = 0; attempt < 3; attempt++) {
    const ids = calendars.id();
    const titles = calendars.title();
    if (titles.length === ids.length && String(calendars.id()) === String(ids)) {
      return JSON.stringify(ids.map((id, index) => ({ id, title: titles[index] || "" })));
    }
  }
  throw new Error("The calendars kept changing.");
}
