import Foundation

/// The changes made to one `EKEvent`, and what saving them with each span does to its stored record.
struct EventEdit {
  /// The occurrence as it was fetched.
  let fetched: Occurrence
  let details: Details
  /// Nil where unchanged.
  let timing: Timing?
  let rules: [StoredRule]?
  let behaviours: Behaviours
  let local: TimeZone

  var changesDay: Bool {
    func day(_ timing: Timing) -> Int {
      local.wall(ofInstant: timing.frame.instant(timing.start, local: local)).startOfDay
    }
    return timing.map { day($0) != day(fetched.timing) } ?? false
  }

  /// The occurrence that the saved object now shows, and the earlier part of a series that split.
  func apply(to event: StoredEvent, span: EKSpan) throws -> (saved: Occurrence, earlierPart: StoredEvent?) {
    if event.rules.isEmpty { return (editSingle(event, timing: timing ?? event.timing), nil) }
    if span == .thisEvent {
      guard rules == nil else { throw EKError(.invalidSpan) }
      return (detach(from: event), nil)
    }
    // Clearing the rules collapses the whole series, wherever in it that is done.
    if rules == [] { return (editSingle(event, timing: timing ?? fetched.timing), nil) }
    if fetched.slot <= event.firstRemainingSlot(behaviours) ?? .max { return (editSeries(event), nil) }
    return (
      editSeries(event.laterPart(from: fetched.slot, behaviours)),
      event.earlierPart(before: fetched.slot, behaviours, isSplit: true)
    )
  }

  /// Returns the later parts of a split series, which follow a save with `.futureEvents` as detached
  /// occurrences do. The end date of each part but the last moves too, even one that was just set.
  func apply(toLaterParts parts: [StoredEvent], of series: inout StoredEvent) -> [StoredEvent] {
    if !parts.isEmpty { series.shiftUntil(by: shift) }
    return parts.map { old in
      var part = old
      if old.key != parts.last?.key { part.shiftUntil(by: shift) }
      let (frame, offset) = (old.timing.frame, shift(followedBy: old.timing))
      part.details.apply(changesFrom: fetched.details, to: details, keepingOwn: true)
      part.timing = following(old.timing, by: offset)
      part.detached = old.detached.map { following($0, from: frame, to: part.timing.frame, by: offset) }
      return part
    }
  }

  private func editSingle(_ event: StoredEvent, timing: Timing) -> Occurrence {
    var event = event
    event.details.apply(changesFrom: fetched.details, to: details)
    (event.timing, event.rules, event.cancelled, event.detached) = (timing, rules ?? [], [], [])
    return Occurrence(event, at: timing.start)
  }

  private func detach(from series: StoredEvent) -> Occurrence {
    var series = series
    let current = series.detachedOccurrence(at: fetched.slot) ?? Occurrence(series, at: fetched.slot)
    var detached = DetachedOccurrence(
      slot: fetched.slot, timing: timing ?? current.timing, details: current.details)
    detached.details.apply(changesFrom: fetched.details, to: details)
    series.cancelled.removeAll { $0 == fetched.slot }
    series.detached = series.detached.filter { $0.slot != fetched.slot } + [detached]
    return Occurrence(series, detached: detached)
  }

  /// A new start clears every cancellation. Otherwise a new rule drops the exceptions that it does not give.
  private func editSeries(_ old: StoredEvent) -> Occurrence {
    let (oldFrame, newFrame) = (old.timing.frame, (timing ?? old.timing).frame)
    func shifted(_ slot: Int) -> Int {
      guard let timing else { return slot }
      return slot == fetched.slot ? timing.start : newFrame.stored(wall: oldFrame.wall(slot) + shift)
    }
    func reframed(_ time: Int) -> Int {
      newFrame.stored(instant: oldFrame.instant(time, local: local), local: local)
    }

    var series = old
    series.details.apply(changesFrom: fetched.details, to: details)
    series.timing = (timing ?? old.timing).moved(to: shifted(old.timing.start))
    series.rules = rules ?? old.rules
    if rules == nil {
      for index in series.rules.indices { series.rules[index].until = old.rules[index].until.map(reframed) }
    }
    series.detached = old.detached.map { following($0, from: oldFrame, to: newFrame, by: shift) }
    if series.timing.start != old.timing.start {
      series.cancelled = []
    } else if rules != nil {
      let recurrence = series.recurrence(behaviours)
      series.keepExceptions { recurrence.contains($0) ? $0 : nil }
    }
    return Occurrence(series, at: shifted(fetched.slot))
  }

  /// How far the edit moves the series on the wall clock.
  private var shift: Int {
    timing.map { $0.frame.wall($0.start) - fetched.timing.frame.wall(fetched.timing.start) } ?? 0
  }

  /// Returns how far a later part moves: by the whole days, and by the rest only if it had the same time of day.
  private func shift(followedBy other: Timing) -> Int {
    let gap = other.frame.wall(other.start) - fetched.timing.frame.wall(fetched.timing.start)
    return gap.modulo(secondsPerDay) == 0 ? shift : shift - shift % secondsPerDay
  }

  /// Returns a detached occurrence after its series' save. Its slot moves. Its day, its time of day, its length
  /// and each other field follow, unless they were its own.
  private func following(
    _ old: DetachedOccurrence, from oldFrame: TimeFrame, to newFrame: TimeFrame, by shift: Int
  ) -> DetachedOccurrence {
    var detached = old
    detached.details.apply(changesFrom: fetched.details, to: details, keepingOwn: true)
    guard timing != nil else { return detached }
    let (slot, start) = (oldFrame.wall(old.slot), old.timing.frame.wall(old.timing.start))
    let timeShift = shift % secondsPerDay
    let offset =
      ((start - slot).modulo(secondsPerDay) == 0 ? timeShift : 0)
      + (start.startOfDay == slot.startOfDay ? shift - timeShift : 0)
    detached.slot = newFrame.stored(wall: slot + shift)
    detached.timing = following(old.timing, by: offset)
    return detached
  }

  private func following(_ old: Timing, by offset: Int) -> Timing {
    guard let timing else { return old }
    var new = old
    if (old.zone, old.allDay) == (fetched.timing.zone, fetched.timing.allDay) {
      (new.zone, new.allDay) = (timing.zone, timing.allDay)
    }
    let (wall, length) = (old.frame.wall(old.start) + offset, old.end - old.start)
    let hadSameLength = length == fetched.timing.end - fetched.timing.start
    new.start = new.allDay ? wall.startOfDay : new.frame.stored(wall: wall)
    new.end = new.start + (hadSameLength || new.allDay != old.allDay ? timing.end - timing.start : length)
    return new
  }
}
