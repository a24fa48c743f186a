import Foundation
import Testing

@testable import EventKit

let berlin = TimeZone(identifier: "Europe/Berlin") ?? .gmt

/// `03-15 10:00` in 2027, or with its own year in front, read in Berlin unless told otherwise.
func at(_ text: String, in zone: TimeZone = berlin) -> Date {
  var numbers = text.split { !$0.isNumber }.compactMap { Int($0) }
  if numbers[0] <= 12 { numbers.insert(2027, at: 0) }
  numbers += [0, 0, 0]
  let components = DateComponents(
    calendar: Calendar(identifier: .gregorian), timeZone: zone, year: numbers[0], month: numbers[1],
    day: numbers[2], hour: numbers[3], minute: numbers[4], second: numbers[5])
  return components.date ?? .distantPast
}

func temporaryDirectory() throws -> URL {
  let directory = FileManager.default.temporaryDirectory.appendingPathComponent("stand-in-\(UUID())")
  try FileManager.default.createDirectory(at: directory, withIntermediateDirectories: true)
  return directory
}

func errorCode(_ body: () throws -> Void) -> Int? {
  do {
    try body()
    return nil
  } catch {
    return (error as NSError).code
  }
}

/// A store of its own, on a Mac set to Berlin time.
struct Fixture {
  let database: Database
  let store: EKEventStore

  init(path: String? = nil, _ edit: ((inout Settings) -> Void)? = nil) throws {
    database = Database(path: path)
    if let edit { try database.write { $0.editSettings(edit) } }
    store = EKEventStore(database: database, local: berlin)
  }

  func otherStore(in zone: TimeZone = berlin) -> EKEventStore {
    EKEventStore(database: database, local: zone)
  }

  func newEvent(_ start: String = "03-01 10:00", minutes: Double = 30) -> EKEvent {
    let event = EKEvent(eventStore: store)
    event.calendar = store.defaultCalendarForNewEvents
    event.title = "Sync"
    event.startDate = at(start)
    event.endDate = at(start) + minutes * 60
    return event
  }

  @discardableResult
  func add(_ start: String = "03-01 10:00", minutes: Double = 30, _ edit: (EKEvent) -> Void = { _ in }) throws
    -> EKEvent
  {
    let event = newEvent(start, minutes: minutes)
    edit(event)
    try store.save(event, span: .thisEvent)
    return event
  }

  /// Mondays at 10:00, on 1, 8, 15, 22 and 29 March.
  @discardableResult
  func addSeries() throws -> EKEvent {
    try add { $0.addRecurrenceRule(rule(.weekly, count: 5)) }
  }

  func addCalendar(for type: EKEntityType) throws -> EKCalendar {
    let calendar = EKCalendar(for: type, eventStore: store)
    calendar.title = "Other"
    calendar.source = store.calendars(for: type).first?.source
    try store.saveCalendar(calendar, commit: true)
    return calendar
  }

  func events(_ from: String = "01-01", _ to: String = "12-31") -> [EKEvent] {
    store.events(matching: store.predicateForEvents(withStart: at(from), end: at(to), calendars: nil))
      .sorted { $0.startDate < $1.startDate }
  }

  var starts: [Date] { events().map(\.startDate) }

  func occurrence(_ start: String) throws -> EKEvent {
    try #require(events().first { $0.startDate == at(start) })
  }

  @discardableResult
  func move(_ start: String, to newStart: String, span: EKSpan) throws -> EKEvent {
    let event = try occurrence(start)
    event.startDate = at(newStart)
    event.endDate = at(newStart) + 1800
    try store.save(event, span: span)
    return event
  }

  func reminders(_ predicate: NSPredicate? = nil) -> [EKReminder]? {
    nonisolated(unsafe) var result: [EKReminder]?
    let done = DispatchSemaphore(value: 0)
    store.fetchReminders(matching: predicate ?? store.predicateForReminders(in: nil)) {
      result = $0
      done.signal()
    }
    done.wait()
    return result
  }
}

func rule(_ frequency: EKRecurrenceFrequency, count: Int? = nil) -> EKRecurrenceRule {
  EKRecurrenceRule(
    recurrenceWith: frequency, interval: 1, end: count.map(EKRecurrenceEnd.init(occurrenceCount:)))
}

func dates(_ texts: String...) -> [Date] { texts.map { at($0) } }
