// Draws several days: as grids of a week each where there is room, and otherwise one under another.

const SHORTEST_BOX = 25; // minutes, which is one line of text
const GRID_LANES = 3;
const TOP_ROWS = 4; // all-day events and reminders over a day, until more are asked for

function eventButton(page, classes, event, day, attributes, ...children) {
  const label = [titleOf(event), whenText(event, day), event.conflict && "clash", statusText(event), event.calendar];
  const about = { "aria-label": label.filter(Boolean).join(", "), title: titleOf(event), "aria-haspopup": "dialog" };
  const open = () => page.openDialog(eventDialog(page, event, day));
  const key = `${event.locator ?? event.id} ${day.date}`;
  return button(classes, key, open, { ...eventTraits(event), ...about, ...attributes }, ...children);
}

function eventDialog(page, event, day) {
  const date = !event.end_date && !event.start?.includes("T") && `${day.weekday} ${fullDate(day.date)}`;
  return element(
    ".card",
    tint(event),
    element("h2", { id: "dialog-title" }, isolated(titleOf(event))),
    detailsLine(date, whenText(event, day)),
    eventDetails(event),
    joinLink(page, event),
  );
}

function dayDialog(page, day, reply) {
  return element("", {}, dayHeading("h2", day, reply, { id: "dialog-title" }), dayEvents(page, day, reply, true));
}

/** Draws a group of overlapping events. Where there are too many lanes to read, the last one counts the rest. */
function gridBoxes(page, group, day, hours, openDay) {
  const lanes = Math.min(laneCount(group), GRID_LANES);
  const drawn = laneCount(group) > lanes ? lanes - 1 : lanes;
  const place = (box, lane, width) => ({ ...placed(box, hours), "--lane": lane, "--lanes": lanes, "--width": width });
  const boxes = group.filter((box) => box.lane < drawn).map((box) => {
    const { event, lane } = box;
    const beside = group.filter((other) => other.lane > lane && other.start < box.end && box.start < other.end);
    const width = beside.reduce((least, other) => Math.min(least, other.lane, drawn), lanes) - lane;
    const [start, end] = [event.start, event.end].map(parseTime);
    const time = start.date ? `Until ${timeText(event.end)}` : end.date ? whenText(event, day) : timeText(event.start);
    const text = [element("span.title", {}, event.conflict && element("span.alert", {}, "! "), isolated(titleOf(event))), detailsLine(time, event.location)];
    return eventButton(page, ".box", event, day, place(box, lane, width), element("span.text", {}, text));
  });
  const crowds = [];
  for (const box of group.filter(({ lane }) => lane >= drawn)) {
    const last = crowds.at(-1);
    if (last?.end > box.start) Object.assign(last, { end: Math.max(last.end, box.end), count: last.count + 1 });
    else crowds.push({ start: box.start, end: box.end, count: 1 });
  }
  const crowdButton = (crowd) => {
    const about = { "aria-label": `${counted(crowd.count, "more event")} from ${clockText(crowd.start)}` };
    return button(".box.crowd", `${day.date} ${crowd.start}`, openDay, { ...place(crowd, drawn, 1), ...about }, `+${crowd.count}`);
  };
  return [...boxes, ...crowds.map(crowdButton)];
}

/** Draws what has no place on the clock: all-day events and reminders. */
function topCell(page, day) {
  const rows = [
    ...allDayEvents(day).map((event) => element("li", {}, eventButton(page, ".chip", event, day, {}, isolated(titleOf(event))))),
    ...reminderRows(page, day.reminders, day, true),
  ];
  const key = `top ${day.date}`;
  const [long, open] = [rows.length > TOP_ROWS, page.expanded.has(key)];
  const shown = long && !open ? rows.slice(0, TOP_ROWS - 1) : rows;
  return element(
    ".top",
    {},
    day.clock_change && element("p.more", {}, clockChangeText(day.clock_change)),
    shown.length > 0 && element("ul", {}, shown),
    long && button(".link", key, () => page.expand(key), { "aria-expanded": `${open}` }, open ? "Fewer" : `${rows.length - shown.length} more`),
    leftOutLine(day, "events"),
    leftOutLine(day, "reminders"),
  );
}

function weekGrid(page, days, reply) {
  const hours = hoursToShow(days, reply);
  const column = (day) => {
    const openDay = () => page.openDialog(dayDialog(page, day, reply));
    const about = { "aria-label": dayLabel(day, reply), "aria-haspopup": "dialog" };
    const boxes = inLanes(day, SHORTEST_BOX).flatMap((group) => gridBoxes(page, group, day, hours, openDay));
    return element(
      "section.column",
      { "data-off": day.day_off, "data-date": day.date },
      element("h2", {}, button("", day.date, openDay, about, dayNumber(day, reply))),
      topCell(page, day),
      element(".hours", {}, dayMarks(day, reply, hours), boxes),
    );
  };
  return element(
    ".grid",
    { "--days": days.length, "--hours": hours.last - hours.first },
    element(".column.axis", { "aria-hidden": "true" }, element("h2"), element(".top"), element(".hours", {}, hourLabels(hours, 1))),
    days.map(column),
  );
}

/** Splits more than seven days into weeks that start on Monday. */
function inWeeks(days) {
  const weeks = [];
  for (const day of days) {
    if (!weeks.length || (days.length > 7 && day.weekday === "Monday")) weeks.push([]);
    weeks.at(-1).push(day);
  }
  return weeks;
}

const rangeText = (days) => formats.full.formatRange(asDate(days[0].date), asDate(days.at(-1).date));

function weekSection(page, reply, controls) {
  const { days } = reply.data;
  const weeks = inWeeks(days);
  const grid = (week) =>
    element(".sheet", {}, weeks.length > 1 && element("h2.label", {}, rangeText(week)), weekGrid(page, week, reply));
  const hours = hoursToShow(days, reply);
  const listed = (day) => daySection(page, day, reply, { alone: false, whole: page.saved, hours });
  return element(
    ".week",
    {},
    element(
      "header.toolbar",
      {},
      element(".heading", {}, element("h1", { "aria-live": "polite" }, rangeText(days)), element(".details", {}, summaryText(days, reply))),
      controls,
    ),
    notesList(reply),
    remindersSection(page, "overdue", "h2", "Overdue", overdueRows(page, reply.data.overdue, true), true),
    // The style sheet shows the grids or the days, by the width. Paper gets both, since a grid cuts titles short.
    element(".grids", {}, weeks.map(grid)),
    element("footer", {}, asOfLine(reply), element(".key", { "aria-hidden": "true" }, element("i.gap"), "Free", element("i.alert", {}, "!"), "Clash")),
    element(".days", {}, days.map(listed)),
  );
}
