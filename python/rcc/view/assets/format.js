// Puts a reply's dates and times into words. They are already in the agenda's zone, so none is converted.

const DAY_MINUTES = 24 * 60;
const formats = {};
let currentYear; // the reply's; a date in any other is written with its year

/** Follows the locale's 12- or 24-hour clock and, if it is English like the page, its order of day and month. */
function useLocale(name) {
  let wanted;
  try {
    wanted = new Intl.DateTimeFormat(name, { hour: "numeric" }).resolvedOptions();
  } catch {
    return useLocale("en-GB");
  }
  const english = wanted.locale.startsWith("en") ? wanted.locale : "en-GB";
  const format = (options) => new Intl.DateTimeFormat(english, { timeZone: "UTC", ...options });
  const clock = wanted.hour12 ? { hour: "numeric", hourCycle: "h12" } : { hour: "2-digit", hourCycle: "h23" };
  formats.time = format({ ...clock, minute: "2-digit" });
  formats.hour = wanted.hour12 ? format(clock) : formats.time;
  formats.short = format({ weekday: "short", day: "numeric", month: "short" });
  formats.dated = format({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
  formats.long = format({ day: "numeric", month: "long" });
  formats.full = format({ day: "numeric", month: "long", year: "numeric" });
}

const asDate = (text) => new Date(`${text.slice(0, 10)}T00:00Z`);
const shortDate = (text) => (text.startsWith(currentYear) ? formats.short : formats.dated).format(asDate(text));
const fullDate = (text) => formats.full.format(asDate(text));
const clockText = (minute) => formats.time.format(minute * 60_000);
const hourText = (hour) => formats.hour.format(hour * 3_600_000);
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const titleOf = (item) => item.title ?? "(no title)";

/** Splits `10:00`, `2027-03-18T10:00` or `02:30+01:00`. A date is there only if it is not the row's own. */
function parseTime(text) {
  const [, date, hour, minute, offset] = text.match(/^(?:(.{10})T)?(\d\d):(\d\d)(.*)/);
  return { date, minute: hour * 60 + Number(minute), offset };
}

function timeText(text) {
  const { date, minute, offset } = parseTime(text);
  return [date && shortDate(date), clockText(minute), offset && `(UTC${offset})`].filter(Boolean).join(" ");
}

/** Returns the minutes on its day's clock at which a row starts and ends, cut at the midnights. */
function spanOf(row) {
  const [start, end] = [parseTime(row.start), parseTime(row.end)];
  const first = start.date ? 0 : start.minute;
  // When the clocks go back, an end can read earlier than its start.
  return { start: first, end: Math.max(first, end.date ? DAY_MINUTES : end.minute) };
}

/** Returns the minute at which the reply was made, or null if that was on another day. */
const nowOn = (day, reply) => (reply.as_of.startsWith(day.date) ? parseTime(reply.as_of).minute : null);

function lengthText(minutes) {
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours && `${hours} h`, rest && `${rest} min`].filter(Boolean).join(" ");
}

/** Returns when an event under `day` is. After a start with a date, an end without one would read as that day's. */
function whenText(event, day) {
  if (event.end_date) return `${shortDate(event.start_date)} – ${shortDate(event.end_date)}`;
  if (event.all_day) return "All day";
  if (event.start === event.end) return timeText(event.start);
  const end = parseTime(event.end);
  const endDay = parseTime(event.start).date && !end.date && new Date(+asDate(day.date) + end.minute * 60_000);
  return `${timeText(event.start)} – ${endDay ? `${shortDate(endDay.toISOString())} ` : ""}${timeText(event.end)}`;
}

function statusText(event) {
  const answer = { pending: "Not answered", tentative: "Maybe" }[event.my_status];
  return answer ?? (event.status === "tentative" ? "Tentative" : event.availability && `Marked ${event.availability}`);
}

function clockChangeText({ from, to, minutes }) {
  return `Clocks go ${minutes > 0 ? "forward" : "back"} from ${timeText(from)} to ${timeText(to)}`;
}

/** Returns the counts under a heading, for one day or several. */
function summaryText(days, reply, overdue = 0) {
  const all = (name) => days.flatMap((day) => day[name] ?? []);
  const leftOut = (name) => days.reduce((sum, day) => sum + (day.left_out?.[name] ?? 0), 0);
  const events = new Set(all("events").map((event) => event.locator ?? event.id)).size + leftOut("events");
  const reminders = all("reminders").length + leftOut("reminders");
  const clashes = (reply.data.conflicts ?? []).filter(({ date }) => days.some((day) => day.date === date)).length;
  const free = all("free").reduce((sum, gap) => sum + gap.minutes, 0);
  const counts = [
    events && counted(events, "event"),
    clashes && counted(clashes, "clash", "clashes"),
    reminders && counted(reminders, "reminder"),
    overdue && `${overdue} overdue`,
    free && `${lengthText(free)} free`,
  ];
  return counts.filter(Boolean).map((count) => count.replaceAll(" ", "\u00a0")).join(" · ");
}

/** Returns what the reader must know of a reply's limits. */
function noteTexts({ data, range, rest, view, warnings }) {
  const notes = [
    ...(data.incomplete ?? []).map((source) => `Not all ${source} could be read, so a day may hold more.`),
    ...warnings.filter(({ code }) => code !== "truncated").map(({ message }) => message),
    view.part_of_a_day && `Only from ${timeText(range.from.slice(0, 16))} to ${timeText(range.to.slice(0, 16))}.`,
    rest && `The days from ${shortDate(rest.from)} did not fit.`,
    data.free_counts_only && `Free time counts only ${data.free_counts_only.join(", ")}.`,
  ];
  return [...new Set(notes.filter(Boolean))];
}
