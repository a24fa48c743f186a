import Foundation
import Testing

@testable import EventKit

struct QueryTests {
  @Test func aRangeIsCutToFourYears() throws {
    let mac = try Fixture()
    for start in ["2019-06-01", "2021-12-30", "2022-01-03"] { try mac.add(start) }
    #expect(mac.events("2018-01-01", "2028-01-01").map(\.startDate) == dates("2019-06-01", "2021-12-30"))
  }

  @Test func resultsAreUnordered() throws {
    let mac = try Fixture()
    try mac.add { $0.addRecurrenceRule(rule(.daily, count: 40)) }
    let predicate = mac.store.predicateForEvents(withStart: at("01-01"), end: at("12-31"), calendars: nil)
    let starts: [Date] = mac.store.events(matching: predicate).map(\.startDate)
    #expect(starts.count == 40 && starts != starts.sorted())
  }

  @Test(arguments: [2.0, 6.9, 7, 7.1, 40])
  func aLongEventIsFoundOnItsLastDay(days: Double) throws {
    let mac = try Fixture()
    let ends = try (1...7).map { try #require(mac.add("05-0\($0) 10:00", minutes: days * 1440).endDate) }
    for end in ends {
      let predicate = mac.store.predicateForEvents(withStart: end - 60, end: end - 30, calendars: nil)
      #expect(mac.store.events(matching: predicate).contains { $0.endDate == end })
    }
  }

  @Test func aQueryTakesInWhatTouchesItsEdges() throws {
    let mac = try Fixture()
    for start in ["03-01 09:30", "03-01 11:00"] { try mac.add(start) }
    for start in ["03-01 10:00", "03-01 11:00"] { try mac.add(start, minutes: 0) }
    #expect(mac.events("03-01 10:00", "03-01 11:00").count == 4)
  }

  @Test func anEmptyListOfCalendarsMeansAll() throws {
    let mac = try Fixture()
    try mac.add()
    let predicate = mac.store.predicateForEvents(withStart: at("01-01"), end: at("12-31"), calendars: [])
    #expect(mac.store.events(matching: predicate).count == 1)
  }

  @Test func objectsAndFirstReadsOfRelationsAreCounted() throws {
    let mac = try Fixture()
    try mac.addSeries()
    let events = mac.events()
    #expect(events.allSatisfy { $0.hasRecurrenceRules && $0.title == "Sync" && !$0.hasChanges })
    #expect(mac.database.statistics.totals.occurrences == 5)
    #expect(mac.database.statistics.totals.lazyLoads == 0)
    _ = (events[0].alarms, events[0].hasAlarms, events[0].attendees, events[0].organizer)
    _ = (events[0].recurrenceRules, events[0].hasNotes, events[1].hasAttendees)
    #expect(mac.database.statistics.totals.lazyLoads == 5)
  }

  @Test func outsideEditsNeedAReset() throws {
    let mac = try Fixture()
    let other = mac.otherStore()
    let identifier = try #require(mac.add().eventIdentifier)
    #expect(other.event(withIdentifier: identifier) == nil)
    other.reset()
    #expect(other.event(withIdentifier: identifier)?.title == "Sync")
  }

  @Test func aGrantNeedsAReset() async throws {
    let mac = try Fixture { $0.permissions.event = .notDetermined }
    #expect(mac.store.calendars(for: .event).isEmpty && mac.store.calendars(for: .reminder).count == 1)
    #expect(try await mac.store.requestFullAccessToEvents())
    #expect(mac.store.calendars(for: .event).isEmpty)
    mac.store.reset()
    #expect(mac.store.calendars(for: .event).count == 1)
  }

  @Test func aDeniedPromptIsNotShownAgain() async throws {
    let mac = try Fixture { $0.permissions = Permissions(reminder: .notDetermined, prompt: .deny) }
    #expect(try await !mac.store.requestFullAccessToReminders())
    try mac.database.write { $0.editSettings { $0.permissions.prompt = .grant } }
    #expect(try await !mac.store.requestFullAccessToReminders())
  }

  @Test func aFullSyncChangesItemAndCalendarIdentifiers() throws {
    let mac = try Fixture()
    let event = try mac.add()
    try mac.database.write { $0.editSettings { $0.generation += 1 } }
    mac.store.reset()
    #expect(mac.store.calendarItem(withIdentifier: event.calendarItemIdentifier) == nil)
    #expect(mac.store.calendar(withIdentifier: event.calendar.calendarIdentifier) == nil)
    #expect(mac.store.calendarItems(withExternalIdentifier: event.calendarItemExternalIdentifier).count == 1)
  }
}
