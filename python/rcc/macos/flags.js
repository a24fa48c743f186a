// {lists}: for each, the ids of its flagged reminders, or null if scripting cannot find the list.
// {reminders, flagged, patience}: each one's flag, after setting it unless `flagged` is null.
// A reminder that Reminders has not heard of after `patience` seconds gives null.
function run(argv) {
  const { lists, reminders, flagged, patience } = JSON.parse(argv[0]);
  const app = Application("com.apple.reminders");
  const NO_SUCH_OBJECT = -1728;

  function flaggedIn(list) {
    try {
      return app.lists.byId(list).reminders.whose({ flagged: true }).id();
    } catch (error) {
      if (error.errorNumber !== NO_SUCH_OBJECT) throw error;
      return null;
    }
  }

  if (lists) return JSON.stringify(lists.map(flaggedIn));

  const PAUSE = 0.5;
  const until = Date.now() + patience * 1000;
  let pauses = patience / PAUSE;

  // What EventKit saves reaches scripting seconds later. Only this look is ever repeated.
  function awaitFlag(reminder) {
    for (;;) {
      try {
        return reminder.flagged();
      } catch (error) {
        if (error.errorNumber !== NO_SUCH_OBJECT) throw error;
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
