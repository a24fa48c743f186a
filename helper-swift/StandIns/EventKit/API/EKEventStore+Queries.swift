import Foundation

public typealias EKEventSearchCallback = (EKEvent, UnsafeMutablePointer<ObjCBool>) -> Void

private final class StorePredicate: NSPredicate {
  enum Subject {
    case events(from: Date, to: Date)
    case reminders(ReminderFilter)
  }

  let subject: Subject
  let calendars: [String]?

  init(_ subject: Subject, _ calendars: [EKCalendar]?) {
    self.subject = subject
    self.calendars = calendars?.map(\.calendarIdentifier)
    super.init(value: true)
  }
}

private struct ReminderFilter {
  var completed: Bool?
  var from: Date?
  var to: Date?

  func accepts(_ reminder: StoredReminder, _ view: StoreView) -> Bool {
    if from == nil && to == nil { return true }
    let earliest = (from ?? .distantPast).seconds
    let date =
      completed == true ? reminder.completedAt.map { Int($0) } : reminder.due?.instant(local: view.local)
    return date.map { earliest <= $0 && $0 <= (to ?? .distantFuture).seconds } ?? false
  }
}

private final class FetchRequest: @unchecked Sendable {
  private let lock = NSLock()
  private var cancelled = false

  var isCancelled: Bool { lock.withLock { cancelled } }
  func cancel() { lock.withLock { cancelled = true } }
}

extension EKEventStore {
  // MARK: Look-ups

  /// The identifier names no calendar. If an account has the UID in two, this gives either one's event.
  public func event(withIdentifier identifier: String) -> EKEvent? {
    let externalId = String(identifier.drop { $0 != ":" }.dropFirst())
    return calendarItems(withExternalIdentifier: externalId).compactMap { $0 as? EKEvent }
      .first { $0.eventIdentifier == identifier }
  }

  public func calendarItem(withIdentifier identifier: String) -> EKCalendarItem? {
    Identifier(identifier).flatMap(lookUp)
  }

  public func calendarItems(withExternalIdentifier externalIdentifier: String) -> [EKCalendarItem] {
    database.statistics.measure {
      let (view, revision) = snapshot
      let (base, slot) = Identifier.splittingSuffix(externalIdentifier)
      return database.read { $0.items(externalId: base, at: revision) }
        .compactMap { object(for: $0, detachedAt: slot, view) }.shuffled()
    }
  }

  private func lookUp(_ identifier: Identifier) -> EKCalendarItem? {
    database.statistics.measure { () -> [EKCalendarItem] in
      let (view, revision) = snapshot
      guard identifier.generation == view.settings.generation,
        let item = database.read({ $0.item(identifier.key, at: revision) }),
        let object = object(for: item, detachedAt: identifier.slot, view)
      else { return [] }
      return [object]
    }.first
  }

  private func object(for item: StoredItem, detachedAt slot: Int?, _ view: StoreView) -> EKCalendarItem? {
    guard view.shows(item) else { return nil }
    switch item {
    case .event(let event):
      let occurrence = slot.map(event.detachedOccurrence) ?? event.firstOccurrence(view.behaviours)
      return occurrence.map { EKEvent($0, view: view, store: self) }
    case .reminder(let reminder):
      return slot == nil ? EKReminder(reminder, view: view, store: self) : nil
    }
  }

  // MARK: Events

  /// A range of more than four years is cut to its first four, silently.
  public func predicateForEvents(withStart startDate: Date, end endDate: Date, calendars: [EKCalendar]?)
    -> NSPredicate
  {
    let limit = startDate.addingTimeInterval(TimeInterval(1461 * secondsPerDay))
    return StorePredicate(.events(from: startDate, to: min(endDate, limit)), calendars)
  }

