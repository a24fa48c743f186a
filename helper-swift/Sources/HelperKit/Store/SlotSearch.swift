import EventKit
import Foundation

// Finds an occurrence by its slot, which EventKit cannot do directly. The search queries the slot's own time,
// then looks among the detached occurrences that the series lists and under the identifiers that one is known
// to get. Only if the series lists nothing does it scan outwards from the slot.

/// An account and a slot form, which together decide what identifiers detached occurrences get.
struct LookupKey: Hashable {
  let sourceId: String?
  let form: Slot.Form
}

extension Series {
  private static let longestReach = 100 * 366 * secondsPerDay
  /// Ends a scan for one slot after about half a second. An endless series would otherwise be read for 100 years.
  private static let maxOccurrences = 5000

  /// Returns the occurrence with this slot, or nil. `hint` is its last known start, which is tried first.
  func occurrence(at slot: Slot, hint: Int? = nil) -> Occurrence? {
    guard first.isInSeries, slot.form == form else { return nil }
    for start in [hint, slot.instant].compactMap({ $0 }) {
      if let found = occurrence(at: slot, startingAt: start) { return found }
    }
    guard let listed = listedExceptions else {
      return find([slot], alreadyScanned: slot.instant..<slot.instant + 1, reading: Self.maxOccurrences).first
    }
    // What is saved must come from a documented query.
    let moved = listed.detached.first { $0.slot(in: form) == slot }
    return moved.flatMap { occurrence(at: slot, startingAt: $0.start) } ?? lookUpDetached(at: slot)
  }

  /// Returns the occurrences with these slots, wherever they have moved. Cancelled slots are left out.
  /// `limit` is about how many occurrences it may read in search of those that no lookup finds.
  func find(_ slots: Set<Slot>, alreadyScanned scanned: Range<Int>, reading limit: Int) -> [Occurrence] {
    var found: [Occurrence] = []
    var missing = Set<Slot>()
    for slot in slots where first.isInSeries && slot.form == form {
      let inPlace = scanned.contains(slot.instant) ? nil : occurrence(at: slot, startingAt: slot.instant)
      if let occurrence = inPlace ?? lookUpDetached(at: slot) {
        found.append(occurrence)
      } else {
        missing.insert(slot)
      }
    }
    return found + scanOutwards(from: scanned, for: missing, reading: limit)
  }

  func occurrence(at slot: Slot, startingAt start: Int) -> Occurrence? {
    store.occurrences(overlapping: start..<start + 1, in: [calendar])
      .first { owns($0) && $0.slot(in: form) == slot }
  }

  private func lookUpDetached(at slot: Slot) -> Occurrence? {
    func hasSlot(_ occurrence: Occurrence) -> Bool { occurrence.slot(in: form) == slot }
    if first.isDetached && hasSlot(first) { return first }
    let bySuffix = slot.ridSuffixes.lazy.compactMap { first.externalId?.appending($0) }
      .flatMap { store.occurrences(withExternalId: $0) }
    let found =
      store.detachedOccurrence(of: first.id, at: slot)
      ?? bySuffix.first { owns($0) && $0.isDetached && hasSlot($0) }
    if found != nil { store.reliableLookups.insert(lookupKey) }
    return found
  }

  private var lookupKey: LookupKey { LookupKey(sourceId: calendar.source?.sourceIdentifier, form: form) }

  private func scanOutwards(from scanned: Range<Int>, for slots: Set<Slot>, reading limit: Int)
    -> [Occurrence]
  {
    var missing = slots
    var found: [Occurrence] = []
    var (reach, step, fetched) = (0, 7 * secondsPerDay, 0)
    while !missing.isEmpty && !store.reliableLookups.contains(lookupKey)
      && reach < Self.longestReach && fetched < limit
    {
      for start in [scanned.upperBound + reach, scanned.lowerBound - reach - step] {
        let occurrences = store.occurrences(overlapping: start..<start + step, in: [calendar])
        fetched += occurrences.count
        let detached = occurrences.filter { $0.isDetached }
        found += detached.filter { owns($0) && missing.remove($0.slot(in: form)) != nil }
        if let sample = detached.first(where: { $0.form == form }) { testLookup(on: sample) }
      }
      reach += step
      step = min(2 * step, longestWindow)
    }
    return found
  }

  /// Tries a lookup by identifier on a detached occurrence that the scan came across. If that works, the key
  /// is recorded as reliable and the scan can stop.
  private func testLookup(on sample: Occurrence) {
    guard let series = Series(sample.id, in: store), !series.first.isDetached else { return }
    _ = series.lookUpDetached(at: sample.slot(in: series.form))
  }
}

extension Store {
  func detachedOccurrence(of id: String, at slot: Slot) -> Occurrence? {
    slot.ridSuffixes.lazy.compactMap { self.occurrence(withId: id, suffix: $0) }
      .first { $0.isDetached && $0.slot(in: slot.form) == slot }
  }
}

extension Slot {
  /// The `/RID=` suffixes that a detached occurrence with this slot may have. With no zone, the number is
  /// usually the wall time read as UTC. If DST skipped the original time, that is an hour earlier.
  fileprivate var ridSuffixes: [String] {
    let wall = wallTime.seconds
    let skipped = form != .zoned && localZone.instant(of: WallTime(seconds: wall - 3600)) == instant
    let candidates: [Int] = [wall, instant] + (skipped ? [wall - 3600] : [])
    return distinct(candidates, by: { $0 }).map { "\(Occurrence.ridMarker)\($0 - Occurrence.ridEpoch)" }
  }
}
