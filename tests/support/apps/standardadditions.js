// state.notifications: [{title, body}], as they were posted.
defineApp({
  name: "StandardAdditions",
  state: { notifications: [] },
  commands: {
    displayNotification(body, { withTitle, subtitle, soundName, ...others }) {
      if (typeof body !== "string" || Object.keys(others).length) fail(-1701);
      state.notifications.push({ title: withTitle, body });
    },
  },
});
