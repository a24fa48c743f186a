import EventKit
import Foundation

func queryExperiments() -> [Experiment] {
  [
    Experiment("edges", assumed: "touching", "overlapping") { fixture in
      try fixture.addEvent()
      let after = try fixture.events(from: fixture.time(hour: 1), to: fixture.time(hour: 2))
      let before = try fixture.events(from: fixture.time(hour: -1), to: fixture.time())
      if after.count != before.count { return after.isEmpty ? "touching_the_end" : "touching_the_start" }
      return after.isEmpty ? "overlapping" : "touching"
    },
    Experiment("zero_length", assumed: "both_edges", "start_edge", "neither_edge") { fixture in
      try fixture.addEvent { $0.endDate = fixture.time() }
      let atStart = try !fixture.events(from: fixture.time(), to: fixture.time(hour: 1)).isEmpty
      let atEnd = try !fixture.events(from: fixture.time(hour: -1), to: fixture.time()).isEmpty
      return atStart ? (atEnd ? "both_edges" : "start_edge") : (atEnd ? "end_edge" : "neither_edge")
    },
    Experiment("half_second_margin", assumed: "kept") { fixture in
      try fixture.addEvent { $0.endDate = fixture.time() }
      let found = try fixture.events(from: fixture.time().addingTimeInterval(-0.5), to: fixture.time(hour: 1))
      return found.isEmpty ? "rounded_away" : "kept"
    },
    Experiment("empty_calendars", assumed: "all", "none") { fixture in
      try fixture.addEvent()
      let eventKit = fixture.eventKit
      let predicate = eventKit.predicateForEvents(
        withStart: fixture.time(), end: fixture.time(hour: 1), calendars: [])
      return eventKit.events(matching: predicate).isEmpty ? "none" : "all"
    },
    Experiment("long_range", assumed: "cut_to_four_years") { fixture in
      try fixture.addEvent()
      if try fixture.events(from: fixture.time(day: -1399), to: fixture.time(day: 1)).isEmpty {
        return "cut_sooner"
      }
      let found = try fixture.events(from: fixture.time(day: -1500), to: fixture.time(day: 1))
      return found.isEmpty ? "cut_to_four_years" : "whole"
    },
    Experiment("all_day_end", assumed: "last_second", "next_midnight") { fixture in
      let end = try allDayEnd(fixture, written: fixture.localMidnight(day: 1).addingTimeInterval(-1))
      let gap = fixture.localMidnight(day: 1).instant - end.instant
      return gap == 1 ? "last_second" : gap == 0 ? "next_midnight" : "\(gap) seconds before midnight"
    },
    Experiment("written_midnight_end", assumed: "adds_day", "exclusive") { fixture in
      let midnight = fixture.localMidnight(day: 1)
      return try allDayEnd(fixture, written: midnight) > midnight ? "adds_day" : "exclusive"
    },
    Experiment("zone_after_all_day", assumed: "timed") { fixture in
      let id = try fixture.addEvent {
        $0.isAllDay = true
        $0.timeZone = TimeZone(identifier: "Europe/Berlin")
      }
      return try fixture.lookUp(id).isAllDay ? "all_day" : "timed"
    },
    Experiment("outside_edits", assumed: "after_reset", "live") { fixture in
      let id = try fixture.addEvent(through: EKEventStore())
      if fixture.eventKit.event(withIdentifier: id) != nil { return "live" }
      _ = try fixture.lookUp(id)
      return "after_reset"
    },
    Experiment("own_write_notification", assumed: "posted") { fixture in
      let before = fixture.store.changes.count
      try fixture.addEvent()
      for _ in 0..<200 where fixture.store.changes.count == before { Thread.sleep(forTimeInterval: 0.01) }
      return fixture.store.changes.count > before ? "posted" : "not_within_two_seconds"
    },
    Experiment("unchanged_save", assumed: "fails", "succeeds") { fixture in
      let event = try fixture.lookUp(fixture.addEvent())
      return (try? fixture.edit(event, .thisEvent) { _ in }) == nil ? "fails" : "succeeds"
    },
  ]
}

private func allDayEnd(_ fixture: ProbeFixture, written end: Date) throws -> Date {
  let id = try fixture.addEvent {
    $0.timeZone = nil
    $0.isAllDay = true
    ($0.startDate, $0.endDate) = (fixture.localMidnight(day: 0), end)
  }
  return try fixture.unwrap(fixture.lookUp(id).endDate)
}
