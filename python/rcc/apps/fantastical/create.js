// Adds one event: {sentence, calendar, notes}.
function run(argv) {
  const { sentence, calendar, notes } = JSON.parse(argv[0]);
  const app = Application("com.flexibits.fantastical2.mac");
  // The calendar itself, as its name would be matched loosely. No attendees, as they would be invited.
  const options = { calendar: app.calendars.byId(calendar), addImmediately: true, addAttendees: false };
  options.calendar.id(); // one that has gone fails here, rather than leaving the choice to Fantastical
  if (notes) options.notes = notes;
  app.parseSentence(sentence, options);
  return JSON.stringify({});
}
