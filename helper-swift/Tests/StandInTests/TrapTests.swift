import Foundation
import Testing

@testable import EventKit

/// What is an Objective-C exception on a Mac ends the process here too.
struct TrapTests {
  @Test func anIntervalOfZero() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      _ = EKRecurrenceRule(recurrenceWith: .daily, interval: 0, end: nil)
    }
  }

  @Test func aCountOfZero() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      _ = EKRecurrenceEnd(occurrenceCount: 0)
    }
  }

  @Test func aWeekNumberInAWeeklyRule() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      makeRule(.weekly, days: [EKRecurrenceDayOfWeek(.monday, weekNumber: 1)])
    }
  }

  @Test func aMonthDayOutOfRange() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      makeRule(.monthly, monthDays: [NSNumber(value: 32)])
    }
  }

  @Test func aNonGregorianDueDate() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      let mac = try Fixture()
      EKReminder(eventStore: mac.store).dueDateComponents = DateComponents(
        calendar: Calendar(identifier: .buddhist), year: 2570, month: 3, day: 10)
    }
  }

  @Test func anObjectFromAnotherStore() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      let mac = try Fixture()
      try mac.otherStore().save(mac.newEvent(), span: .thisEvent)
    }
  }

  @Test func aForeignPredicate() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      _ = try Fixture().store.events(matching: NSPredicate(value: true))
    }
  }

  @Test func aFetchCallbackTiedToTheMainActor() async {
    // The signal depends on the processor, so any thrown error is kept from counting as the crash.
    await #expect(processExitsWith: .failure) { try? await fetchFromTheMainActor() }
  }

  @Test func aMalformedAddress() async {
    await #expect(processExitsWith: .signal(SIGABRT)) {
      let person = StoredPerson(url: "mailto:a@example.com", status: 0, role: 0, type: 0, isMe: false)
      _ = EKParticipant(person, faults: Faults(nilParticipantUrls: true)).url
    }
  }
}

private func makeRule(
  _ frequency: EKRecurrenceFrequency, days: [EKRecurrenceDayOfWeek]? = nil, monthDays: [NSNumber]? = nil
) {
  _ = EKRecurrenceRule(
    recurrenceWith: frequency, interval: 1, daysOfTheWeek: days, daysOfTheMonth: monthDays,
    monthsOfTheYear: nil, weeksOfTheYear: nil, daysOfTheYear: nil, setPositions: nil, end: nil)
}

@MainActor private var fetched = 0

@MainActor
private func fetchFromTheMainActor() async throws {
  let store = try Fixture().store
  store.fetchReminders(matching: store.predicateForReminders(in: nil)) { _ in fetched += 1 }
  while fetched == 0 { try await Task.sleep(for: .milliseconds(10)) }
}
