import EventKit

extension ScanReminders {
  func answer(_ store: Store) throws -> Page<Reminder> {
    try scan.validate()
    let lists = try store.calendars(scan.calendarIds, holding: .reminder)
    let only = filter.onlyIds.map { Set($0) }
    let except = Set(filter.exceptIds)
    let words = SearchTerms(scan.words)
    let reader = ExtrasReader(store)

    var page = Page<Reminder>()
    var later: [(key: ScanKey, reminder: EKReminder, details: ItemDetails)] = []
    for reminder in try candidates(in: lists, store) {
      let id = reminder.calendarItemIdentifier
      guard only?.contains(id) ?? true, !except.contains(id), let key = filter.keyIfMatching(reminder)
      else { continue }
      let details = ItemDetails(reminder)
      let notes = { scan.searchNotes ? details.notes : nil }
      guard words.allAppear(in: [reminder.title], or: notes) else { continue }
      let passes = reader.passes(reminder, filter)
      if passes == nil { page.undecided += 1 }
      guard passes == true else { continue }
      page.total += 1
      if scan.after.map({ $0 < key }) ?? true { later.append((key, reminder, details)) }
    }
    for (_, reminder, details) in later.sorted(by: { $0.key < $1.key }) {
      page.appendIfRoom(Reminder(reminder, scan.selection, from: details), limit: scan.limit)
      if page.hasMore { break }
      if scan.parts.contains(.extras) {
        page.items[page.items.count - 1].own.extras = reader.extras(of: reminder)
      }
    }
    return page
  }

  private func candidates(in lists: [EKCalendar], _ store: Store) throws -> [EKReminder] {
    guard let ends = filter.completedIn else {
      return try store.reminders(in: lists, completed: filter.completed)
    }
    try require(ends.count == 2, "completed_in takes a start and an end.")
    if lists.isEmpty || filter.completed == false { return [] }
    // Apple does not say whether the ends are included, so ask for a second more. An end that is outside the
    // supported years stands for none.
    let dates = ends.enumerated().map { index, at in
      supportedInstants.contains(at) ? Date(instant: at + (index == 0 ? -1 : 1)) : nil
    }
    return try store.reminders(
      matching: store.eventKit.predicateForCompletedReminders(
        withCompletionDateStarting: dates[0], ending: dates[1], calendars: lists))
  }
}

extension ReminderFilter {
  /// Returns the reminder's place in the scan's order, or nil if its dates or priority rule it out.
  fileprivate func keyIfMatching(_ reminder: EKReminder) -> ScanKey? {
    let (id, due) = (reminder.calendarItemIdentifier, Due(reminder.dueDateComponents))
    guard matches(due), priorities.isEmpty || priorities.contains(reminder.priority) else { return nil }
    guard let ends = completedIn else { return ScanKey(at: due?.at, id: id) }
    guard let at = reminder.completionDate?.instant, ends[0] <= at, at < ends[1] else { return nil }
    return ScanKey(at: -at, id: id)
  }

  private func matches(_ due: Due?) -> Bool {
    if undated && due != nil { return false }
    if dueStart == nil && dueEnd == nil && overdueAt == nil { return true }
    guard let due else { return false }
    let last = due.lastInstant
    return last >= (dueStart ?? Int.min) && due.at < (dueEnd ?? Int.max)
      && last < (overdueAt ?? Int.max)
  }
}
