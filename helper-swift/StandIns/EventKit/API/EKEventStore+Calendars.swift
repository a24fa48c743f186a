import Foundation

extension EKEventStore {
  public func saveCalendar(_ calendar: EKCalendar, commit: Bool) throws {
    try calendar.ownership.check(against: self)
    guard let source = calendar.source else { throw EKError(.calendarHasNoSource) }
    try source.ownership.check(against: self)
    let (old, edited) = (calendar.stored, calendar.edited)
    let saved = try write(commit: commit) { transaction in
      let settings = transaction.settings
      for kind in edited.holds { try requireAccess(kind, settings) }
      guard let account = settings.account(edited.account) else { throw EKError(.calendarHasNoSource) }
      guard var saved = settings.calendar(edited.key) else {
        if let kind = edited.holds.first(where: { !account.holds.contains($0) }) {
          throw EKError(kind == .event ? .sourceDoesNotAllowEvents : .sourceDoesNotAllowReminders)
        }
        if account.refusesNewCalendars { throw EKError(.sourceDoesNotAllowCalendarAddDelete) }
        transaction.editSettings { $0.calendars.append(edited) }
        return edited
      }
      guard saved.account == edited.account else { throw EKError(.calendarSourceCannotBeModified) }
      guard !saved.immutable else { throw EKError(.calendarIsImmutable) }
      if edited.title != old.title { saved.title = edited.title }
      if edited.color != old.color { saved.color = edited.color }
      transaction.editSettings { [saved] in
        $0.calendars = $0.calendars.map { $0.key == saved.key ? saved : $0 }
      }
      return saved
    }
    calendar.adopt(saved)
  }

  /// Removes the calendar. Its items disappear too, because an item is visible only through its calendar.
  public func removeCalendar(_ calendar: EKCalendar, commit: Bool) throws {
    try calendar.ownership.check(against: self)
    try write(commit: commit) { transaction in
      let settings = transaction.settings
      guard let stored = settings.calendar(calendar.stored.key) else { return }
      for kind in stored.holds { try requireAccess(kind, settings) }
      guard !stored.immutable else { throw EKError(.calendarIsImmutable) }
      if settings.account(stored.account)?.refusesNewCalendars == true {
        throw EKError(.sourceDoesNotAllowCalendarAddDelete)
      }
      transaction.editSettings { $0.calendars.removeAll { $0.key == stored.key } }
    }
  }
}
