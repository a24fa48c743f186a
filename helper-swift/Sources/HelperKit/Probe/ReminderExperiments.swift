import EventKit
import Foundation

func reminderExperiments() -> [Experiment] {
  [
    Experiment("reminder_location", assumed: "kept", "dropped") { bench in
      let id = try bench.addReminder(dueDay: nil) { $0.location = "Here" }
      return try bench.store.reminder(id).location == "Here" ? "kept" : "dropped"
    },
    Experiment("undated_in_due_range", assumed: "excluded", "included") { bench in
      try bench.addReminder(dueDay: nil)
      return try bench.hasReminder(dueFrom: bench.time(), to: bench.time(day: 1)) ? "included" : "excluded"
    },
    Experiment("day_only_due", assumed: "start_of_day", "end_of_day") { bench in
      try bench.addReminder(dueDay: 0)
      let noon = bench.localMidnight(day: 0).addingTimeInterval(12 * 3600)
      let isEarly = try bench.hasReminder(dueFrom: bench.localMidnight(day: -1), to: noon)
      let isLate = try bench.hasReminder(dueFrom: noon, to: bench.localMidnight(day: 2))
      return isEarly ? (isLate ? "whole_day" : "start_of_day") : (isLate ? "end_of_day" : "never")
    },
    Experiment("due_components", assumed: "plain", "stray_weeks") { bench in
      let due = try bench.present(bench.store.reminder(bench.addReminder(dueDay: 0)).dueDateComponents)
      return due.hour != nil ? "gains_a_time" : due.weekOfYear != nil ? "stray_weeks" : "plain"
    },
    Experiment("repeating_completion", assumed: "advances_and_leaves_copy") { bench in
      let id = try bench.addReminder(dueDay: 0) {
        $0.addRecurrenceRule(EKRecurrenceRule(recurrenceWith: .daily, interval: 1, end: nil))
      }
      let reminder = try bench.store.reminder(id)
      reminder.isCompleted = true
      try bench.eventKit.save(reminder, commit: true)
      let all = try bench.reminders()
      guard all.contains(where: { $0.calendarItemIdentifier == id && !$0.isCompleted }) else {
        return "completes_itself"
      }
      return all.contains { $0.isCompleted } ? "advances_and_leaves_copy" : "advances_only"
    },
  ]
}
