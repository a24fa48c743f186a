import EventKit

extension ListCalendars {
  func answer(_ store: Store) throws -> Catalog {
    var catalog = Catalog(
      eventAccess: store.access(to: .event), reminderAccess: store.access(to: .reminder))
    let kinds = store.grantedKinds
    if kinds.isEmpty { return catalog }

    let calendars = kinds.flatMap { store.eventKit.calendars(for: $0.entityType) }
    let defaults = store.defaultCalendarIds
    let openCounts = countOpen && kinds.contains(.reminder) ? try Self.openCounts(store) : [:]
    catalog.calendars = distinct(calendars, by: { $0.calendarIdentifier }).map { calendar in
      var record = CalendarRecord(calendar, defaults: defaults)
      record.openCount = openCounts[record.id]
      return record
    }
    catalog.calendars.sort { ($0.title, $0.id) < ($1.title, $1.id) }

    // A delegate's calendar has a source that `sources` may not list.
    let sources = store.eventKit.sources + calendars.compactMap { $0.source }
    catalog.sources = distinct(sources, by: { $0.sourceIdentifier }).map { Source($0) }
    catalog.sources.sort { ($0.title, $0.id) < ($1.title, $1.id) }
    return catalog
  }

  private static func openCounts(_ store: Store) throws -> [String: Int] {
    let lists = store.eventKit.calendars(for: .reminder)
    var counts: [String: Int] = [:]
    for list in lists { counts[list.calendarIdentifier] = 0 }
    for reminder in try store.reminders(in: lists, completed: false) {
      if let id = reminder.calendar?.calendarIdentifier { counts[id]? += 1 }
    }
    return counts
  }
}

/// Returns the first element with each identity, in their original order.
func distinct<Element, Identity: Hashable>(_ elements: [Element], by identity: (Element) -> Identity)
  -> [Element]
{
  var seen = Set<Identity>()
  return elements.filter { seen.insert(identity($0)).inserted }
}
