import EventKit
import Foundation

func reminderExperiments() -> [Experiment] {
  [
    Experiment("reminder_location", assumed: "dropped") { fixture in
      let id = try fixture.addReminder(dueDay: nil) { $0.location = "Here" }
      return try fixture.store.reminder(id).location == "Here" ? "kept" : "dropped"
    },
    Experiment("reminder_extras", assumed: "readable", "absent") { fixture in
      let reminder = try fixture.store.reminder(fixture.addReminder(dueDay: nil))
      let extras = ExtrasReader(fixture.store).extras(of: reminder)
      if extras.unknown.count == 4 { return "absent" }
      if let name = extras.unknown.first { return "\(name.rawValue)_unreadable" }
      let isBare = extras.parent == nil && extras.tags.isEmpty && !extras.flagged && extras.links.isEmpty
      guard isBare else { return "misread" }
      // No public call makes a subtask, but this is how one would name the reminder as its parent.
      let uuid = BackingReminder(reminder).uuid?.uuidString
      return uuid == reminder.calendarItemIdentifier.uppercased() ? "readable" : "uuid_is_not_identifier"
    },
    Experiment("due_without_start", assumed: "creates_start") { fixture in
      let reminder = try fixture.store.reminder(fixture.addReminder(dueDay: 0))
      return reminder.startDateComponents == nil ? "leaves_no_start" : "creates_start"
    },
    Experiment("start_and_due", assumed: "as_written") { fixture in
      let timed = Due(at: fixture.time().instant, zone: "Asia/Tokyo")
      let day = Due(at: fixture.localMidnight(day: 0).instant, day: localZone.day(at: timed.at).text)
      let id = try fixture.addReminder(dueDay: 0)
      for (due, start) in [(timed, timed), (day, nil), (timed, nil), (day, day)] as [(Due, Due?)] {
        let reminder = try fixture.store.reminder(id)
        try reminder.setDates(due: due, start: start)
        try fixture.eventKit.save(reminder, commit: true)
        fixture.store.reset()
        let saved = try fixture.store.reminder(id)
        if Due(saved.dueDateComponents) != due { return "due_changed" }
        if Due(startOf: saved) != start { return "start_changed" }
      }
      return "as_written"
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
