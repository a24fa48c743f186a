import EventKit
import Foundation

func reminderExperiments() -> [Experiment] {
  [
    Experiment("reminder_location", assumed: "kept", "dropped") { fixture in
      let id = try fixture.addReminder(dueDay: nil) { $0.location = "Here" }
      return try fixture.store.reminder(id).location == "Here" ? "kept" : "dropped"
    },
    Experiment("undated_in_due_range", assumed: "excluded", "included") { fixture in
      try fixture.addReminder(dueDay: nil)
      return try fixture.hasReminder(dueFrom: fixture.time(), to: fixture.time(day: 1))
        ? "included" : "excluded"
    },
    Experiment("day_only_due", assumed: "start_of_day", "end_of_day") { fixture in
      try fixture.addReminder(dueDay: 0)
      let noon = fixture.localMidnight(day: 0).addingTimeInterval(12 * 3600)
      let isEarly = try fixture.hasReminder(dueFrom: fixture.localMidnight(day: -1), to: noon)
      let isLate = try fixture.hasReminder(dueFrom: noon, to: fixture.localMidnight(day: 2))
      return isEarly ? (isLate ? "whole_day" : "start_of_day") : (isLate ? "end_of_day" : "never")
    },
    Experiment("due_components", assumed: "plain", "stray_weeks") { fixture in
      let due = try fixture.unwrap(fixture.store.reminder(fixture.addReminder(dueDay: 0)).dueDateComponents)
      return due.hour != nil ? "gains_a_time" : due.weekOfYear != nil ? "stray_weeks" : "plain"
    },
    Experiment("repeating_completion", assumed: "advances_and_leaves_copy") { fixture in
      let id = try fixture.addReminder(dueDay: 0) {
        $0.addRecurrenceRule(EKRecurrenceRule(recurrenceWith: .daily, interval: 1, end: nil))
      }
      let reminder = try fixture.store.reminder(id)
      reminder.isCompleted = true
      try fixture.eventKit.save(reminder, commit: true)
      let all = try fixture.reminders()
      guard all.contains(where: { $0.calendarItemIdentifier == id && !$0.isCompleted }) else {
        return "completes_itself"
      }
      return all.contains { $0.isCompleted } ? "advances_and_leaves_copy" : "advances_only"
    },
  ]
}
