import EventKit
import Foundation

// Finds an occurrence by its slot, which EventKit cannot do directly. The search queries the slot's own time,
// then tries the identifiers that a detached occurrence is known to get, and only then scans outwards from
// the slot.

/// Remembers enough to tell that an occurrence is cancelled without scanning for it.
struct LookupCache {
  /// An account and a slot form, which together decide what identifiers detached occurrences get.
  struct LookupKey: Hashable {
    let sourceId: String?
    let form: Slot.Form
  }

  /// The keys for which a lookup by identifier has found a detached occurrence. For these, a failed lookup
  /// means that there is none.
  var reliable = Set<LookupKey>()
  /// The occurrence that this helper cancelled last. It is valid until the change count moves on.
  var lastCancelled: (id: String, slot: Slot, changes: Int)?
}

extension Series {
  private static let longestReach = 100 * 366 * secondsPerDay
  /// Ends a scan after about half a second. An endless series would otherwise be read for 100 years.
  private static let maxOccurrences = 5000

  /// Returns the occurrence with this slot, or nil. `hint` is its last known start, which is tried first.
  func occurrence(at slot: Slot, hint: Int? = nil) -> Occurrence? {
    guard first.isInSeries, slot.form == form else { return nil }
    if let hint, let found = occurrence(at: slot, startingAt: hint) { return found }
    return find([slot], alreadyScanned: slot.instant..<slot.instant).first
  }

  /// Returns the occurrences with these slots, wherever they have moved. Cancelled slots are left out.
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

  /// Returns the detached occurrences that share the series' external id. In some accounts none does.
  func listedDetached() -> [Occurrence] {
    detached(withExternalId: first.externalId)
  }

  private func occurrence(at slot: Slot, startingAt start: Int) -> Occurrence? {
    store.occurrences(overlapping: start..<start + 1, in: [calendar])
      .first { owns($0) && $0.slot(in: form) == slot }
  }

  private func lookUpDetached(at slot: Slot) -> Occurrence? {
    func hasSlot(_ occurrence: Occurrence) -> Bool { occurrence.slot(in: form) == slot }
    if first.isDetached && hasSlot(first) { return first }
    let bySuffix = slot.ridSuffixes.lazy.flatMap { detached(withExternalId: first.externalId?.appending($0)) }
    let found =
      store.detachedOccurrence(of: first.id, at: slot) ?? listedDetached().first(where: hasSlot)
      ?? bySuffix.first(where: hasSlot)
    if found != nil { store.lookupCache.reliable.insert(lookupKey) }
    return found
  }

  private func detached(withExternalId externalId: String?) -> [Occurrence] {
    guard let externalId else { return [] }
    return store.occurrences(withExternalId: externalId).filter { owns($0) && $0.isDetached }
  }

  private var lookupKey: LookupCache.LookupKey {
    LookupCache.LookupKey(sourceId: calendar.source?.sourceIdentifier, form: form)
  }

  private func wasJustCancelled(_ slot: Slot) -> Bool {
    guard let last = store.lookupCache.lastCancelled else { return false }
    return last == (first.id, slot, store.changes.count)
  }

  private func scanOutwards(from scanned: Range<Int>, for slots: Set<Slot>) -> [Occurrence] {
    var missing = slots
    var found: [Occurrence] = []
    var (reach, step, fetched) = (0, 7 * secondsPerDay, 0)
    while !missing.isEmpty && !store.lookupCache.reliable.contains(lookupKey)
      && reach < Self.longestReach && fetched < Self.maxOccurrences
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
    for suffix in slot.ridSuffixes {
      guard let found = eventKit.event(withIdentifier: id + suffix).flatMap({ Occurrence($0) }) else {
        continue
      }
      if found.id == id && found.isDetached && found.slot(in: slot.form) == slot { return found }
    }
    return nil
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
