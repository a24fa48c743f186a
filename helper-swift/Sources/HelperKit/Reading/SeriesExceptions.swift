extension ListExceptions {
  /// How many cancelled slots, and how many detached occurrences, are checked besides `checkSlots`.
  private static let sampleSize = 4

  func answer(_ store: Store) throws -> ListedExceptions {
    let series = try store.series(id)
    guard let listed = series.listedExceptions else { return ListedExceptions() }
    let cancelled = listed.cancelled.sorted { $0.instant < $1.instant }
    let detached = listed.detached.map { (slot: $0.slot(in: series.form), occurrence: $0) }
      .sorted { $0.slot.instant < $1.slot.instant }

    let exceptions = listed.cancelled.union(detached.map { $0.slot })
    let slotsAgree = try (checkSlots.map(Slot.init(parsing:)) + cancelled.suffix(Self.sampleSize)).allSatisfy
    {
      (series.occurrence(at: $0, startingAt: $0.instant)?.isDetached == false) != exceptions.contains($0)
    }
    let detachedAgree = detached.suffix(Self.sampleSize).allSatisfy {
      series.occurrence(at: $0.slot, startingAt: $0.occurrence.start).map { Timing($0) }
        == Timing($0.occurrence)
    }
    guard slotsAgree && detachedAgree else { return ListedExceptions() }
    let found = SeriesExceptions(
      cancelled: cancelled.map { $0.text },
      detached: try detached.map { try Event.full($0.occurrence, slot: $0.slot) })
    return ListedExceptions(exceptions: found)
  }
}

extension FindExceptions {
  func answer(_ store: Store) throws -> SeriesExceptions {
    let range = try supportedRange(start: start, end: end)
    // Slots are compared as instants, because a wall time that DST skips is stored as a later one.
    let expected = try slots.map { (text: $0, slot: try Slot(parsing: $0)) }
    let series = try store.series(id)

    var plain = Set<Slot>()
    var detached: [Slot: Occurrence] = [:]
    func note(_ occurrence: Occurrence) {
      let slot = occurrence.slot(in: series.form)
      if occurrence.isDetached { detached[slot] = occurrence } else { plain.insert(slot) }
    }
    store.forEachOccurrence(overlapping: range, in: series.calendar) { occurrence in
      if series.owns(occurrence) { note(occurrence) }
    }

    let expectedSlots = Set(expected.map { $0.slot })
    let missing = expectedSlots.subtracting(plain).subtracting(detached.keys)
    // Most of these are cancelled, and a search for one would go on to its limit.
    series.find(missing, alreadyScanned: range, reading: 200).forEach(note)

    let extra = plain.subtracting(expectedSlots).filter { range.contains($0.instant) }
    return SeriesExceptions(
      cancelled: expected.filter { !plain.contains($0.slot) && detached[$0.slot] == nil }
        .map { $0.text },
      detached: try detached.sorted { $0.key.instant < $1.key.instant }
        .map { try Event.full($0.value, slot: $0.key) },
      extra: extra.map { $0.text }.sorted())
  }
}
