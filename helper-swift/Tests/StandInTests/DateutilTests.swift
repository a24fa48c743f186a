import Foundation
import Testing

@testable import EventKit

struct DateutilTests {
  private struct Case: Decodable {
    var rule: StoredRule
    var zone: String
    var start: Int
    var from: Int
    var through: Int
    var slots: [Int]
  }

  @Test(Python.isInstalled) func seededRulesExpandAsDateutilExpandsThem() throws {
    let cases = try JSONDecoder().decode([Case].self, from: Python.run(Self.script))
    #expect(cases.filter { $0.slots.count > 1 }.count > 400)
    for sample in cases {
      let recurrence = RecurrenceSet(
        start: sample.start, frame: TimeFrame(sample.zone), rules: [sample.rule], unfitStart: .counted)
      #expect(recurrence.slots(from: sample.from, through: sample.through) == sample.slots, "\(sample)")
    }
  }

  @Test func everyDayNumberRoundTrips() {
    let calendar = Calendar(identifier: .gregorian)
    for number in stride(from: -60_000, to: 200_000, by: 13) {
      let (day, expected) = (
        CivilDay(number: number),
        calendar.dateComponents(in: .gmt, from: Date(seconds: number * secondsPerDay))
      )
      #expect(
        [day.year, day.month, day.day, CivilDay.weekday(number)] == [
          expected.year, expected.month, expected.day, expected.weekday,
        ])
    }
  }

  // Left out are the rules where dateutil departs from the RFC: plain and numbered weekdays together,
  // week numbers without weekdays, and positions in a first week that the start cuts short.
  private static let script = """
    import json, random
    from datetime import datetime, timedelta
    from zoneinfo import ZoneInfo
    from dateutil import rrule

    rng = random.Random(5545)
    some = lambda values: rng.sample(list(values), rng.randint(1, 3))
    signed = lambda limit: some([*range(-limit, 0), *range(1, limit + 1)])
    sunday_first = lambda day: (day + 1) % 7 + 1
    cases = []
    for _ in range(1000):
        frequency = rng.choice(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"])
        shape = rng.choice({
            "DAILY": ["", "days", "months", "monthDays"],
            "WEEKLY": ["", "days", "days months", "days positions"],
            "MONTHLY": ["", "days", "nth", "monthDays", "days monthDays", "days positions", "months"],
            "YEARLY": ["", "months", "days", "nth", "nth months", "monthDays", "monthDays months",
                       "yearDays", "days weeks", "days months positions"],
        }[frequency]).split()
        week_start = rng.randrange(7)
        rule = {"frequency": frequency, "interval": rng.choice([1, 1, 2, 3, 5]), "weekStart": sunday_first(week_start)}
        options = {"interval": rule["interval"], "wkst": week_start}
        if "days" in shape or "nth" in shape:
            limit = 50 if shape == ["nth"] and frequency == "YEARLY" else 4
            days = [(day, signed(limit)[0] if "nth" in shape else 0) for day in some(range(7))]
            rule["weekdays"] = [{"day": sunday_first(day), "nth": nth} for day, nth in days]
            options["byweekday"] = [rrule.weekday(day, nth or None) for day, nth in days]
        for part, option, values in [
            ("months", "bymonth", some(range(1, 13))), ("monthDays", "bymonthday", signed(31)),
            ("yearDays", "byyearday", signed(366)), ("weeks", "byweekno", [*signed(51), 1, -1]),
            ("positions", "bysetpos", [*signed(4), -1]),
        ]:
            if part in shape:
                rule[part] = options[option] = values
        zone = rng.choice(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Pacific/Auckland", "UTC"])
        seed = datetime(2020, 1, 1, rng.choice([0, 1, 2, 2, 9, 23]), 15, tzinfo=ZoneInfo(zone))
        seed += timedelta(days=rng.randrange(2000))
        seed -= timedelta(days=(seed.weekday() - week_start) % 7 if "positions" in shape else 0)
        moments = rrule.rrule(getattr(rrule, frequency), seed, until=seed + timedelta(days=4000), **options)
        slots = [int(moment.timestamp()) for moment in moments]
        # A start in a skipped hour has no instant to store.
        if not slots or datetime.fromtimestamp(slots[0], seed.tzinfo).time() != seed.time():
            continue
        start, ending = slots[0], rng.choice(["", "", "count", "until"])
        if ending == "count":
            rule["count"] = rng.randint(1, 60)
            slots = slots[:rule["count"]]
        elif ending == "until":
            rule["until"] = rng.choice(slots)
            slots = [slot for slot in slots if slot <= rule["until"]]
        first = rng.choice(slots) + rng.choice([0, 1, -86400 * 30])
        last = min(first + 86400 * 1400, int(seed.timestamp()) + 86400 * 3990)
        cases.append({"rule": rule, "zone": zone, "start": start, "from": first, "through": last,
                      "slots": [slot for slot in slots if first <= slot <= last]})
    print(json.dumps(cases))
    """
}
