// Draws one day: a bar of its hours, then its events and gaps in order, then its reminders.

const FIRST_ROWS = 12; // a chat has no room for more until they are asked for
const FIRST_OVERDUE = 5; // as many as the agenda of one day lists
const BAR_LANES = 4;

function dayHeading(tag, day, reply, { id, overdue } = {}) {
  const date = day.date.startsWith(currentYear) ? formats.long.format(asDate(day.date)) : fullDate(day.date);
  return element(
    "header.heading",
    {},
    element(
      tag,
      { id },
      `${day.weekday} `,
      element("span.quiet", {}, `${date} `),
      nowOn(day, reply) !== null && element("span.today", {}, "Today"),
    ),
    element(".details", {}, summaryText([day], reply, overdue)),
  );
}

/** Draws the day to scale. The list below says all that it does, so a screen reader skips it. */
function hoursBar(day, reply, hours) {
  const groups = inLanes(day, 10);
  const boxes = groups.flatMap((group) => {
    const lanes = Math.min(laneCount(group), BAR_LANES);
    return group.map((box) =>
      element(".box", { ...eventTraits(box.event), ...placed(box, hours), "--lane": box.lane % lanes, "--lanes": lanes }),
    );
  });
  const clashes = (reply.data.conflicts ?? []).filter(({ date }) => date === day.date);
  return element(
    ".bar",
    { "aria-hidden": "true" },
    element(".track", {}, dayMarks(day, reply, hours), boxes, clashes.map((clash) => element(".clash", placed(spanOf(clash), hours)))),
    element(".scale", {}, hourLabels(hours, Math.ceil((hours.last - hours.first) / 6))),
  );
}

function eventRow(page, event, day) {
  const [start, end] = event.all_day ? [] : [parseTime(event.start), parseTime(event.end)];
  // The time column has room only for times on the day's own clock.
  const unusual = event.end_date || [start, end].some((time) => time?.date || time?.offset);
  const when = event.all_day || (start.date && end.date)
    ? ["All day"]
    : start.date
      ? ["Until", clockText(end.minute)]
      : [clockText(start.minute), !end.date && event.end !== event.start && clockText(end.minute)];
  return element(
    "li.event",
    eventTraits(event),
    element(".when", {}, when.map((text) => text && element("span", {}, `${text} `))),
    element(
      ".text",
      {},
      element(".title", { title: titleOf(event) }, isolated(titleOf(event))),
      eventDetails(event, unusual && whenText(event, day)),
    ),
    joinLink(page, event),
  );
}

const markerRow = (classes, minute, text) =>
  element(`li.marker${classes}`, {}, element(".when", {}, `${clockText(minute)} `), element(".text", {}, text));

/** Returns the day's rows in order. Of those that start together, now comes first. */
function timelineRows(page, day, reply) {
  const [now, change] = [nowOn(day, reply), day.clock_change];
  const at = (time) => (parseTime(time).date ? -1 : parseTime(time).minute);
  const timed = timedEvents(day).map((event) => [at(event.start), eventRow(page, event, day)]);
  const gaps = (day.free ?? []).map((gap) => [
    at(gap.start),
    markerRow(".free", at(gap.start), `Free for ${lengthText(gap.minutes)}`),
  ]);
  const marks = [
    now !== null && timed.length && [now, markerRow(".present", now, element("span.unseen", {}, "Now"))],
    // Clocks that go back at midnight do so as the day ends.
    change && [at(change.from) || (change.minutes < 0 ? DAY_MINUTES : 0), markerRow("", at(change.from), clockChangeText(change))],
  ].filter(Boolean);
  const rows = [...marks, ...timed, ...gaps].sort(([a], [b]) => a - b).map(([, row]) => row);
  return [...allDayEvents(day).map((event) => eventRow(page, event, day)), ...rows];
}

