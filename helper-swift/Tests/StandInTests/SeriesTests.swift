import Foundation
import Testing

@testable import EventKit

struct SeriesTests {
  @Test func everyLookUpGivesTheFirstOccurrence() throws {
    let mac = try Fixture()
    try mac.addSeries()
    let third = try mac.occurrence("03-15 10:00")
    let found =
      [
        mac.store.event(withIdentifier: third.eventIdentifier),
        mac.store.calendarItem(withIdentifier: third.calendarItemIdentifier),
      ]
      + mac.store.calendarItems(withExternalIdentifier: third.calendarItemExternalIdentifier)
    #expect(found.map { ($0 as? EKEvent)?.startDate } == dates("03-01 10:00", "03-01 10:00", "03-01 10:00"))
  }

  @Test(arguments: [(Behaviours.CancelledFirst.firstSlot, "03-01 10:00"), (.firstRemaining, "03-08 10:00")])
  func lookUpWithTheFirstCancelled(behaviour: Behaviours.CancelledFirst, start: String) throws {
    let mac = try Fixture { $0.behaviours.cancelledFirst = behaviour }
    let identifier = try #require(mac.addSeries().eventIdentifier)
    try mac.store.remove(mac.occurrence("03-01 10:00"), span: .thisEvent)
    let series = try #require(mac.store.event(withIdentifier: identifier))
    #expect(series.startDate == at(start))
    series.title = "Renamed"
    try mac.store.save(series, span: .futureEvents)
    #expect(mac.events().map(\.eventIdentifier) == Array(repeating: identifier, count: 4))
  }

  @Test func thisEventDetaches() throws {
    let mac = try Fixture()
    let series = try mac.addSeries()
    let moved = try mac.move("03-08 10:00", to: "2031-01-01 14:00", span: .thisEvent)
    let suffix = "/RID=\(Int(at("03-08 10:00").timeIntervalSinceReferenceDate))"
    #expect(moved.eventIdentifier == series.eventIdentifier + suffix)
    #expect(moved.calendarItemExternalIdentifier == series.calendarItemExternalIdentifier + suffix)
    #expect(moved.isDetached && !moved.hasRecurrenceRules && moved.occurrenceDate == moved.startDate)
    #expect(mac.store.event(withIdentifier: moved.eventIdentifier)?.startDate == at("2031-01-01 14:00"))
    #expect(mac.events("2031-01-01", "2031-01-02").count == 1)
    #expect(mac.starts == dates("03-01 10:00", "03-15 10:00", "03-22 10:00", "03-29 10:00"))
  }

  @Test func aSeriesMovedAgainstItsOwnRuleMovesOneOccurrence() throws {
    let mac = try Fixture()
    let mondays = EKRecurrenceRule(
      recurrenceWith: .weekly, interval: 1, daysOfTheWeek: [EKRecurrenceDayOfWeek(.monday)],
      daysOfTheMonth: nil, monthsOfTheYear: nil, weeksOfTheYear: nil, daysOfTheYear: nil, setPositions: nil,
      end: EKRecurrenceEnd(occurrenceCount: 2))
    try mac.add { $0.addRecurrenceRule(mondays) }
    #expect(try mac.move("03-01 10:00", to: "03-15 10:00", span: .futureEvents).isDetached)
    #expect(mac.starts == dates("03-08 10:00", "03-15 10:00"))
  }

  @Test func aPlainMonthlyRuleFallsOnTheLastDayOfAShortMonth() throws {
    let mac = try Fixture()
    try mac.add("01-30 10:00") { $0.addRecurrenceRule(rule(.monthly, count: 3)) }
    #expect(mac.starts == dates("01-30 10:00", "02-28 10:00", "03-30 10:00"))
  }

  @Test func removingTheFutureTakesThePartsSplitFromIt() throws {
    let mac = try Fixture()
    try mac.addSeries()
    try mac.move("03-22 10:00", to: "03-22 11:00", span: .futureEvents)
    try mac.store.remove(mac.occurrence("03-08 10:00"), span: .futureEvents)
    #expect(mac.starts == dates("03-01 10:00"))
  }

  @Test func aSaveReachesTheLaterPartsButNotTheEarlier() throws {
    let mac = try Fixture()
    try mac.addSeries()
    for (start, notes) in [("03-22 10:00", "third"), ("03-08 10:00", "second")] {
      let event = try mac.occurrence(start)
      event.notes = notes
      try mac.store.save(event, span: .futureEvents)
    }
    try mac.move("03-08 10:00", to: "03-08 11:00", span: .futureEvents)
    #expect(mac.starts == dates("03-01 10:00", "03-08 11:00", "03-15 11:00", "03-22 11:00", "03-29 11:00"))
    #expect(mac.events().map(\.notes) == [nil, "second", "second", "third", "third"])
  }

