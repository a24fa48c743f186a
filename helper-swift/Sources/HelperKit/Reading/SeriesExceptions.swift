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
    for moved in series.listedDetached() where range.contains(moved.slot(in: series.form).instant) {
      note(moved)
    }

    let expectedSlots = Set(expected.map { $0.slot })
    let missing = expectedSlots.subtracting(plain).subtracting(detached.keys)
    series.find(missing, alreadyScanned: range).forEach(note)

    let extra = plain.subtracting(expectedSlots).filter { range.contains($0.instant) }
    return SeriesExceptions(
      cancelled: expected.filter { !plain.contains($0.slot) && detached[$0.slot] == nil }
        .map { $0.text },
      detached: try detached.sorted { $0.key.instant < $1.key.instant }
        .map { try Event.full($0.value, slot: $0.key) },
      extra: extra.map { $0.text }.sorted())
  }
}
