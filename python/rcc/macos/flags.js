// {lists}: the ids of their flagged reminders.
// {reminders, flagged, patience}: each one's flag, after setting it unless `flagged` is null.
// A reminder that Reminders has not heard of after `patience` seconds gives null.
function run(argv) {
  const { lists, reminders, flagged, patience } = JSON.parse(argv[0]);
  const app = Application("com.apple.reminders");
  if (lists) {
    return JSON.stringify(lists.flatMap((id) => app.lists.byId(id).reminders.whose({ flagged: true }).id()));
  }

  const PAUSE = 0.5;
  const until = Date.now() + patience * 1000;
  let pauses = patience / PAUSE;

  // What EventKit saves reaches scripting seconds later. Only this look is ever repeated.
  function awaitFlag(reminder) {
    for (;;) {
      try {
        return reminder.flagged();
      } catch (error) {
        if (error.errorNumber !== -1728) throw error;
      }
      if (pauses-- <= 0 || Date.now() >= until) return undefined;
      delay(PAUSE);
    }
  }

  return JSON.stringify(
    reminders.map((id) => {
      const reminder = app.reminders.byId(id);
      const current = awaitFlag(reminder);
      if (current === undefined) return null;
      if (flagged === null || Boolean(current) === flagged) return Boolean(current);
      reminder.flagged = flagged;
      return Boolean(reminder.flagged());
    }),
  );
}
