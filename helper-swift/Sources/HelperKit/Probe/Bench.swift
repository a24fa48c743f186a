import EventKit
import Foundation

/// Makes, finds and removes the probe's items. It writes with EventKit directly, since the helper's
/// own writes are built to hide the very differences that the probe looks for.
struct Bench {
  static let title = "rcc probe (safe to delete)"
  /// Monday 4 March 2041, 10:00 UTC: nothing rings, and no one's day is cluttered.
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

  func present<Value>(_ value: Value?) throws -> Value {
    guard let value else { throw Failure(.notFound, "an item that was just saved is missing") }
    return value
  }

  // MARK: Events

  /// An hour at the origin, unless `change` says otherwise. Gives its identifier.
  @discardableResult
  func addEvent(through other: EKEventStore? = nil, _ change: (EKEvent) -> Void = { _ in }) throws -> String {
    let eventKit = other ?? self.eventKit
    let event = EKEvent(eventStore: eventKit)
    event.calendar = try present(eventKit.calendar(withIdentifier: calendarId))
    event.title = Self.title
    event.alarms = []
    event.timeZone = TimeZone(secondsFromGMT: 0)
    (event.startDate, event.endDate) = (time(), time(hour: 1))
    change(event)
    try eventKit.save(event, span: event.hasRecurrenceRules ? .futureEvents : .thisEvent, commit: true)
    return try present(event.eventIdentifier)
  }

  /// Five days running.
  @discardableResult
  func addSeries(_ change: (EKEvent) -> Void = { _ in }) throws -> String {
    let end = EKRecurrenceEnd(occurrenceCount: 5)
    return try addEvent {
      $0.addRecurrenceRule(EKRecurrenceRule(recurrenceWith: .daily, interval: 1, end: end))
      change($0)
    }
  }

  /// Freshly fetched, by start.
  func events(from start: Date? = nil, to end: Date? = nil) throws -> [EKEvent] {
    store.reset()
    let predicate = eventKit.predicateForEvents(
      withStart: start ?? time(day: -7), end: end ?? time(day: 1000),
      calendars: try store.calendars([calendarId], holding: .event))
    return eventKit.events(matching: predicate).filter { $0.title == Self.title }
      .sorted { $0.compareStartDate(with: $1) == .orderedAscending }
  }

  func event(day: Int) throws -> EKEvent {
    try present(events(from: time(day: day, hour: -1), to: time(day: day, hour: 12)).first)
  }

  func lookUp(_ identifier: String) throws -> EKEvent {
    store.reset()
    return try present(eventKit.event(withIdentifier: identifier))
  }

  /// Gives the identifier that the saved object has.
  @discardableResult
  func edit(_ event: EKEvent, _ span: EKSpan, _ change: (EKEvent) -> Void) throws -> String {
    change(event)
    try eventKit.save(event, span: span, commit: true)
    return try present(event.eventIdentifier)
  }

  /// Moves that day's occurrence three hours later.
  @discardableResult
  func detach(day: Int) throws -> String {
    try edit(event(day: day), .thisEvent) {
      ($0.startDate, $0.endDate) = (time(day: day, hour: 3), time(day: day, hour: 4))
    }
  }

  // MARK: Reminders

  /// Gives its identifier.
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

  func hasReminder(dueFrom start: Date, to end: Date) throws -> Bool {
    let predicate = eventKit.predicateForIncompleteReminders(
      withDueDateStarting: start, ending: end, calendars: try lists())
    return try store.reminders(matching: predicate).contains { $0.title == Self.title }
  }

  private func lists() throws -> [EKCalendar] {
    try store.calendars([listId], holding: .reminder)
  }

  // MARK: Tidying

  func tidy() throws {
    for reminder in try reminders() { try eventKit.remove(reminder, commit: true) }
    // No experiment makes more occurrences than this, even if each has to go alone.
    for _ in 0..<20 {
      guard let event = try events().first else { return }
      try eventKit.remove(event, span: .futureEvents, commit: true)
    }
    throw Failure(.internalError, "Events titled \(quoted(Self.title)) could not be removed.")
  }
}
