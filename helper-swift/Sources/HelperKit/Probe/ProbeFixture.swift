import EventKit
import Foundation

/// Creates, finds and removes the probe's temporary items. It calls EventKit directly, because the helper's
/// own write path hides the differences that the probe looks for.
struct ProbeFixture {
  static let title = "rcc probe (safe to delete)"
  /// Monday 4 March 2041, 10:00 UTC. It is far enough ahead that no alarm rings and no one sees the items.
  private static let origin = 2_246_004_000

  let store: Store
  let calendarId: String
  let listId: String

  var eventKit: EKEventStore { store.eventKit }

  func time(day: Int = 0, hour: Int = 0) -> Date {
    Date(instant: Self.origin + day * secondsPerDay + hour * 3600)
  }

  func localMidnight(day: Int) -> Date {
    Date(instant: localZone.start(of: localZone.day(at: time(day: day).instant)))
  }

  func unwrap<Value>(_ value: Value?) throws -> Value {
    guard let value else { throw Failure(.notFound, "an item that was just saved is missing") }
    return value
  }

  /// Runs `change`, and returns whether EventKit posts a change notification within about three seconds.
  func isAnnounced(_ change: () throws -> Void) rethrows -> Bool {
    let began = Date()
    try change()
    for _ in 0..<300 where store.changes.lastChange < began { Thread.sleep(forTimeInterval: 0.01) }
    return store.changes.lastChange >= began
  }

  // MARK: Events

  /// Saves a one-hour event at `origin`, after applying `change`. Returns its identifier.
  @discardableResult
  func addEvent(through other: EKEventStore? = nil, _ change: (EKEvent) -> Void = { _ in }) throws -> String {
    let eventKit = other ?? self.eventKit
    let event = EKEvent(eventStore: eventKit)
    event.calendar = try unwrap(eventKit.calendar(withIdentifier: calendarId))
    event.title = Self.title
    event.alarms = []
    event.timeZone = TimeZone(secondsFromGMT: 0)
    (event.startDate, event.endDate) = (time(), time(hour: 1))
    change(event)
    try eventKit.save(event, span: event.hasRecurrenceRules ? .futureEvents : .thisEvent, commit: true)
    return try unwrap(event.eventIdentifier)
  }

  /// Saves a daily series of five occurrences. Returns its identifier.
  @discardableResult
  func addSeries(_ change: (EKEvent) -> Void = { _ in }) throws -> String {
    let end = EKRecurrenceEnd(occurrenceCount: 5)
    return try addEvent {
      $0.addRecurrenceRule(EKRecurrenceRule(recurrenceWith: .daily, interval: 1, end: end))
      change($0)
    }
  }

  /// Fetches the probe's events afresh, sorted by start.
  func events(from start: Date? = nil, to end: Date? = nil) throws -> [EKEvent] {
    store.reset()
    let predicate = eventKit.predicateForEvents(
      withStart: start ?? time(day: -7), end: end ?? time(day: 1000),
      calendars: try store.calendars([calendarId], holding: .event))
    return eventKit.events(matching: predicate).filter { $0.title == Self.title }
      .sorted { $0.compareStartDate(with: $1) == .orderedAscending }
  }

  func event(day: Int) throws -> EKEvent {
    try unwrap(events(from: time(day: day, hour: -1), to: time(day: day, hour: 12)).first)
  }

  func lookUp(_ identifier: String) throws -> EKEvent {
    store.reset()
    return try unwrap(eventKit.event(withIdentifier: identifier))
  }

  /// Looks up a series as the helper's own reads and writes do.
  func series(_ identifier: String) throws -> Series {
    try store.series(unwrap(Occurrence(lookUp(identifier))).id)
  }

  func cancel(day: Int) throws {
    try eventKit.remove(event(day: day), span: .thisEvent, commit: true)
  }

  /// Moves a series that starts at `origin` one hour later.
  func retime(_ identifier: String) throws {
    try edit(lookUp(identifier), .futureEvents) {
      ($0.startDate, $0.endDate) = (time(hour: 1), time(hour: 2))
    }
  }

  /// Applies `change` and saves. Returns the event's identifier after the save.
  @discardableResult
  func edit(_ event: EKEvent, _ span: EKSpan, _ change: (EKEvent) -> Void) throws -> String {
    change(event)
    try eventKit.save(event, span: span, commit: true)
    return try unwrap(event.eventIdentifier)
  }

  /// Moves that day's occurrence three hours later.
  @discardableResult
  func detach(day: Int) throws -> String {
    try edit(event(day: day), .thisEvent) {
      ($0.startDate, $0.endDate) = (time(day: day, hour: 3), time(day: day, hour: 4))
    }
  }

  // MARK: Reminders

  /// Saves a reminder, after applying `change`. Returns its identifier.
  @discardableResult
  func addReminder(dueDay: Int?, _ change: (EKReminder) -> Void = { _ in }) throws -> String {
    let reminder = EKReminder(eventStore: eventKit)
    reminder.calendar = try lists()[0]
    reminder.title = Self.title
    reminder.dueDateComponents = dueDay.map {
      let day = localZone.day(at: time(day: $0).instant)
      return DateComponents(year: day.year, month: day.month, day: day.day)
    }
    change(reminder)
    try eventKit.save(reminder, commit: true)
    defer { store.reset() }
    return reminder.calendarItemIdentifier
  }

  func reminders() throws -> [EKReminder] {
    store.reset()
    return try store.reminders(in: lists()).filter { $0.title == Self.title }
  }

  private func lists() throws -> [EKCalendar] {
    try store.calendars([listId], holding: .reminder)
  }

  // MARK: Cleanup

  func cleanUp() throws {
    for reminder in try reminders() { try eventKit.remove(reminder, commit: true) }
    // No experiment makes more than 20 occurrences, so this is enough even to remove them one by one.
    for _ in 0..<20 {
      guard let event = try events().first else { return }
      try eventKit.remove(event, span: .futureEvents, commit: true)
    }
    throw Failure(.internalError, "Events titled \(quoted(Self.title)) could not be removed.")
  }
}
