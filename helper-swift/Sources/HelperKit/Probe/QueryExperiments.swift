import EventKit
import Foundation

func queryExperiments() -> [Experiment] {
  [
    Experiment("half_second_margin", assumed: "kept") { fixture in
      try fixture.addEvent { $0.endDate = fixture.time() }
      let found = try fixture.events(from: fixture.time().addingTimeInterval(-0.5), to: fixture.time(hour: 1))
      return found.isEmpty ? "rounded_away" : "kept"
    },
    Experiment("long_range", assumed: "cut_to_four_years") { fixture in
      try fixture.addEvent()
      if try fixture.events(from: fixture.time(day: -1399), to: fixture.time(day: 1)).isEmpty {
        return "cut_sooner"
      }
      let found = try fixture.events(from: fixture.time(day: -1500), to: fixture.time(day: 1))
      return found.isEmpty ? "cut_to_four_years" : "whole"
    },
    Experiment("all_day_end", assumed: "last_second") { fixture in
      let id = try fixture.addEvent {
        $0.timeZone = nil
        $0.isAllDay = true
        $0.startDate = fixture.localMidnight(day: 0)
        $0.endDate = fixture.localMidnight(day: 1).addingTimeInterval(-1)
      }
      let end = try fixture.unwrap(fixture.lookUp(id).endDate)
      let gap = fixture.localMidnight(day: 1).instant - end.instant
      return gap == 1 ? "last_second" : gap == 0 ? "next_midnight" : "\(gap) seconds before midnight"
    },
    Experiment("zone_after_all_day", assumed: "timed") { fixture in
      let id = try fixture.addEvent {
        $0.isAllDay = true
        $0.timeZone = TimeZone(identifier: "Europe/Berlin")
      }
      return try fixture.lookUp(id).isAllDay ? "all_day" : "timed"
    },
    Experiment("changes_within_two_seconds", assumed: "announced") { fixture in
      // The first save's notification is waited for, so that it cannot pass for the second's.
      _ = try fixture.isAnnounced { try fixture.addEvent() }
      return try fixture.isAnnounced { try fixture.addEvent(through: EKEventStore()) }
        ? "announced" : "not_announced"
    },
  ]
}
