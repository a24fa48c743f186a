import EventKit

/// What an id and a slot name.
enum EventTarget {
  /// A single event, or a series itself.
  case whole(Series)
  /// The series is nil for a guest who was invited to this occurrence alone.
  case one(Occurrence, Slot, Series?)

  /// The object that a save or a removal starts from.
  var occurrence: Occurrence {
    switch self {
    case .whole(let series): series.first
    case .one(let occurrence, _, _): occurrence
    }
  }

  /// Where the next part of a series that was split begins. EventKit keeps the parts linked, and a
  /// save or a removal of the future reaches them all.
  var dayOfLaterPart: Day? {
    switch self {
    case .whole(let series), .one(_, _, let series?): series.laterPartStart.map { localZone.day(at: $0) }
    case .one: nil
    }
  }

  func record() throws -> Event {
    switch self {
    case .whole(let series): try series.record()
    case .one(let occurrence, let slot, _): try Event.whole(occurrence, slot: slot)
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
