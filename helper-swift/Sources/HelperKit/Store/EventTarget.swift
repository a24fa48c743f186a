import EventKit

/// The event, series or occurrence that a request's id and slot refer to.
enum EventTarget {
  /// A single event, or a whole series.
  case whole(Series)
  /// One occurrence. The series is nil if the user was invited to this occurrence only.
  case one(Occurrence, Slot, Series?)

  /// The occurrence whose `EKEvent` is passed to `save` or `remove`.
  var occurrence: Occurrence {
    switch self {
    case .whole(let series): series.first
    case .one(let occurrence, _, _): occurrence
    }
  }

  /// The day on which the next part of a split series begins, if there is one. EventKit keeps the parts
  /// linked, so removing with `.futureEvents` takes the later ones too.
  var dayOfLaterPart: Day? {
    switch self {
    case .whole(let series), .one(_, _, let series?):
      series.laterParts.first.map { localZone.day(at: $0.start) }
    case .one: nil
    }
  }

  func record() throws -> Event {
    switch self {
    case .whole(let series): try series.record()
    case .one(let occurrence, let slot, _): try Event.full(occurrence, slot: slot)
    }
  }
}

extension Store {
  func target(id: String, slot text: String?) throws -> EventTarget {
    guard let text else { return .whole(try series(id)) }
    return try target(id: id, slot: Slot(parsing: text), hint: nil)
  }

  func target(id: String, slot: Slot, hint: Int?) throws -> EventTarget {
    try requireAccess(to: .event)
    let series = Series(id, in: self)
    let found = series.map { $0.occurrence(at: slot, hint: hint) } ?? detachedOccurrence(of: id, at: slot)
    guard let found else {
      throw Failure(.notFound, "No event with the id \(quoted(id)) has an occurrence at \(slot.text).")
    }
    return .one(found, slot, series)
  }
}
