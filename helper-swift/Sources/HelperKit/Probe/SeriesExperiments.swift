import EventKit
import Foundation

func seriesExperiments() -> [Experiment] {
  identifierExperiments() + wholeSeriesExperiments() + splitExperiments() + ruleExperiments()
}

private func identifierExperiments() -> [Experiment] {
  [
    Experiment("event_identifier", assumed: "account_and_uid") { fixture in
      let event = try fixture.lookUp(fixture.addEvent())
      let parts = [event.calendar?.source?.sourceIdentifier, event.calendarItemExternalIdentifier]
      return event.eventIdentifier == parts.map { $0 ?? "" }.joined(separator: ":")
        ? "account_and_uid" : "another_shape"
    },
    Experiment("detached_identifier", assumed: "series_id_and_slot") { fixture in
      let id = try fixture.addSeries()
      try fixture.detach(day: 2)
      let suffix = Occurrence.ridMarker + String(Int(fixture.time(day: 2).timeIntervalSinceReferenceDate))
      guard try fixture.event(day: 2).eventIdentifier == id + suffix else { return "another_shape" }
      return try fixture.lookUp(id + suffix).isDetached ? "series_id_and_slot" : "gives_the_series"
    },
    Experiment("detached_external_id", assumed: "suffixed") { fixture in
      let externalId = try fixture.lookUp(fixture.addSeries()).calendarItemExternalIdentifier ?? ""
      try fixture.detach(day: 2)
      let own = try fixture.event(day: 2).calendarItemExternalIdentifier ?? ""
      return own == externalId ? "plain" : own.hasPrefix(externalId) ? "suffixed" : "unrelated"
    },
    Experiment("undocumented_members", assumed: "present", "absent", "empty") { fixture in
      // A floating series is the hard case, as its slots are stored as wall times.
      let id = try fixture.addSeries {
        $0.timeZone = nil
        // Clearing the zone may shift the dates.
        ($0.startDate, $0.endDate) = (fixture.time(), fixture.time(hour: 1))
      }
      try fixture.cancel(day: 1)
      try fixture.detach(day: 2)
      let slots = [1, 2].map { fixture.time(day: $0).instant }
      guard try Occurrence(fixture.event(day: 2))?.slot(in: .floating).instant == slots[1] else {
        return "slot_misread"
      }
      guard let listed = try fixture.series(id).listedExceptions else { return "absent" }
      let found = (Array(listed.cancelled) + listed.detached.map { $0.slot(in: .floating) }).map {
        $0.instant
      }
      return found == slots ? "present" : found.isEmpty ? "empty" : "wrong"
    },
    Experiment("detached_first", assumed: "series_itself") { fixture in
      let id = try fixture.addSeries()
      try fixture.detach(day: 0)
      let first = try fixture.lookUp(id)
      if first.isDetached { return "detached_occurrence" }
      return first.startDate == fixture.time() ? "series_itself" : "later_occurrence"
    },
    Experiment("cancelled_first", assumed: "first_slot", "first_remaining") { fixture in
      let id = try fixture.addSeries()
      try fixture.cancel(day: 0)
      return try fixture.lookUp(id).startDate == fixture.time() ? "first_slot" : "first_remaining"
    },
  ]
}

private func wholeSeriesExperiments() -> [Experiment] {
  [
    Experiment("cancellations", assumed: "cleared_by_new_start") { fixture in
      let id = try fixture.addSeries()
      try fixture.cancel(day: 2)
      try fixture.edit(fixture.lookUp(id), .futureEvents) { $0.notes = "changed" }
      guard try fixture.events().count == 4 else { return "cleared_by_any_save" }
      try fixture.retime(id)
      return try fixture.events().count == 5 ? "cleared_by_new_start" : "kept"
    },
    Experiment("detached_slots", assumed: "shifted") { fixture in
      let id = try fixture.addSeries()
      try fixture.edit(fixture.event(day: 1), .thisEvent) { $0.notes = "own" }
      try fixture.detach(day: 2)
      try fixture.retime(id)
      let events = try fixture.events()
      let starts = events.filter { $0.isDetached }.map { $0.startDate }
      guard events.count == 5 else { return "left_behind" }
      return starts == [fixture.time(day: 1, hour: 1), fixture.time(day: 2, hour: 3)]
        ? "shifted" : "other_times"
    },
    Experiment("detached_fields", assumed: "follow") { fixture in
      let id = try fixture.addSeries()
      try fixture.edit(fixture.event(day: 2), .thisEvent) { $0.notes = "own" }
      try fixture.edit(fixture.lookUp(id), .futureEvents) { ($0.notes, $0.location) = ("changed", "Here") }
      let event = try fixture.event(day: 2)
      return event.notes != "own" ? "overwritten" : event.location == "Here" ? "follow" : "kept"
    },
    Experiment("future_from_detached", assumed: "this_event") { fixture in
      try fixture.addSeries()
      try fixture.detach(day: 2)
      try fixture.edit(fixture.event(day: 2), .futureEvents) { $0.notes = "later" }
      return try fixture.event(day: 3).notes == "later" ? "future_events" : "this_event"
    },
    Experiment("series_removal", assumed: "takes_detached") { fixture in
      let id = try fixture.addSeries()
      try fixture.detach(day: 0)
      try fixture.detach(day: 2)
      try fixture.eventKit.remove(fixture.lookUp(id), span: .futureEvents, commit: true)
      return try fixture.events().isEmpty ? "takes_detached" : "leaves_some"
    },
  ]
}

