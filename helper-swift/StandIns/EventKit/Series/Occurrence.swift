/// What one `EKEvent` shows: a single event, or a series at one slot.
struct Occurrence {
  let event: StoredEvent
  let slot: Int
  let timing: Timing
  let details: Details
  let isDetached: Bool

  /// The series' own values at that slot, even if the occurrence there is cancelled or detached.
  init(_ event: StoredEvent, at slot: Int) {
    self.event = event
    self.slot = slot
    timing = event.timing.moved(to: slot)
    details = event.details
    isDetached = false
  }

  init(_ event: StoredEvent, detached: DetachedOccurrence) {
    self.event = event
    slot = detached.slot
    timing = detached.timing
    details = detached.details
    isDetached = true
  }
}

extension StoredEvent {
  var extent: (from: Int, to: Int) {
    let lastSlot = rules.map { $0.until ?? Recurrence.endOfTime }.reduce(timing.start, max)
    return (
      detached.map(\.timing.start).reduce(timing.start, min),
      detached.map(\.timing.end).reduce(timing.moved(to: lastSlot).end, max)
    )
  }

  func recurrence(_ readings: Readings) -> Recurrence {
    Recurrence(start: timing.start, frame: timing.frame, rules: rules, unfitStart: readings.unfitStart)
  }

  func occurrences(near range: ClosedRange<Int>, _ readings: Readings) -> [Occurrence] {
    if rules.isEmpty { return [Occurrence(self, at: timing.start)] }
    let exceptions = Set(cancelled + detached.map(\.slot))
    let slots = recurrence(readings)
      .slots(from: range.lowerBound - (timing.end - timing.start), through: range.upperBound)
    return slots.filter { !exceptions.contains($0) }.map { Occurrence(self, at: $0) }
      + detached.filter { $0.timing.start <= range.upperBound && $0.timing.end >= range.lowerBound }
      .map { Occurrence(self, detached: $0) }
  }

  func detachedOccurrence(at slot: Int) -> Occurrence? {
    detached.first { $0.slot == slot }.map { Occurrence(self, detached: $0) }
  }

  /// Nil once every occurrence is cancelled.
  func firstRemainingSlot(_ readings: Readings) -> Int? {
    let cancelled = Set(cancelled)
    let slot = recurrence(readings).firstSlot(from: timing.start) { !cancelled.contains($0) }
    return (detached.map(\.slot) + [slot].compactMap { $0 }).min()
  }

  /// What a look-up by the series' identifier gives.
  func firstOccurrence(_ readings: Readings) -> Occurrence {
    let skipsCancelled = readings.cancelledFirst == .firstRemaining && cancelled.contains(timing.start)
    return Occurrence(self, at: (skipsCancelled ? firstRemainingSlot(readings) : nil) ?? timing.start)
  }
}
