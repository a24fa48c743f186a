import EventKit
import Foundation

// EventKit cannot fetch an occurrence by its slot. So try the slot's own time, then the identifiers
// that a detached occurrence is known to get, and only then scan outwards.

/// What spares a scan for an occurrence that is simply cancelled.
struct LookUpMemory {
  struct Habit: Hashable {
    let sourceId: String?
    let form: Slot.Form
  }

  /// Where a detached occurrence has been found by its slot alone, so that a miss means none.
  var dependable = Set<Habit>()
  /// Holds until the store next changes.
  var lastCancelled: (id: String, slot: Slot, changes: Int)?
}

extension Series {
  private static let longestReach = 100 * 366 * secondsPerDay
  /// About half a second's worth. A series with no end would otherwise fill the whole reach.
  private static let mostOccurrences = 5000

  /// `hint` is where it was last seen to start.
  func occurrence(at slot: Slot, hint: Int? = nil) -> Occurrence? {
    guard first.isInSeries, slot.form == form else { return nil }
    if let hint, let found = occurrence(at: slot, startingAt: hint) { return found }
    return find([slot], alreadyScanned: slot.instant..<slot.instant).first
  }

  /// The occurrences at those of `slots` that have one, wherever they are now.
  func find(_ slots: Set<Slot>, alreadyScanned scanned: Range<Int>) -> [Occurrence] {
    var found: [Occurrence] = []
    var missing = Set<Slot>()
    for slot in slots where first.isInSeries && slot.form == form {
      let inPlace = scanned.contains(slot.instant) ? nil : occurrence(at: slot, startingAt: slot.instant)
      if let occurrence = inPlace ?? lookUpDetached(at: slot) {
        found.append(occurrence)
      } else if !wasJustCancelled(slot) {
        missing.insert(slot)
      }
    }
    return found + scanOutwards(from: scanned, for: missing)
  }

  /// Those that share the series' external id, which in some accounts none does.
  func listedDetached() -> [Occurrence] {
    detached(withExternalId: first.externalId)
  }

  private func occurrence(at slot: Slot, startingAt start: Int) -> Occurrence? {
    store.occurrences(overlapping: start..<start + 1, in: [calendar])
      .first { owns($0) && $0.slot(in: form) == slot }
  }

  private func lookUpDetached(at slot: Slot) -> Occurrence? {
    func isIt(_ occurrence: Occurrence) -> Bool { occurrence.slot(in: form) == slot }
    if first.isDetached && isIt(first) { return first }
    let byMark = slot.detachedMarks.lazy.flatMap { detached(withExternalId: first.externalId?.appending($0)) }
    let found =
      store.detachedOccurrence(of: first.id, at: slot) ?? listedDetached().first(where: isIt)
      ?? byMark.first(where: isIt)
    if found != nil { store.lookUps.dependable.insert(habit) }
    return found
  }

  private func detached(withExternalId externalId: String?) -> [Occurrence] {
    guard let externalId else { return [] }
    return store.occurrences(withExternalId: externalId).filter { owns($0) && $0.isDetached }
  }

  private var habit: LookUpMemory.Habit {
    LookUpMemory.Habit(sourceId: calendar.source?.sourceIdentifier, form: form)
  }

  private func wasJustCancelled(_ slot: Slot) -> Bool {
    guard let last = store.lookUps.lastCancelled else { return false }
    return last == (first.id, slot, store.changes.count)
  }

  private func scanOutwards(from scanned: Range<Int>, for slots: Set<Slot>) -> [Occurrence] {
    var missing = slots
    var found: [Occurrence] = []
    var (reach, step, handedOut) = (0, 7 * secondsPerDay, 0)
    while !missing.isEmpty && !store.lookUps.dependable.contains(habit)
      && reach < Self.longestReach && handedOut < Self.mostOccurrences
    {
      for start in [scanned.upperBound + reach, scanned.lowerBound - reach - step] {
        let occurrences = store.occurrences(overlapping: start..<start + step, in: [calendar])
        handedOut += occurrences.count
        let detached = occurrences.filter { $0.isDetached }
        found += detached.filter { owns($0) && missing.remove($0.slot(in: form)) != nil }
        if let witness = detached.first(where: { $0.form == form }) { testLookUp(on: witness) }
      }
      reach += step
      step = min(2 * step, longestWindow)
    }
    return found
  }

  /// Any detached occurrence that the scan meets shows whether a look-up would have found ours.
  private func testLookUp(on witness: Occurrence) {
    guard let series = Series(witness.id, in: store), !series.first.isDetached else { return }
    _ = series.lookUpDetached(at: witness.slot(in: series.form))
  }
}

extension Store {
  func detachedOccurrence(of id: String, at slot: Slot) -> Occurrence? {
    for mark in slot.detachedMarks {
      guard let found = eventKit.event(withIdentifier: id + mark).flatMap({ Occurrence($0) }) else {
        continue
      }
      if found.id == id && found.isDetached && found.slot(in: slot.form) == slot { return found }
    }
    return nil
  }
}

extension Slot {
  /// Seconds since 2001. With no zone, that is usually of the wall time taken as UTC, which is an
  /// hour earlier than it reads if a clock change skipped it.
  fileprivate var detachedMarks: [String] {
    let wall = wallTime.seconds
    let skipped = form != .zoned && localZone.instant(of: WallTime(seconds: wall - 3600)) == instant
    let candidates: [Int] = [wall, instant] + (skipped ? [wall - 3600] : [])
    return distinct(candidates, by: { $0 }).map { "\(Occurrence.detachedMark)\($0 - Occurrence.markEpoch)" }
  }
}
