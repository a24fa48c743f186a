import Foundation

/// The settings as one `EKEventStore` sees them, with the objects that it hands out for them.
final class StoreView {
  let settings: Settings
  let granted: Set<Kind>
  let local: TimeZone
  let sources: [EKSource]
  /// Holds only the calendars that the store has access to.
  let calendars: [Int: EKCalendar]

  init(_ settings: Settings, granted: Set<Kind>, local: TimeZone, store: EKEventStore) {
    self.settings = settings
    self.granted = granted
    self.local = local
    let sources = settings.accounts.filter { !granted.isDisjoint(with: $0.holds) }.map {
      EKSource($0, store: store)
    }
    self.sources = sources
    calendars = settings.calendars.filter { !granted.isDisjoint(with: $0.holds) }.reduce(into: [:]) {
      all, calendar in
      let source = sources.first { $0.sourceIdentifier == calendar.account }
      all[calendar.key] = EKCalendar(calendar, source: source, generation: settings.generation, store: store)
    }
  }

  var behaviours: Behaviours { settings.behaviours }

  func calendars(holding kind: Kind) -> [EKCalendar] {
    granted.contains(kind) ? calendars.values.filter { $0.stored.holds.contains(kind) } : []
  }

  func shows(_ item: StoredItem) -> Bool {
    granted.contains(item.event == nil ? .reminder : .event) && calendars[item.calendar] != nil
  }

  /// The `startDate` and `endDate` that an event reports.
  func instants(of timing: Timing) -> (start: Int, end: Int) {
    guard timing.zone == nil else { return (timing.start, timing.end) }
    let start = local.instant(ofWall: timing.start)
    let end = local.instant(ofWall: timing.end) - (timing.allDay ? 1 : 0)
    return (start, max(start, end))
  }
}
