import EventKit
import Foundation

extension CreateReminder {
  func answer(_ store: Store) throws -> Reminder {
    try store.requireAccess(to: .reminder)
    try refuseOriginal(original)
    try require(fields.base.calendarId.newValue != nil, "A new reminder needs a list.")
    let reminder = EKReminder(eventStore: store.eventKit)
    try reminder.apply(fields, in: store)
    return try store.saveAndRead(reminder, replacing: nil)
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
      return try store.reminderRecord(id)
    }
    let isMove = reminder.calendar?.calendarIdentifier != listId
    do {
      return try store.saveAndRead(reminder, replacing: id)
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
    store.jobLists.record(nil, replacing: id)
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

  fileprivate func saveAndRead(_ reminder: EKReminder, replacing oldId: String?) throws -> Reminder {
    let id = try save { eventKit in
      try eventKit.save(reminder, commit: true)
      return reminder.calendarItemIdentifier
    }
    let saved = try readBack { try self.reminderRecord(id) }
    jobLists.record(saved, replacing: oldId)
    return saved
  }
}

extension EKReminder {
  /// Sets both dates, in the one order that keeps EventKit from changing either. A new due would take the
  /// zone of an existing start, or else create a start. A start gives the due its own zone, or lack of a time.
  func setDates(due: Due?, start: Due?) throws {
    startDateComponents = nil
    dueDateComponents = try due?.makeComponents()
    let isTimed = due != nil && due?.day == nil
    startDateComponents = try start.map { isTimed ? Due(at: $0.at, zone: due?.zone) : $0 }?.makeComponents()
  }

  fileprivate func apply(_ fields: ReminderFields, in store: Store) throws {
    let own = fields.own
    var (due, start) = (Due(dueDateComponents), Due(startOf: self))
    let stored = (due, start)
    if case .set(let wanted) = own.due { due = wanted }
    if case .set(let wanted) = own.start { start = wanted }
    if (due, start) != stored { try setDates(due: due, start: start) }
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
