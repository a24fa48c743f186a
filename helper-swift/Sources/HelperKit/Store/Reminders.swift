import EventKit
import Foundation

extension Store {
  private static let fetchTimeout = 20.0

  func reminder(_ id: String) throws -> EKReminder {
    try requireAccess(to: .reminder)
    guard let reminder = eventKit.calendarItem(withIdentifier: id) as? EKReminder else {
      throw Failure(.notFound, "No reminder has the id \(quoted(id)).")
    }
    return reminder
  }

  func reminders(in lists: [EKCalendar], completed: Bool? = nil) throws -> [EKReminder] {
    // EventKit may treat an empty array of lists as all lists.
    if lists.isEmpty { return [] }
    return try reminders(matching: predicate(lists, completed: completed))
      .filter { completed == nil || $0.isCompleted == completed }
  }

  func reminders(matching predicate: NSPredicate) throws -> [EKReminder] {
    let fetched = Handoff<[EKReminder]?>()
    let request = eventKit.fetchReminders(matching: predicate) { @Sendable in fetched.give($0) }
    guard let answer = fetched.take(within: Self.fetchTimeout) else {
      eventKit.cancelFetchRequest(request)
      throw Failure(.timeout, "Reminders did not answer in \(Int(Self.fetchTimeout)) seconds.")
    }
    guard let reminders = answer else {
      throw Failure(.internalError, "Reminders could not be read.")
    }
    return reminders
  }

  /// Returns a predicate for open reminders, or else for all of them. EventKit's predicate for completed
  /// reminders is not used here because it misses those with no completion date.
  private func predicate(_ lists: [EKCalendar], completed: Bool?) -> NSPredicate {
    guard completed == false else { return eventKit.predicateForReminders(in: lists) }
    return eventKit.predicateForIncompleteReminders(
      withDueDateStarting: nil, ending: nil, calendars: lists)
  }
}
