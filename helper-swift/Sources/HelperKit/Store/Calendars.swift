import EventKit

extension Store {
  var grantedKinds: [Kind] { Kind.allCases.filter { access(to: $0) == .full } }

  /// Returns the calendars with these ids, or throws `not_found`. It avoids `calendar(withIdentifier:)`,
  /// which logs an error on a miss and does not check the kind.
  func calendars(_ ids: [String], holding kind: Kind) throws -> [EKCalendar] {
    try requireAccess(to: kind)
    var byId: [String: EKCalendar] = [:]
    for calendar in eventKit.calendars(for: kind.entityType) {
      byId[calendar.calendarIdentifier] = calendar
    }
    return try Set(ids).sorted().map { id in
      guard let calendar = byId[id] else { throw Failure.noCalendar(id) }
      return calendar
    }
  }

  func writableCalendar(_ id: String, holding kind: Kind) throws -> EKCalendar {
    let calendar = try calendars([id], holding: kind)[0]
    try calendar.requireWritable()
    return calendar
  }

  func calendarOfEitherKind(_ id: String) throws -> EKCalendar {
    for kind in grantedKinds {
      if let calendar = try? calendars([id], holding: kind).first { return calendar }
    }
    // The calendar may be of a kind that is not granted, so report missing access first.
    for kind in Kind.allCases { try requireAccess(to: kind) }
    throw Failure.noCalendar(id)
  }
}

extension Failure {
  fileprivate static func noCalendar(_ id: String) -> Failure {
    Failure(.notFound, "No calendar or list of that kind has the id \(quoted(id)).")
  }
}

extension EKCalendar {
  var kinds: [Kind] {
    Kind.allCases.filter { allowedEntityTypes.contains($0 == .event ? .event : .reminder) }
  }

  func requireWritable() throws {
    if !allowsContentModifications { throw Failure(.readOnly, "\(quoted(title)) is read-only.") }
  }
}

extension EKCalendarItem {
  func owningCalendar() throws -> EKCalendar {
    guard let calendar else { throw Failure(.notFound, "The item does not belong to any calendar.") }
    return calendar
  }
}
