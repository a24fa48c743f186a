import EventKit
import Foundation

func seriesExperiments() -> [Experiment] {
  identifierExperiments() + wholeSeriesExperiments() + splitExperiments() + ruleExperiments()
}

private func identifierExperiments() -> [Experiment] {
  [
    Experiment("detached_identifier", assumed: "series_id_and_slot") { bench in
      let id = try bench.addSeries()
      try bench.detach(day: 2)
      let mark = Occurrence.detachedMark + String(Int(bench.time(day: 2).timeIntervalSinceReferenceDate))
      guard try bench.event(day: 2).eventIdentifier == id + mark else { return "another_shape" }
      return try bench.lookUp(id + mark).isDetached ? "series_id_and_slot" : "gives_the_series"
    },
    Experiment("detached_external_id", assumed: "suffixed", "plain") { bench in
      let externalId = try bench.lookUp(bench.addSeries()).calendarItemExternalIdentifier ?? ""
      try bench.detach(day: 2)
      let own = try bench.event(day: 2).calendarItemExternalIdentifier ?? ""
      return own == externalId ? "plain" : own.hasPrefix(externalId) ? "suffixed" : "unrelated"
    },
    Experiment("occurrence_date", assumed: "current_start", "as_stored", "slot") { bench in
      try bench.addSeries { $0.timeZone = nil }
      try bench.detach(day: 2)
      let moved = try bench.event(day: 2)
      let slot = bench.time(day: 2).instant
      guard Occurrence(moved)?.slot(in: .floating).instant == slot else { return "slot_misread" }
      let reported = try bench.present(moved.occurrenceDate).instant
      if reported == slot { return "slot" }
      return reported == localZone.wallTime(at: slot).seconds ? "as_stored" : "current_start"
    },
    Experiment("detached_first", assumed: "series_itself") { bench in
      let id = try bench.addSeries()
      try bench.detach(day: 0)
      let first = try bench.lookUp(id)
      if first.isDetached { return "detached_occurrence" }
      return first.startDate == bench.time() ? "series_itself" : "later_occurrence"
    },
    Experiment("cancelled_first", assumed: "first_slot", "first_remaining") { bench in
      let id = try bench.addSeries()
      try bench.eventKit.remove(bench.event(day: 0), span: .thisEvent, commit: true)
      return try bench.lookUp(id).startDate == bench.time() ? "first_slot" : "first_remaining"
    },
  ]
}

private func wholeSeriesExperiments() -> [Experiment] {
  [
    Experiment("series_exceptions", assumed: "shifted", "dropped", "dropped_if_retimed", "old_slots") {
      bench in
      let id = try bench.addSeries()
      try bench.detach(day: 2)
      try bench.edit(bench.lookUp(id), .futureEvents) { $0.notes = "changed" }
      guard try bench.events().contains(where: { $0.isDetached }) else { return "dropped" }
      try bench.edit(bench.lookUp(id), .futureEvents) {
        ($0.startDate, $0.endDate) = (bench.time(hour: 1), bench.time(hour: 2))
      }
      guard let moved = try bench.events().first(where: { $0.isDetached }) else {
        return "dropped_if_retimed"
      }
      let slot = try bench.present(Occurrence(moved)).slot(in: .zoned)
      return slot.instant == bench.time(day: 2).instant ? "old_slots" : "shifted"
    },
    Experiment("detached_fields", assumed: "kept", "follow") { bench in
      let id = try bench.addSeries()
      try bench.detach(day: 2)
      try bench.edit(bench.lookUp(id), .futureEvents) { $0.notes = "changed" }
      let event = try bench.event(day: 2)
      return event.isDetached && event.notes == "changed" ? "follow" : "kept"
    },
    Experiment("series_removal", assumed: "takes_detached") { bench in
      let id = try bench.addSeries()
      try bench.detach(day: 0)
      try bench.detach(day: 2)
      try bench.eventKit.remove(bench.lookUp(id), span: .futureEvents, commit: true)
      return try bench.events().isEmpty ? "takes_detached" : "leaves_some"
    },
  ]
}

