import EventKit

extension Reminder {
  init(_ reminder: EKReminder, _ detail: Detail, from details: ItemDetails) {
    var own = ReminderProperties(
      due: Due(reminder.dueDateComponents), start: Due(reminder.startDateComponents),
      priority: reminder.priority, completed: reminder.isCompleted,
      completedAt: reminder.completionDate?.instant, repeats: reminder.hasRecurrenceRules)
    var item = Item(
      reminder, id: reminder.calendarItemIdentifier,
      externalId: reminder.calendarItemExternalIdentifier)
    item.add(detail, from: details, form: own.due?.form ?? .zoned)
    if detail.parts.contains(.notes) { item.location = reminder.location?.present }
    if detail.parts.contains(.alarms) { own.place = Place.first(in: details.storedAlarms) }
    self.init(base: item, own: own)
  }

  /// With every part and its fingerprint.
  static func whole(_ reminder: EKReminder) throws -> Reminder {
    var row = Reminder(reminder, .whole, from: ItemDetails(reminder))
    row.base.fingerprint = try fingerprint(of: row)
    return row
  }
}
