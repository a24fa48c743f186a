import EventKit
import Foundation

func queryExperiments() -> [Experiment] {
  [
    Experiment("edges", assumed: "touching", "overlapping") { bench in
      try bench.addEvent()
      let after = try bench.events(from: bench.time(hour: 1), to: bench.time(hour: 2))
      let before = try bench.events(from: bench.time(hour: -1), to: bench.time())
      if after.count != before.count { return after.isEmpty ? "touching_the_end" : "touching_the_start" }
      return after.isEmpty ? "overlapping" : "touching"
    },
    Experiment("zero_length", assumed: "both_edges", "start_edge", "neither_edge") { bench in
      try bench.addEvent { $0.endDate = bench.time() }
      let atStart = try !bench.events(from: bench.time(), to: bench.time(hour: 1)).isEmpty
      let atEnd = try !bench.events(from: bench.time(hour: -1), to: bench.time()).isEmpty
      return atStart ? (atEnd ? "both_edges" : "start_edge") : (atEnd ? "end_edge" : "neither_edge")
    },
    Experiment("half_second_margin", assumed: "kept") { bench in
      try bench.addEvent { $0.endDate = bench.time() }
      let found = try bench.events(from: bench.time().addingTimeInterval(-0.5), to: bench.time(hour: 1))
      return found.isEmpty ? "rounded_away" : "kept"
    },
    Experiment("empty_calendars", assumed: "all", "none") { bench in
      try bench.addEvent()
      let eventKit = bench.eventKit
      let predicate = eventKit.predicateForEvents(
        withStart: bench.time(), end: bench.time(hour: 1), calendars: [])
      return eventKit.events(matching: predicate).isEmpty ? "none" : "all"
    },
    Experiment("long_range", assumed: "cut_to_four_years") { bench in
      try bench.addEvent()
      if try bench.events(from: bench.time(day: -1399), to: bench.time(day: 1)).isEmpty {
        return "cut_sooner"
      }
      let found = try bench.events(from: bench.time(day: -1500), to: bench.time(day: 1))
      return found.isEmpty ? "cut_to_four_years" : "whole"
    },
    Experiment("all_day_end", assumed: "last_second", "next_midnight") { bench in
      let end = try allDayEnd(bench, written: bench.localMidnight(day: 1).addingTimeInterval(-1))
      let gap = bench.localMidnight(day: 1).instant - end.instant
      return gap == 1 ? "last_second" : gap == 0 ? "next_midnight" : "\(gap) seconds before midnight"
    },
    Experiment("written_midnight_end", assumed: "adds_day", "exclusive") { bench in
      let midnight = bench.localMidnight(day: 1)
      return try allDayEnd(bench, written: midnight) > midnight ? "adds_day" : "exclusive"
    },
    Experiment("zone_after_all_day", assumed: "timed") { bench in
      let id = try bench.addEvent {
        $0.isAllDay = true
        $0.timeZone = TimeZone(identifier: "Europe/Berlin")
      }
      return try bench.lookUp(id).isAllDay ? "all_day" : "timed"
    },
    Experiment("outside_edits", assumed: "after_reset", "live") { bench in
      let id = try bench.addEvent(through: EKEventStore())
      if bench.eventKit.event(withIdentifier: id) != nil { return "live" }
      _ = try bench.lookUp(id)
      return "after_reset"
    },
    Experiment("own_write_notification", assumed: "posted") { bench in
      let before = bench.store.changes.count
      try bench.addEvent()
      for _ in 0..<200 where bench.store.changes.count == before { Thread.sleep(forTimeInterval: 0.01) }
      return bench.store.changes.count > before ? "posted" : "not_within_two_seconds"
    },
    Experiment("unchanged_save", assumed: "fails", "succeeds") { bench in
      let event = try bench.lookUp(bench.addEvent())
      return (try? bench.edit(event, .thisEvent) { _ in }) == nil ? "fails" : "succeeds"
    },
  ]
}

private func allDayEnd(_ bench: Bench, written end: Date) throws -> Date {
  let id = try bench.addEvent {
    $0.timeZone = nil
    $0.isAllDay = true
    ($0.startDate, $0.endDate) = (bench.localMidnight(day: 0), end)
  }
  return try bench.present(bench.lookUp(id).endDate)
}