  @Test func aFloatingSeriesPutsWallTimeInItsSuffix() throws {
    let mac = try Fixture()
    try mac.add {
      $0.timeZone = nil
      $0.addRecurrenceRule(rule(.weekly))
    }
    let moved = try mac.move("03-08 10:00", to: "03-08 12:00", span: .thisEvent)
    #expect(
      moved.eventIdentifier.hasSuffix("=\(Int(at("03-08 10:00", in: .gmt).timeIntervalSinceReferenceDate))"))
  }

  @Test func aNewStartClearsCancellationsAndMovesWhatWasNotMoved() throws {
    let mac = try Fixture()
    try mac.addSeries()
    try mac.store.remove(mac.occurrence("03-08 10:00"), span: .thisEvent)
    try mac.move("03-15 10:00", to: "03-16 10:00", span: .thisEvent)
    try mac.move("03-22 10:00", to: "03-22 14:00", span: .thisEvent)
    try mac.move("03-01 10:00", to: "03-03 11:00", span: .futureEvents)
    #expect(mac.starts == dates("03-03 11:00", "03-10 11:00", "03-16 11:00", "03-24 14:00", "03-31 11:00"))
  }

  @Test func aDetachedOccurrenceFollowsItsSeriesInWhatItDidNotChange() throws {
    let mac = try Fixture()
    let series = try mac.addSeries()
    let detached = try mac.occurrence("03-22 10:00")
    detached.title = "Own"
    try mac.store.save(detached, span: .thisEvent)
    (series.title, series.notes) = ("Renamed", "Agenda")
    try mac.store.save(series, span: .futureEvents)
    #expect(mac.events().map(\.title) == ["Renamed", "Renamed", "Renamed", "Own", "Renamed"])
    #expect(mac.events().allSatisfy { $0.notes == "Agenda" })
  }

  @Test(arguments: [(Behaviours.SplitCount.divided, 2, 2), (.restarted, 5, 5), (.endDate, 2, 0)])
  func aSplitMakesANewSeries(behaviour: Behaviours.SplitCount, later: Int, count: Int) throws {
    let mac = try Fixture { $0.behaviours.splitCount = behaviour }
    let old = try #require(mac.addSeries().eventIdentifier)
    let new = try mac.move("03-22 10:00", to: "03-22 11:00", span: .futureEvents)
    #expect(new.eventIdentifier != old && new.recurrenceRules?.first?.recurrenceEnd?.occurrenceCount == count)
    #expect(
      mac.events().map(\.eventIdentifier) == [old, old, old]
        + Array(repeating: new.eventIdentifier, count: later))
  }

  @Test(arguments: [
    (Behaviours.SplitExceptions.carried, dates("03-15 11:00", "03-22 11:00", "03-30 14:00")),
    (.dropped, dates("03-15 11:00", "03-22 11:00", "03-29 11:00")),
    (.leftBehind, dates("03-15 11:00", "03-22 11:00", "03-29 11:00", "03-30 14:00")),
  ])
  func exceptionsAfterASplit(behaviour: Behaviours.SplitExceptions, later: [Date]) throws {
    let mac = try Fixture { $0.behaviours.splitExceptions = behaviour }
    try mac.addSeries()
    try mac.store.remove(mac.occurrence("03-22 10:00"), span: .thisEvent)
    try mac.move("03-29 10:00", to: "03-30 14:00", span: .thisEvent)
    try mac.move("03-15 10:00", to: "03-15 11:00", span: .futureEvents)
    #expect(mac.starts == dates("03-01 10:00", "03-08 10:00") + later)
  }

  @Test func futureEventsCountsFromTheOriginalDate() throws {
    let mac = try Fixture()
    try mac.addSeries()
    try mac.store.remove(mac.move("03-15 10:00", to: "04-20 10:00", span: .thisEvent), span: .futureEvents)
    #expect(mac.starts == dates("03-01 10:00", "03-08 10:00"))
  }

  @Test func clearingTheRulesMidSeriesCollapsesAllOfIt() throws {
    let mac = try Fixture()
    try mac.addSeries()
    let third = try mac.occurrence("03-15 10:00")
    third.recurrenceRules = nil
    try mac.store.save(third, span: .futureEvents)
    #expect(mac.starts == dates("03-15 10:00"))
  }

  @Test func removingTheLastOccurrenceRemovesTheSeries() throws {
    let mac = try Fixture()
    let identifier = try #require(mac.addSeries().eventIdentifier)
    for event in mac.events() { try mac.store.remove(event, span: .thisEvent) }
    #expect(mac.store.event(withIdentifier: identifier) == nil)
  }

  @Test(arguments: [
    (Behaviours.UnfitStart.counted, dates("03-03 10:00")), (.extra, dates("03-03 10:00", "03-10 10:00")),
  ])
  func aStartThatDoesNotFitComesFirst(behaviour: Behaviours.UnfitStart, rest: [Date]) throws {
    let mac = try Fixture { $0.behaviours.unfitStart = behaviour }
    try mac.add { $0.addRecurrenceRule(wednesdays(.weekly)) }
    #expect(mac.starts == dates("03-01 10:00") + rest)
  }

  @Test func weekdaysOnADailyRuleAreIgnored() throws {
    let mac = try Fixture()
    try mac.add { $0.addRecurrenceRule(wednesdays(.daily)) }
    #expect(mac.starts == dates("03-01 10:00", "03-02 10:00"))
  }

  @Test func aSkippedTimeMovesForwardAndARepeatedOneIsTheFirst() throws {
    let mac = try Fixture()
    try mac.add("03-21 02:30") { $0.addRecurrenceRule(rule(.weekly)) }
    #expect(mac.events("03-28", "03-29").map(\.startDate) == [at("03-28 01:30", in: .gmt)])
    #expect(mac.events("10-31", "11-01").map(\.startDate) == [at("10-31 00:30", in: .gmt)])
  }

  private func wednesdays(_ frequency: EKRecurrenceFrequency) -> EKRecurrenceRule {
    EKRecurrenceRule(
      recurrenceWith: frequency, interval: 1, daysOfTheWeek: [EKRecurrenceDayOfWeek(.wednesday)],
      daysOfTheMonth: nil, monthsOfTheYear: nil, weeksOfTheYear: nil, daysOfTheYear: nil, setPositions: nil,
      end: EKRecurrenceEnd(occurrenceCount: 2))
  }
}
