// Builds the elements that the day and the week share. `page` is the state and actions in app.js.

const DEEPEST_INDENT = 3;

/**
 * Makes an element from `tag.class.class`. Strings become text nodes, so no title is ever read as markup.
 * Attributes and children that are false, null or undefined are left out.
 */
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  const given = (value) => value !== false && value != null;
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => given(value))) {
    if (name.startsWith("--")) made.style.setProperty(name, value);
    else if (name.startsWith("on")) made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(given));
  return made;
}

/** Makes a button. Its `key` lets it keep the focus when the page is drawn again. */
function button(classes, key, onclick, attributes, ...children) {
  return element(`button${classes}`, { type: "button", "data-key": key, onclick, ...attributes }, ...children);
}

/** Wraps text that someone else wrote, so that its direction cannot reorder what is around it. */
const isolated = (text) => element("bdi", {}, text);
const tint = ({ color }) => ({ "--tint": /^#[0-9a-f]{6}$/i.test(color) && color });
const eventTraits = (event) => ({
  ...tint(event),
  "data-clash": event.conflict,
  "data-unsure": !!event.my_status,
  "data-began-earlier": !event.all_day && !!parseTime(event.start).date,
  "data-ends-later": !event.all_day && !!parseTime(event.end).date,
});

function detailsLine(...details) {
  const shown = details.filter(Boolean).map((each) => (each instanceof Node ? each : isolated(each)));
  return element(".details", {}, shown.flatMap((each, index) => (index ? [" · ", each] : [each])));
}

function eventDetails(event, ...first) {
  const calendars = new Set([event, ...(event.also_in ?? [])].map((copy) => copy.calendar));
  const clash = event.conflict && element("span.alert", {}, "Clash");
  return detailsLine(clash, ...first, statusText(event), event.location, [...calendars].join(" + "));
}

function joinLink(page, event) {
  let url;
  try {
    url = new URL(event.link);
  } catch {
    return null;
  }
  if (url.protocol !== "https:") return null;
  const about = { title: url.host, "aria-label": `Join ${titleOf(event)} at ${url.host}` };
  if (page.saved) {
    return element("a.action.join", { href: url.href, target: "_blank", rel: "noopener noreferrer", ...about }, "Join");
  }
  const key = `join ${event.locator ?? event.id}`;
  return page.canOpenLinks && button(".action.join", key, () => page.openLink(url.href), about, "Join");
}

/** Draws a day's reminders or, with no `day`, overdue ones. `brief` is for the week, where room is short. */
function reminderRows(page, reminders = [], day, brief = false) {
  const depths = new Map(); // the agenda puts a subtask after its parent
  return reminders.map((reminder) => {
    const depth = (depths.get(reminder.parent) ?? -1) + 1;
    depths.set(reminder.id, depth);
    return reminderRow(page, reminder, day, brief, depth);
  });
}

function reminderRow(page, reminder, day, brief, depth) {
  const tick = page.tickOf(reminder, day);
  const late = !tick.done && (!day || reminder.overdue);
  const due = reminder.due && (reminder.due.includes(":") ? timeText(reminder.due) : shortDate(reminder.due));
  const marks = { high: "!!!", medium: "!!", low: "!" }[reminder.priority];
  const about = { role: "checkbox", "aria-checked": `${tick.done}`, "aria-label": titleOf(reminder) };
  const parent = !depth && !brief && reminder.parent_title && element("span", {}, "Subtask of ", isolated(reminder.parent_title));
  return element(
    "li.reminder",
    { ...tint(reminder), "data-done": tick.done, "aria-level": depth + 1, "--depth": Math.min(depth, DEEPEST_INDENT) },
    page.canCall && reminder.version
      ? button(".check", tick.key, () => page.toggle(tick), { ...about, "aria-disabled": tick.busy && "true" })
      : element("span.check"),
    element(
      ".text",
      {},
      element(
        ".title",
        { title: `${titleOf(reminder)} (${reminder.list})` },
        marks && element("span.priority", { role: "img", "aria-label": `${reminder.priority} priority` }, marks),
        isolated(titleOf(reminder)),
      ),
      detailsLine(late && (day || !brief) && element("span.alert", {}, "Overdue"), due, parent, !brief && reminder.list),
    ),
  );
}

function overdueRows(page, overdue, brief) {
  if (!overdue?.count) return [];
  const more = overdue.count - overdue.items.length;
  return [
    ...reminderRows(page, overdue.items, null, brief),
    ...(more ? [element("li.more", {}, `${more} more overdue`)] : []),
  ];
}

function notesList(reply) {
  const notes = noteTexts(reply);
  return notes.length > 0 && element("ul.notes", {}, notes.map((note) => element("li", {}, note)));
}

function asOfLine(reply) {
  const omitted = Object.entries(reply.data.omitted ?? {}).map(([reason, count]) => `${count} ${reason}`);
  return detailsLine(
    `As of ${timeText(reply.as_of.slice(0, 16))}`,
    reply.time_zone.replaceAll("_", " "),
    omitted.length && `Not shown: ${omitted.join(", ")}`,
  );
}

const timedEvents = (day) => (day.events ?? []).filter((event) => !event.all_day);
const allDayEvents = (day) => (day.events ?? []).filter((event) => event.all_day);

/** Returns whole hours that take in the daytime, now, and every time at which something starts or ends. */
function hoursToShow(days, reply) {
  const rows = days.flatMap((day) => [...timedEvents(day), ...(day.free ?? [])]);
  // What carries on from the day before needs only its end in view, and likewise for the day after.
  const times = rows.flatMap(({ start, end }) => [start, end].map(parseTime)).filter(({ date }) => !date);
  const minutes = [...times.map(({ minute }) => minute), ...days.flatMap((day) => nowOn(day, reply) ?? [])];
  const first = minutes.reduce((least, minute) => Math.min(least, Math.floor((minute - 1) / 60)), 8);
  const last = minutes.reduce((most, minute) => Math.max(most, Math.ceil((minute + 30) / 60)), 18);
  return { first: Math.max(first, 0), last: Math.min(last, 24) };
}

/** Returns where a span of minutes lies along the hours shown, as the style properties `--at` and `--size`. */
function placed({ start, end = start }, { first, last }) {
  const share = (minute) => Math.min(Math.max((minute / 60 - first) / (last - first), 0), 1) * 100;
  return { "--at": `${share(start)}%`, "--size": `${share(end) - share(start)}%` };
}

/**
 * Sets a day's overlapping events side by side, and returns them in groups that overlap no other group.
 * Each has its `lane`. An event is drawn at least `shortest` minutes long, and needs that much room.
 */
function inLanes(day, shortest) {
  const boxes = timedEvents(day).map((event) => {
    const { start, end } = spanOf(event);
    return { event, start: Math.min(start, DAY_MINUTES - shortest), end: Math.max(end, start + shortest) };
  });
  const groups = [];
  let laneEnds = [];
  for (const box of boxes.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (laneEnds.every((end) => end <= box.start)) {
      groups.push([]);
      laneEnds = [];
    }
    const lane = [...laneEnds, 0].findIndex((end) => end <= box.start);
    laneEnds[lane] = box.end;
    groups.at(-1).push({ ...box, lane });
  }
  return groups;
}

const laneCount = (boxes) => boxes.reduce((most, box) => Math.max(most, box.lane + 1), 1);

/** Draws what lies behind and over a day's events: the free gaps, an hour that the clocks skip, and now. */
function dayMarks(day, reply, hours) {
  const [now, change] = [nowOn(day, reply), day.clock_change];
  const skipped = change?.minutes > 0 && spanOf({ start: change.from, end: change.to });
  return [
    ...(day.free ?? []).map((gap) => element(".gap", placed(spanOf(gap), hours))),
    skipped && element(".skipped", placed(skipped, hours)),
    now !== null && element(".now", placed({ start: now }, hours)),
  ];
}

/** Labels every `step`th hour, except one too near the end to have room. */
function hourLabels(hours, step) {
  const all = Array.from({ length: hours.last - hours.first }, (_, index) => hours.first + index);
  return all
    .filter((hour) => hour % step === 0 && hours.last - hour >= step * 0.75)
    .map((hour) => element("span.hour", placed({ start: hour * 60 }, hours), hourText(hour)));
}