/** Draws a list. A long one shows only the rows from about now, until its button is pressed. */
function shortList(page, key, label, rows, whole) {
  if (!rows.length) return null;
  const list = (shown) => element("ul.rows", { "aria-label": label }, shown);
  if (whole || rows.length <= FIRST_ROWS + 2) return list(rows);
  const open = page.expanded.has(key);
  const now = rows.findIndex((row) => row.matches(".present"));
  const first = Math.max(0, Math.min(now - 2, rows.length - FIRST_ROWS));
  const shown = open ? rows : rows.slice(first, first + FIRST_ROWS);
  const hidden = rows.filter((row) => !row.matches(".marker") && !shown.includes(row)).length;
  if (!open && !hidden) return list(rows);
  return element(
    "",
    {},
    list(shown),
    button(".link", key, () => page.expand(key), { "aria-expanded": `${open}` }, open ? "Show fewer" : `Show ${hidden} more`),
  );
}

function leftOutLine(day, name) {
  const count = day.left_out?.[name];
  return count ? element("p.more", {}, `${count} more ${name} did not fit`) : null;
}

function dayEvents(page, day, reply, whole) {
  const unsure = reply.data.incomplete?.includes("events");
  return [
    day.events?.length === 0 && element("p.empty", {}, unsure ? "No events could be read" : "No events"),
    shortList(page, `events ${day.date}`, "Events", timelineRows(page, day, reply), whole),
    leftOutLine(day, "events"),
  ];
}

function remindersSection(page, key, tag, label, rows, whole) {
  return rows.length > 0 && element(".reminders", {}, element(`${tag}.label`, {}, label), shortList(page, key, label, rows, whole));
}

/** Returns the overdue reminders that are not under `day`. The reply has some of them under its other days. */
function overdueApartFrom(day, { data: { days, overdue } }) {
  const late = ({ date, reminders = [] }) =>
    reminders.filter((each) => each.overdue).map((each) => ({ ...each, due: each.due ? `${date}T${each.due}` : date }));
  const others = days.filter((each) => each !== day).flatMap(late);
  return overdue && { count: overdue.count + others.length, items: [...overdue.items, ...others].slice(0, FIRST_OVERDUE) };
}

/** Draws a day. `alone` makes it the page's subject, with the overdue reminders. `whole` cuts no list short. */
function daySection(page, day, reply, { alone, whole, hours = hoursToShow([day], reply) }) {
  const overdue = alone ? overdueApartFrom(day, reply) : null;
  const rows = [...overdueRows(page, overdue), ...reminderRows(page, day.reminders, day)];
  return element(
    "section.day",
    {},
    dayHeading(alone ? "h1" : "h2", day, reply, { overdue: overdue?.count }),
    timedEvents(day).length > 0 && hoursBar(day, reply, hours),
    dayEvents(page, day, reply, whole),
    remindersSection(page, `reminders ${day.date}`, alone ? "h2" : "h3", "Reminders", rows, whole),
    leftOutLine(day, "reminders"),
  );
}

function dayLabel(day, reply) {
  return [`${day.weekday} ${fullDate(day.date)}`, summaryText([day], reply)].filter(Boolean).join(", ");
}

function dayNumber(day, reply) {
  const today = nowOn(day, reply) !== null;
  return [
    element("span.weekday", {}, day.weekday.slice(0, 3)),
    element("span.number", { "data-today": today }, `${Number(day.date.slice(8))}`),
  ];
}

/** Draws a button for each of the seven days around the chosen one, with a dot for each of its calendars. */
function dayPicker(page, reply, chosen) {
  const { days } = reply.data;
  const first = Math.floor(days.indexOf(chosen) / 7) * 7;
  const step = (classes, label, day) =>
    days.length > 7 &&
    button(`.arrow${classes}`, label, () => day && page.choose(day), { "aria-label": label, "aria-disabled": !day && "true" });
  const choice = (day) => {
    const colors = [...new Set((day.events ?? []).map((event) => event.color))].slice(0, 3);
    const about = { "aria-label": dayLabel(day, reply), "aria-pressed": `${day === chosen}` };
    const dots = element("span.dots", {}, colors.map((color) => element("i", tint({ color }))));
    return button(".choice", day.date, () => page.choose(day), about, dayNumber(day, reply), dots);
  };
  return element(
    "nav.picker",
    { "aria-label": "Days" },
    step(".back", "Earlier days", days[first - 7]),
    days.slice(first, first + 7).map(choice),
    step("", "Later days", days[first + 7]),
  );
}
