import EventKit

extension ScanReminders {
  func answer(_ store: Store) throws -> Page<Reminder> {
    try scan.validate()
    let lists = try store.calendars(scan.calendarIds, holding: .reminder)
    let only = filter.onlyIds.map { Set($0) }
    let except = Set(filter.exceptIds)

    var candidates: [(key: ScanKey, reminder: EKReminder)] = []
    for reminder in try store.reminders(in: lists, completed: filter.completed) {
      let id = reminder.calendarItemIdentifier
      guard only?.contains(id) ?? true, !except.contains(id) else { continue }
      let due = Due(reminder.dueDateComponents)
      let key = ScanKey(at: due?.at, id: id)
      guard filter.matches(due), scan.after.map({ $0 < key }) ?? true else { continue }
      candidates.append((key, reminder))
    }
    candidates.sort { $0.key < $1.key }

    let words = SearchTerms(scan.words)
    var page = Page<Reminder>()
    for (_, reminder) in candidates {
      let details = ItemDetails(reminder)
      let notes = { scan.searchNotes ? details.notes : nil }
      guard words.allAppear(in: [reminder.title], or: notes) else { continue }
      page.appendIfRoom(Reminder(reminder, scan.selection, from: details), limit: scan.limit)
      if page.hasMore { break }
    }
    return page
  }
}

extension ReminderFilter {
  fileprivate func matches(_ due: Due?) -> Bool {
    if dueStart == nil && dueEnd == nil && overdueAt == nil { return true }
    guard let due else { return false }
    let last = due.lastInstant
    return last >= (dueStart ?? Int.min) && due.at < (dueEnd ?? Int.max)
      && last < (overdueAt ?? Int.max)
  }
}
