// state.calendars: [{id, title}]. `parse sentence` adds to state.parsed; what comes of it is the test's to say.
defineApp({
  name: "Fantastical",
  id: "com.flexibits.fantastical2.mac",
  state: { calendars: [], parsed: [] },
  classes: {
    application: { elements: { calendars: "calendar" } },
    calendar: { properties: { id: {}, title: {} } },
  },
  commands: {
    parseSentence(sentence, { calendar, notes, calendarName, addImmediately, addAttendees, ...others }) {
      if (Object.keys(others).length) fail(-1701);
      state.parsed.push({ sentence, calendar: calendar?.id, notes, calendarName, addImmediately, addAttendees });
    },
  },
});