private func splitExperiments() -> [Experiment] {
  func split(_ bench: Bench) throws -> String {
    try bench.edit(bench.event(day: 2), .futureEvents) { $0.notes = "later" }
  }
  return [
    Experiment("split_identifier", assumed: "later_part_is_new") { bench in
      let id = try bench.addSeries()
      let later = try split(bench)
      guard try bench.event(day: 0).eventIdentifier == id else { return "earlier_part_is_new" }
      return try later != id && bench.event(day: 3).eventIdentifier == later
        ? "later_part_is_new" : "not_told"
    },
    Experiment("split_exceptions", assumed: "carried", "dropped", "left_behind") { bench in
      let id = try bench.addSeries()
      try bench.detach(day: 3)
      _ = try split(bench)
      guard let moved = try bench.events().first(where: { $0.isDetached }) else { return "dropped" }
      return Occurrence(moved)?.id == id ? "left_behind" : "carried"
    },
    Experiment("split_count", assumed: "divided", "restarted", "end_date") { bench in
      try bench.addSeries()
      let end = try bench.present(bench.lookUp(split(bench)).recurrenceRules?.first?.recurrenceEnd)
      if end.endDate != nil { return "end_date" }
      return [3: "divided", 5: "restarted"][end.occurrenceCount] ?? "count of \(end.occurrenceCount)"
    },
    Experiment("split_parts", assumed: "independent", "linked") { bench in
      let id = try bench.addSeries()
      _ = try split(bench)
      bench.store.reset()
      let isForeseen = try bench.store.series(id).laterPartStart != nil
      try bench.eventKit.remove(bench.lookUp(id), span: .futureEvents, commit: true)
      guard try bench.events().isEmpty else { return "independent" }
      return isForeseen ? "linked" : "linked_unseen"
    },
    Experiment("rule_cleared_midway", assumed: "collapses_series") { bench in
      try bench.addSeries()
      try bench.edit(bench.event(day: 2), .futureEvents) { $0.recurrenceRules = nil }
      return try bench.events().count == 1 ? "collapses_series" : "keeps_earlier"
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
    Experiment("unfit_start", assumed: "counted", "extra") { bench in
      try bench.addEvent { $0.addRecurrenceRule(twice(.weekly, weekday: .wednesday)) }
      let events = try bench.events()
      guard events.first?.startDate == bench.time() else { return "skipped" }
      return events.count == 2 ? "counted" : "extra"
    },
    Experiment("yearly_month_days", assumed: "honoured", "ignored") { bench in
      try bench.addEvent { $0.addRecurrenceRule(twice(.yearly, monthDays: [4, 6])) }
      return try bench.events().last?.startDate == bench.time(day: 2) ? "honoured" : "ignored"
    },
    Experiment("all_day_until", assumed: "as_written") { bench in
      let until = Slot(form: .allDay, instant: bench.localMidnight(day: 2).instant).text
      let rule = try Rule(frequency: "DAILY", until: until).makeRule()
      let id = try bench.addEvent {
        $0.timeZone = nil
        $0.isAllDay = true
        $0.startDate = bench.localMidnight(day: 0)
        $0.endDate = bench.localMidnight(day: 1).addingTimeInterval(-1)
        $0.addRecurrenceRule(rule)
      }
      let days = try bench.events().count
      let read = try Rule(bench.present(bench.lookUp(id).recurrenceRules?.first), form: .allDay).until
      return days == 3 && read == until ? "as_written" : "\(days) days, until \(read ?? "never")"
    },
    Experiment("rule_end_changed_in_place", assumed: "saved") { bench in
      try bench.edit(bench.lookUp(bench.addSeries()), .futureEvents) { event in
        let rules = event.recurrenceRules
        rules?.first?.recurrenceEnd = EKRecurrenceEnd(occurrenceCount: 3)
        event.recurrenceRules = rules
      }
      return try bench.events().count == 3 ? "saved" : "lost"
    },
  ]
}