private func splitExperiments() -> [Experiment] {
  func split(_ fixture: ProbeFixture) throws -> String {
    try fixture.edit(fixture.event(day: 2), .futureEvents) { $0.notes = "later" }
  }
  return [
    Experiment("split_identifier", assumed: "later_part_is_new") { fixture in
      let id = try fixture.addSeries()
      let later = try split(fixture)
      guard try fixture.event(day: 0).eventIdentifier == id else { return "earlier_part_is_new" }
      return try later != id && fixture.event(day: 3).eventIdentifier == later
        ? "later_part_is_new" : "not_told"
    },
    Experiment("split_exceptions", assumed: "carried", "dropped", "left_behind") { fixture in
      let id = try fixture.series(fixture.addSeries()).first.id
      try fixture.detach(day: 3)
      _ = try split(fixture)
      guard let moved = try fixture.events().first(where: { $0.isDetached }) else { return "dropped" }
      return Occurrence(moved)?.id == id ? "left_behind" : "carried"
    },
    Experiment("split_count", assumed: "divided", "restarted", "end_date") { fixture in
      try fixture.addSeries()
      let end = try fixture.unwrap(fixture.lookUp(split(fixture)).recurrenceRules?.first?.recurrenceEnd)
      if end.endDate != nil { return "end_date" }
      return [3: "divided", 5: "restarted"][end.occurrenceCount] ?? "count of \(end.occurrenceCount)"
    },
    Experiment("split_parts", assumed: "linked") { fixture in
      let id = try fixture.addSeries()
      _ = try split(fixture)
      try fixture.edit(fixture.lookUp(id), .futureEvents) { $0.location = "Here" }
      let isSaved = try fixture.event(day: 3).location == "Here"
      try fixture.eventKit.remove(fixture.lookUp(id), span: .futureEvents, commit: true)
      let isRemoved = try fixture.events().isEmpty
      return isSaved
        ? (isRemoved ? "linked" : "linked_for_saves") : (isRemoved ? "linked_for_removal" : "independent")
    },
    Experiment("later_parts", assumed: "listed", "not_listed") { fixture in
      let id = try fixture.addSeries()
      _ = try split(fixture)
      return try fixture.series(id).laterParts.isEmpty ? "not_listed" : "listed"
    },
    Experiment("earlier_part_as_single_event", assumed: "removed_alone") { fixture in
      let id = try fixture.addSeries()
      _ = try split(fixture)
      let later = try fixture.events().count - 2
      try fixture.edit(fixture.lookUp(id), .futureEvents) { $0.recurrenceRules = nil }
      try fixture.eventKit.remove(fixture.lookUp(id), span: .thisEvent, commit: true)
      let left = try fixture.events().count
      return left == later ? "removed_alone" : "\(left) occurrences left"
    },
    Experiment("rule_cleared_midway", assumed: "collapses_series") { fixture in
      try fixture.addSeries()
      try fixture.edit(fixture.event(day: 2), .futureEvents) { $0.recurrenceRules = nil }
      return try fixture.events().count == 1 ? "collapses_series" : "keeps_earlier"
    },
  ]
}

private func ruleExperiments() -> [Experiment] {
  func twice(_ frequency: EKRecurrenceFrequency, weekday: EKWeekday? = nil, monthDays: [Int]? = nil)
    -> EKRecurrenceRule
  {
    EKRecurrenceRule(
      recurrenceWith: frequency, interval: 1, daysOfTheWeek: weekday.map { [EKRecurrenceDayOfWeek($0)] },
      daysOfTheMonth: monthDays?.map { NSNumber(value: $0) },
      monthsOfTheYear: frequency == .yearly ? [NSNumber(value: 3)] : nil, weeksOfTheYear: nil,
      daysOfTheYear: nil, setPositions: nil, end: EKRecurrenceEnd(occurrenceCount: 2))
  }
  return [
    Experiment("unfit_start", assumed: "counted", "extra") { fixture in
      try fixture.addEvent { $0.addRecurrenceRule(twice(.weekly, weekday: .wednesday)) }
      let events = try fixture.events()
      guard events.first?.startDate == fixture.time() else { return "skipped" }
      return events.count == 2 ? "counted" : "extra"
    },
    Experiment("yearly_month_days", assumed: "honoured", "ignored") { fixture in
      try fixture.addEvent { $0.addRecurrenceRule(twice(.yearly, monthDays: [4, 6])) }
      return try fixture.events().last?.startDate == fixture.time(day: 2) ? "honoured" : "ignored"
    },
    Experiment("all_day_until", assumed: "as_written") { fixture in
      let until = Slot(form: .allDay, instant: fixture.localMidnight(day: 2).instant).text
      let rule = try Recurrence(frequency: "DAILY", until: until).makeRule()
      let id = try fixture.addEvent {
        $0.timeZone = nil
        $0.isAllDay = true
        $0.startDate = fixture.localMidnight(day: 0)
        $0.endDate = fixture.localMidnight(day: 1).addingTimeInterval(-1)
        $0.addRecurrenceRule(rule)
      }
      let days = try fixture.events().count
      let read = try Recurrence(fixture.unwrap(fixture.lookUp(id).recurrenceRules?.first), form: .allDay)
        .until
      return days == 3 && read == until ? "as_written" : "\(days) days, until \(read ?? "never")"
    },
    Experiment("rule_end_changed_in_place", assumed: "saved") { fixture in
      try fixture.edit(fixture.lookUp(fixture.addSeries()), .futureEvents) { event in
        let rules = event.recurrenceRules
        rules?.first?.recurrenceEnd = EKRecurrenceEnd(occurrenceCount: 3)
        event.recurrenceRules = rules
      }
      return try fixture.events().count == 3 ? "saved" : "lost"
    },
  ]
}
