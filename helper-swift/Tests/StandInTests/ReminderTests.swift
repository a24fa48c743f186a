import Foundation
import Testing

@testable import EventKit

struct ReminderTests {
  private let day = DateComponents(year: 2027, month: 3, day: 22)
  private let nineInTokyo = DateComponents(
    timeZone: TimeZone(identifier: "Asia/Tokyo"), year: 2027, month: 3, day: 22, hour: 9, minute: 0)

  @discardableResult
  private func add(to mac: Fixture, _ edit: (EKReminder) -> Void = { _ in }) throws -> EKReminder {
    let reminder = EKReminder(eventStore: mac.store)
    reminder.calendar = mac.store.defaultCalendarForNewReminders()
    edit(reminder)
    try mac.store.save(reminder, commit: true)
    return reminder
  }

  @Test func aDueDateAddsAStartButNoAlarm() throws {
    let mac = try Fixture()
    let timed = try add(to: mac) { $0.dueDateComponents = nineInTokyo }
    #expect(timed.dueDateComponents?.date == at("03-22 01:00"))
    #expect(timed.alarms == nil && timed.startDateComponents == timed.dueDateComponents)
    let dayOnly = try add(to: mac) { $0.dueDateComponents = day }
    #expect(dayOnly.dueDateComponents?.hour == nil && dayOnly.startDateComponents?.hour == 0)
  }

  @Test func aStartTakesTheZoneOrTheTimeFromADue() throws {
    let mac = try Fixture()
    let reminder = try add(to: mac) { ($0.startDateComponents, $0.dueDateComponents) = (day, nineInTokyo) }
    #expect(reminder.dueDateComponents?.timeZone == nil && reminder.dueDateComponents?.hour == 1)
    reminder.startDateComponents = day
    #expect(reminder.dueDateComponents?.hour == nil)
  }

  @Test func refusalsHaveApplesCodes() throws {
    let mac = try Fixture()
    let later = DateComponents(year: 2027, month: 3, day: 23)
    #expect(errorCode { try add(to: mac) { $0.priority = 10 } } == 26)
    #expect(errorCode { try add(to: mac) { $0.addRecurrenceRule(rule(.daily)) } } == 18)
    #expect(
      errorCode { try add(to: mac) { ($0.startDateComponents, $0.dueDateComponents) = (later, day) } } == 4)
  }

  @Test func completingARepeatingReminderAdvancesIt() throws {
    let mac = try Fixture()
    let reminder = try add(to: mac) {
      $0.dueDateComponents = day
      $0.addRecurrenceRule(rule(.weekly, count: 2))
    }
    let identifier = reminder.calendarItemIdentifier
    reminder.isCompleted = true
    try mac.store.save(reminder, commit: true)
    #expect(reminder.calendarItemIdentifier == identifier && !reminder.isCompleted)
    #expect(reminder.dueDateComponents?.day == 29)
    let copy = try #require(mac.reminders()?.first { $0.isCompleted })
    #expect(
      copy.calendarItemIdentifier != identifier && copy.dueDateComponents?.day == 22
        && !copy.hasRecurrenceRules)

    reminder.isCompleted = true
    try mac.store.save(reminder, commit: true)
    #expect(mac.reminders()?.map(\.isCompleted) == [true, true])
  }

  @Test func aRefusedMoveChangesNothing() throws {
    let mac = try Fixture { $0.calendars[1].refusesMoves = true }
    let reminder = try add(to: mac)
    reminder.calendar = try mac.addCalendar(for: .reminder)
    #expect(errorCode { try mac.store.save(reminder, commit: true) } == -3002)
    #expect(mac.reminders()?.map(\.calendar.title) == ["Reminders"])
  }

  @Test func aMoveToAnotherAccountMakesACopy() throws {
    let mac = try Fixture {
      $0.accounts.append(StoredAccount(id: "work", title: "Exchange", holds: [.reminder]))
      $0.calendars.append(StoredCalendar(key: 1, account: "work", title: "Tasks", holds: [.reminder]))
    }
    let reminder = try add(to: mac)
    let identifier = reminder.calendarItemIdentifier
    reminder.calendar = mac.store.source(withIdentifier: "work")?.calendars(for: .reminder).first
    try mac.store.save(reminder, commit: true)
    #expect(
      reminder.calendarItemIdentifier != identifier && mac.reminders()?.map(\.calendar.title) == ["Tasks"])
  }

  @Test func aPlainLocationIsDropped() throws {
    #expect(try add(to: Fixture()) { $0.location = "Shop" }.location == nil)
  }

  @Test func aDueRangeTakesADayAtItsStartAndNothingUndated() throws {
    let mac = try Fixture()
    try add(to: mac) { ($0.title, $0.dueDateComponents) = ("day", day) }
    try add(to: mac) { ($0.title, $0.dueDateComponents, $0.isCompleted) = ("done", day, true) }
    try add(to: mac) { $0.title = "undated" }
    let predicate = mac.store.predicateForIncompleteReminders(
      withDueDateStarting: nil, ending: at("03-22 12:00"), calendars: nil)
    #expect(mac.reminders(predicate).map { $0.compactMap(\.title).sorted() } == ["day"])
  }

  @Test func aFetchCanGiveNil() throws {
    #expect(try Fixture { $0.faults.remindersFetchNil = true }.reminders() == nil)
  }

  @Test func aCancelledFetchNeverCallsBack() throws {
    let mac = try Fixture { $0.faults.hangingCalendars = $0.calendars.map(\.key) }
    let called = DispatchSemaphore(value: 0)
    let request = mac.store.fetchReminders(matching: mac.store.predicateForReminders(in: nil)) { _ in
      called.signal()
    }
    mac.store.cancelFetchRequest(request)
    try mac.database.write { $0.editSettings { $0.faults = Faults() } }
    #expect(called.wait(timeout: .now() + 0.3) == .timedOut)
  }
}
