import EventKit

extension GetEvent {
  func answer(_ store: Store) throws -> Event {
    try store.target(id: id, slot: slot).record()
  }
}

extension GetReminder {
  func answer(_ store: Store) throws -> Reminder {
    try store.reminderRecord(id)
  }
}

extension GetExtras {
  func answer(_ store: Store) throws -> [String: Extras] {
    try store.requireAccess(to: .reminder)
    let reader = ExtrasReader(store)
    var found: [String: Extras] = [:]
    if let scanned = store.reminderMatches, scanned.isRecent {
      let wanted = Set(ids)
      for (key, reminder) in scanned.ordered where wanted.contains(key.id) {
        found[key.id] = reader.extras(of: reminder)
      }
    }
    for id in ids where found[id] == nil { found[id] = (try? store.reminder(id)).map(reader.extras) }
    return found
  }
}

extension FindLaterParts {
  func answer(_ store: Store) throws -> [Event] {
    try store.series(id).laterParts.map { try store.series($0.id).record() }
  }
}

extension FindByExternalId {
  func answer(_ store: Store) throws -> [ItemRef] {
    try store.requireAccess(to: kind)
    let found: [ItemRef]
    if kind == .event {
      found = store.occurrences(withExternalId: externalId).map { $0.ref }
    } else {
      found = store.eventKit.calendarItems(withExternalIdentifier: externalId).compactMap { item in
        guard item is EKReminder, let list = item.calendar else { return nil }
        return ItemRef(id: item.calendarItemIdentifier, calendarId: list.calendarIdentifier)
      }
    }
    return Set(found).sorted { ($0.id, $0.calendarId) < ($1.id, $1.calendarId) }
  }
}
