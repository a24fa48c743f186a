import EventKit

extension Reminder {
  init(_ reminder: EKReminder, _ selection: PartSelection, from details: ItemDetails) {
    var own = ReminderProperties(
      due: Due(reminder.dueDateComponents), start: Due(startOf: reminder),
      priority: reminder.priority, completed: reminder.isCompleted,
      completedAt: reminder.completionDate?.instant, repeats: reminder.hasRecurrenceRules)
    var item = Item(
      reminder, id: reminder.calendarItemIdentifier,
      externalId: reminder.calendarItemExternalIdentifier)
    item.add(selection, from: details, form: own.due?.form ?? .zoned)
    if selection.parts.contains(.notes) { item.location = reminder.location?.nonEmpty }
    if selection.parts.contains(.alarms) { own.place = Place.first(in: details.storedAlarms) }
    self.init(base: item, own: own)
  }

  /// Returns the record with its fingerprint, and every part but the extras.
  static func full(_ reminder: EKReminder) throws -> Reminder {
    var row = Reminder(reminder, .all, from: ItemDetails(reminder))
    row.base.fingerprint = try fingerprint(of: row)
    return row
  }
}
