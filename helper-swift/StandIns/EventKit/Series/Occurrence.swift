/// The data behind one `EKEvent`: a single event, or a series at one slot.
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
    let lastSlot = rules.map { $0.until ?? RecurrenceSet.endOfTime }.reduce(timing.start, max)
    return (
      detached.map(\.timing.start).reduce(timing.start, min),
      detached.map(\.timing.end).reduce(timing.moved(to: lastSlot).end, max)
    )
  }

  func recurrence(_ behaviours: Behaviours) -> RecurrenceSet {
    RecurrenceSet(start: timing.start, frame: timing.frame, rules: rules, unfitStart: behaviours.unfitStart)
  }

  func occurrences(near range: ClosedRange<Int>, _ behaviours: Behaviours) -> [Occurrence] {
    if rules.isEmpty { return [Occurrence(self, at: timing.start)] }
    let exceptions = Set(cancelled + detached.map(\.slot))
    let slots = recurrence(behaviours)
      .slots(from: range.lowerBound - (timing.end - timing.start), through: range.upperBound)
    return slots.filter { !exceptions.contains($0) }.map { Occurrence(self, at: $0) }
      + detached.filter { $0.timing.start <= range.upperBound && $0.timing.end >= range.lowerBound }
      .map { Occurrence(self, detached: $0) }
  }

  func detachedOccurrence(at slot: Int) -> Occurrence? {
    detached.first { $0.slot == slot }.map { Occurrence(self, detached: $0) }
  }

  /// Returns nil if every occurrence is cancelled.
  func firstRemainingSlot(_ behaviours: Behaviours) -> Int? {
    let cancelled = Set(cancelled)
    let slot = recurrence(behaviours).firstSlot(from: timing.start) { !cancelled.contains($0) }
    return (detached.map(\.slot) + [slot].compactMap { $0 }).min()
  }

  /// Returns the occurrence that a lookup by the series' identifier finds.
  func firstOccurrence(_ behaviours: Behaviours) -> Occurrence {
    let skipsCancelled = behaviours.cancelledFirst == .firstRemaining && cancelled.contains(timing.start)
    return Occurrence(self, at: (skipsCancelled ? firstRemainingSlot(behaviours) : nil) ?? timing.start)
  }
}
