// state.lists: [{id, name, reminders: [{id, completed, flagged}]}]
defineApp({
  name: "Reminders",
  id: "com.apple.reminders",
  state: { lists: [] },
  classes: {
    application: {
      elements: {
        lists: "list",
        reminders: { of: "reminder", get: (app) => app.lists.flatMap((list) => list.reminders) },
      },
    },
    list: { properties: { id: {}, name: { writable: true } }, elements: { reminders: "reminder" } },
    reminder: { properties: { id: {}, completed: { writable: true }, flagged: { writable: true } } },
  },
});
