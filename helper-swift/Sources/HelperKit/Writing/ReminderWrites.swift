import EventKit
import Foundation

extension CreateReminder {
  func answer(_ store: Store) throws -> Reminder {
    try store.requireAccess(to: .reminder)
    try refuseOriginal(original)
    try require(fields.base.calendarId.newValue != nil, "A new reminder needs a list.")
    let reminder = EKReminder(eventStore: store.eventKit)
    try reminder.apply(fields, in: store)
    return try store.saveAndRead(reminder)
  }
}

extension UpdateReminder {
  func answer(_ store: Store) throws -> Reminder {
    try refuseOriginal(original)
    let reminder = try store.reminderToChange(id, expect: expect)
    let listId = reminder.calendar?.calendarIdentifier
    try reminder.apply(fields, in: store)
    guard reminder.hasChanges else {
      store.reset()
      return try Reminder.full(store.reminder(id))
    }
    let isMove = reminder.calendar?.calendarIdentifier != listId
    do {
      return try store.saveAndRead(reminder)
    } catch {
      var failure = Failure(wrapping: error)
      if isMove && failure.isRefusedMove { failure.code = .moveRefused }
      throw failure
    }
  }
}

extension DeleteReminder {
  func answer(_ store: Store) throws -> Done {
    let reminder = try store.reminderToChange(id, expect: expect)
    try store.save { try $0.remove(reminder, commit: true) }
    return Done()
  }
}

extension Store {
  fileprivate func reminderToChange(_ id: String, expect: String?) throws -> EKReminder {
    let reminder = try reminder(id)
    try reminder.owningCalendar().requireWritable()
    try requireUnchanged(Reminder.full(reminder).base, expect: expect)
    return reminder
  }

  fileprivate func saveAndRead(_ reminder: EKReminder) throws -> Reminder {
    let id = try save { eventKit in
      try eventKit.save(reminder, commit: true)
      return reminder.calendarItemIdentifier
    }
    return try readBack { try Reminder.full(self.reminder(id)) }
  }
}

extension EKReminder {
  fileprivate func apply(_ fields: ReminderFields, in store: Store) throws {
    let own = fields.own
    if case .set(let start) = own.start, start != Due(startDateComponents) {
      startDateComponents = try start?.makeComponents()
    }
    if case .set(let due) = own.due, due != Due(dueDateComponents) {
      dueDateComponents = try due?.makeComponents()
    }
    let form = Due(dueDateComponents)?.form ?? .zoned
    try fields.base.apply(to: self, kind: .reminder, form: form, in: store)
    if case .set(let place) = own.place { try setPlaceAlarm(place) }
    if let wanted = own.priority.newValue, wanted != priority {
      try require((0...9).contains(wanted), "A priority is from 0 to 9.")
      priority = wanted
    }
    // `isCompleted` and `completionDate` set each other, and completing again would change the date.
    if let completed = own.completed.newValue, completed != isCompleted { isCompleted = completed }
    if let instant = own.completedAt.newValue, own.completed.newValue != false,
      instant != completionDate?.instant
    {
      completionDate = try Date(checking: instant)
    }
  }
}
