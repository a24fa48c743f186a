import EventKit

extension CreateCalendar {
  func answer(_ store: Store) throws -> CalendarRecord {
    try store.requireAccess(to: kind)
    try require(!title.isEmpty, "A calendar or list needs a title.")
    guard let source = store.eventKit.source(withIdentifier: sourceId) else {
      throw Failure(.notFound, "No account has the id \(quoted(sourceId)).")
    }
    let calendar = EKCalendar(for: kind.entityType, eventStore: store.eventKit)
    calendar.source = source
    calendar.title = title
    if let color { calendar.cgColor = try makeColor(hex: color) }
    return try store.saveAndRead(calendar)
  }
}

extension UpdateCalendar {
  func answer(_ store: Store) throws -> CalendarRecord {
    let calendar = try store.calendarToChange(id)
    let current = CalendarRecord(calendar, defaults: store.defaultCalendarIds)
    if let title = title.newValue, title != current.title {
      try require(!title.isEmpty, "A calendar or list needs a title.")
      calendar.title = title
    }
    if case .set(let color) = color, color?.uppercased() != current.color {
      calendar.cgColor = try color.map(makeColor(hex:))
    }
    return calendar.hasChanges ? try store.saveAndRead(calendar) : current
  }
}

extension DeleteCalendar {
  /// The years 1601 to 2400. EventKit cannot count a calendar's events, so this range is scanned.
  private static let searched = -11_644_473_600..<13_601_088_000

  func answer(_ store: Store) throws -> Done {
    let calendar = try store.calendarToChange(id)
    for kind in calendar.kinds { try store.requireAccess(to: kind) }

    var ids = Set<String>()
    if calendar.kinds.contains(.reminder) {
      ids.formUnion(try store.reminders(in: [calendar]).map { $0.calendarItemIdentifier })
    }
    if calendar.kinds.contains(.event) {
      countEvents(of: calendar, in: store, adding: &ids)
    }
    guard store.warnings.isEmpty else {
      throw Failure(.unsupported, "\(quoted(calendar.title)) holds an item that cannot be read.")
    }
    guard ids.count == expectItems else {
      throw Failure(.conflict, "\(quoted(calendar.title)) has gained or lost items.")
    }
    try store.save { try $0.removeCalendar(calendar, commit: true) }
    return Done()
  }

  /// Adds the ids of the calendar's events, and stops once there are too many.
  ///
  /// The caller has just searched the whole range, so this only guards against an event added since. With
  /// all that it expects, it stops some years ahead rather than follow an endless series for centuries.
  private func countEvents(of calendar: EKCalendar, in store: Store, adding ids: inout Set<String>) {
    let farAhead = Date().instant + 2 * longestWindow
    for start in stride(from: Self.searched.lowerBound, to: Self.searched.upperBound, by: longestWindow) {
      let window = start..<min(start + longestWindow, Self.searched.upperBound)
      var isEmpty = true
      store.forEachOccurrence(overlapping: window, in: calendar) { occurrence in
        ids.insert(occurrence.id)
        isEmpty = false
      }
      if ids.count > expectItems || (ids.count == expectItems && start > farAhead && !isEmpty) { return }
    }
  }
}

extension Store {
  fileprivate func calendarToChange(_ id: String) throws -> EKCalendar {
    let calendar = try calendarOfEitherKind(id)
    try calendar.requireWritable()
    if calendar.isImmutable {
      throw Failure(.readOnly, "\(quoted(calendar.title)) cannot be renamed or deleted.")
    }
    return calendar
  }

  fileprivate func saveAndRead(_ calendar: EKCalendar) throws -> CalendarRecord {
    let id = try save { eventKit in
      try eventKit.saveCalendar(calendar, commit: true)
      return calendar.calendarIdentifier
    }
    return try readBack { CalendarRecord(try calendarOfEitherKind(id), defaults: defaultCalendarIds) }
  }
}