  public func events(matching predicate: NSPredicate) -> [EKEvent] {
    guard let predicate = predicate as? StorePredicate, case .events(let from, let to) = predicate.subject
    else {
      raiseException("The predicate was not made by predicateForEvents")
    }
    guard from <= to else { return [] }
    return database.statistics.measure {
      let (view, revision) = snapshot
      let calendars = searchedCalendars(predicate.calendars, .event, view)
      waitWhileHanging(calendars)
      // Floating events are stored as wall times, which are less than a day from their instants.
      let near = from.seconds - secondsPerDay...to.seconds + secondsPerDay
      return database.read { $0.events(near: near, at: revision) }
        .filter { calendars.contains($0.calendar) }
        .flatMap { $0.occurrences(near: near, view.behaviours) }
        .filter { Self.matches($0.timing, from: from, to: to, view) }
        .map { EKEvent($0, view: view, store: self) }.shuffled()
    }
  }

  public func enumerateEvents(matching predicate: NSPredicate, using block: @escaping EKEventSearchCallback) {
    var stop = ObjCBool(false)
    for event in events(matching: predicate) where !stop.boolValue { block(event, &stop) }
  }

  private static func matches(_ timing: Timing, from: Date, to: Date, _ view: StoreView) -> Bool {
    let instants = view.instants(of: timing)
    let (start, end) = (Date(seconds: instants.start), Date(seconds: instants.end))
    return start <= to && end >= from
  }

  // MARK: Reminders

  public func predicateForReminders(in calendars: [EKCalendar]?) -> NSPredicate {
    StorePredicate(.reminders(ReminderFilter()), calendars)
  }

  public func predicateForIncompleteReminders(
    withDueDateStarting startDate: Date?, ending endDate: Date?, calendars: [EKCalendar]?
  ) -> NSPredicate {
    StorePredicate(.reminders(ReminderFilter(completed: false, from: startDate, to: endDate)), calendars)
  }

  public func predicateForCompletedReminders(
    withCompletionDateStarting startDate: Date?, ending endDate: Date?, calendars: [EKCalendar]?
  ) -> NSPredicate {
    StorePredicate(.reminders(ReminderFilter(completed: true, from: startDate, to: endDate)), calendars)
  }

  /// The closure is not `@Sendable`, yet runs on another queue: one that is tied to an actor aborts.
  @discardableResult
  public func fetchReminders(matching predicate: NSPredicate, completion: @escaping ([EKReminder]?) -> Void)
    -> Any
  {
    guard let predicate = predicate as? StorePredicate, case .reminders(let filter) = predicate.subject else {
      raiseException("The predicate was not made by a predicateFor…Reminders method")
    }
    let request = FetchRequest()
    let (view, revision) = snapshot
    let lists = searchedCalendars(predicate.calendars, .reminder, view)
    nonisolated(unsafe) let fetch = { [self] in
      waitWhileHanging(lists)
      let reminders: [EKReminder]? =
        database.settings.faults.remindersFetchNil
        ? nil
        : database.statistics.measure {
          database.read { $0.reminders(completed: filter.completed, at: revision) }
            .filter { lists.contains($0.calendar) && filter.accepts($0, view) }
            .map { EKReminder($0, view: view, store: self) }.shuffled()
        }
      if !request.isCancelled { completion(reminders) }
    }
    DispatchQueue(label: "EventKit.fetch").async { fetch() }
    return request
  }

  public func cancelFetchRequest(_ fetchIdentifier: Any) { (fetchIdentifier as? FetchRequest)?.cancel() }

  // MARK: Calendars to search

  private func searchedCalendars(_ identifiers: [String]?, _ kind: Kind, _ view: StoreView) -> Set<Int> {
    let wanted = identifiers == [] ? nil : identifiers
    return Set(
      view.calendars(holding: kind).filter { wanted?.contains($0.calendarIdentifier) ?? true }.map(
        \.stored.key))
  }

  private func waitWhileHanging(_ calendars: Set<Int>) {
    while !calendars.isDisjoint(with: database.settings.faults.hangingCalendars) {
      Thread.sleep(forTimeInterval: 0.05)
    }
  }
}
