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
    if fetched.slot <= event.firstRemainingSlot(behaviours) ?? .max {
      return (editSeries(event, exceptions: behaviours.seriesExceptions), nil)
    }
    let later = event.laterPart(from: fetched.slot, behaviours)
    return (
      editSeries(later, exceptions: .shifted),
      event.earlierPart(before: fetched.slot, behaviours, isSplit: true)
    )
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
    let detached = edited(current, slot: fetched.slot)
    series.cancelled.removeAll { $0 == fetched.slot }
    series.detached = series.detached.filter { $0.slot != fetched.slot } + [detached]
    return Occurrence(series, detached: detached)
  }

  private func editSeries(_ old: StoredEvent, exceptions: Behaviours.SeriesExceptions) -> Occurrence {
    let (oldFrame, newFrame) = (old.timing.frame, (timing ?? old.timing).frame)
    let shift = timing.map { newFrame.wall($0.start) - oldFrame.wall(fetched.slot) } ?? 0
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
    let own = fetched.isDetached ? old.detachedOccurrence(at: fetched.slot) : nil
    series.detached.removeAll { $0.slot == own?.slot }

    let recurrence = series.recurrence(behaviours)
    switch exceptions {
    case .dropped:
      series.keepExceptions { _ in nil }
    case .droppedIfRetimed:
      series.keepExceptions { timing == nil && rules == nil ? $0 : nil }
    case .shifted:
      series.keepExceptions { recurrence.contains(shifted($0)) ? shifted($0) : nil }
    case .oldSlots:
      series.keepExceptions {
        rules == nil || recurrence.firstSlot(from: reframed($0)) != nil ? reframed($0) : nil
      }
    }
    if behaviours.detachedFields == .follow {
      for index in series.detached.indices {
        series.detached[index].details.apply(changesFrom: fetched.details, to: details)
      }
    }

    guard let own else { return Occurrence(series, at: shifted(fetched.slot)) }
    let detached = edited(own, slot: shifted(fetched.slot))
    series.detached = series.detached.filter { $0.slot != detached.slot } + [detached]
    return Occurrence(series, detached: detached)
  }

  private func edited(_ occurrence: Occurrence, slot: Int) -> DetachedOccurrence {
    var detached = DetachedOccurrence(
      slot: slot, timing: timing ?? occurrence.timing, details: occurrence.details)
    detached.details.apply(changesFrom: fetched.details, to: details)
    return detached
  }
}
