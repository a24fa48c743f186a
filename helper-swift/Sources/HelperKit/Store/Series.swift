import EventKit

/// A stored event with its own id: either a recurring series or a single event.
struct Series {
  let store: Store
  let calendar: EKCalendar
  /// The occurrence that a lookup by id returns. An edit of the whole series is saved through it.
  let first: Occurrence
  /// An occurrence that has the series' own fields and rule. It is `first` unless that is detached.
  private(set) var plain: Occurrence

  init?(_ id: String, in store: Store) {
    guard let first = store.occurrence(withId: id), let calendar = first.event.calendar else {
      return nil
    }
    (self.store, self.calendar, self.first, plain) = (store, calendar, first, first)
    if first.isDetached, let later = laterPlainOccurrence() { plain = later }
  }

  var form: Slot.Form { plain.form }
  var firstSlot: Slot? { first.isInSeries ? first.slot(in: form) : nil }

  /// The first occurrence of each part that follows this one, in order, if the series was split.
  var laterParts: [Occurrence] {
    splitParts(of: plain.event, in: store.eventKit).compactMap { Occurrence($0) }
      .filter { !owns($0) && !$0.isDetached && $0.start > first.start }.sorted { $0.start < $1.start }
  }

  /// The exceptions that EventKit's undocumented getters list, or nil if they cannot be used.
  var listedExceptions: (cancelled: Set<Slot>, detached: [Occurrence])? {
    guard !plain.isDetached, let stored = storedExceptions(of: plain.event) else { return nil }
    let detached = stored.detached.compactMap { Occurrence($0) }.filter { owns($0) && $0.isDetached }
    guard detached.count == stored.detached.count else { return nil }
    let cancelled = stored.cancelled.map { $0.instant }.filter { supportedInstants.contains($0) }
      .map { Occurrence.OriginalStart.stored($0).slot(in: form) }
    return (Set(cancelled).subtracting(detached.map { $0.slot(in: form) }), detached)
  }

  func owns(_ occurrence: Occurrence) -> Bool { occurrence.id == first.id }

  /// Returns the wire record of the series as a whole, timed at its first slot.
  func record() throws -> Event {
    let isFromLater = first.isDetached && !plain.isDetached
    let timing = isFromLater ? firstSlot.map { Timing(plain, startingAt: $0) } : nil
    return try Event.full(plain, slot: firstSlot, timing: timing)
  }

  private func laterPlainOccurrence() -> Occurrence? {
    let start = first.slot(in: first.form).instant
    for length in [32 * secondsPerDay, longestWindow] {
      let found = store.occurrences(overlapping: start..<start + length, in: [calendar])
      if let match = found.first(where: { owns($0) && !$0.isDetached }) { return match }
    }
    return nil
  }
}

extension Store {
  func series(_ id: String) throws -> Series {
    try requireAccess(to: .event)
    guard let series = Series(id, in: self) else {
      throw Failure(.notFound, "No event has the id \(quoted(id)).")
    }
    return series
  }
}
