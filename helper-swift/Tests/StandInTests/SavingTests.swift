import CoreGraphics
import CoreLocation
import Foundation
import Testing

@testable import EventKit

struct SavingTests {
  @Test func allDayEventsFloat() throws {
    let mac = try Fixture()
    let event = try mac.add("03-27") {
      $0.isAllDay = true
      $0.endDate = at("03-28 23:59:59")
    }
    #expect(event.timeZone == nil && event.endDate == at("03-28 23:59:59"))
    let tokyo = try #require(TimeZone(identifier: "Asia/Tokyo"))
    let store = mac.otherStore(in: tokyo)
    #expect(store.event(withIdentifier: event.eventIdentifier)?.startDate == at("03-27", in: tokyo))
  }

  @Test func anAllDayEndWrittenAsMidnightAddsThatDay() throws {
    let mac = try Fixture()
    #expect(try mac.add("03-01", minutes: 1440) { $0.isAllDay = true }.endDate == at("03-02 23:59:59"))
  }

  @Test func aZoneMakesAnAllDayEventTimed() throws {
    let mac = try Fixture()
    let event = try mac.add {
      $0.isAllDay = true
      $0.timeZone = berlin
    }
    #expect(!event.isAllDay)
  }

  @Test func theCalendarAddsAndCutsSilently() throws {
    let mac = try Fixture { ($0.calendars[0].defaultAlarms, $0.calendars[0].alarmCap) = ([-900], 2) }
    #expect(try mac.add().alarms?.map(\.relativeOffset) == [-900])
    #expect(try mac.add { $0.alarms = nil }.alarms == nil)
    #expect(
      try mac.add { $0.alarms = [-60, -120, -180].map(EKAlarm.init(relativeOffset:)) }.alarms?.count == 2)
    #expect(try mac.add { $0.availability = .tentative }.availability == .busy)
    #expect(try mac.add { $0.availability = .free }.availability == .free)
  }

  @Test func aNewLocationDropsTheCoordinates() throws {
    let mac = try Fixture()
    let place = EKStructuredLocation(title: "Office")
    place.geoLocation = CLLocation(latitude: 52.5, longitude: 13.4)
    let event = try mac.add { $0.structuredLocation = place }
    #expect(event.location == "Office" && event.structuredLocation?.geoLocation?.coordinate.latitude == 52.5)
    event.location = "Home"
    #expect(event.structuredLocation?.geoLocation == nil)
  }

  @Test func aPlaceIsCopiedWhenSet() throws {
    let (event, alarm, place) = (try Fixture().newEvent(), EKAlarm(), EKStructuredLocation(title: "Office"))
    (event.structuredLocation, alarm.structuredLocation) = (place, place)
    place.title = "Too late"
    #expect(event.location == "Office" && alarm.structuredLocation?.title == "Office")
  }

  @Test func anUnchangedSaveFails() throws {
    let mac = try Fixture()
    let event = try mac.addSeries()
    _ = (event.alarms, event.recurrenceRules, event.structuredLocation)
    #expect(errorCode { try mac.store.save(event, span: .thisEvent) } == 0)
  }

  @Test func aSaveWritesOnlyWhatChangedAndRecreatesWhatWasDeleted() throws {
    let mac = try Fixture()
    let event = try mac.add()
    let other = mac.otherStore()
    let theirs = try #require(other.event(withIdentifier: event.eventIdentifier))
    theirs.notes = "Theirs"
    try other.save(theirs, span: .thisEvent)
    event.title = "Ours"
    try mac.store.save(event, span: .thisEvent)
    #expect(event.notes == "Theirs")

    try other.remove(theirs, span: .thisEvent)
    #expect(theirs.title == nil && theirs.startDate == nil && theirs.eventIdentifier == event.eventIdentifier)
    #expect(!event.refresh())
    event.title = "Back"
    try mac.store.save(event, span: .thisEvent)
    #expect(mac.events().map(\.title) == ["Back"])
  }

  @Test func anIdentifierNamesTheAccountButNotTheCalendar() throws {
    let mac = try Fixture()
    let event = try mac.addSeries()
    let before = (event.eventIdentifier, event.calendarItemExternalIdentifier)
    event.calendar = try mac.addCalendar(for: .event)
    try mac.store.save(event, span: .futureEvents)
    #expect((event.eventIdentifier, event.calendarItemExternalIdentifier) == before)
    #expect(before.0 == event.calendar.source.sourceIdentifier + ":" + event.calendarItemExternalIdentifier)
    #expect(mac.events().map(\.calendar.title) == Array(repeating: "Other", count: 5))
  }

  @Test func queuedChangesWaitForCommitAndResetDropsThem() throws {
    let mac = try Fixture()
    let dropped = mac.newEvent("03-01 10:00")
    try mac.store.save(dropped, span: .thisEvent, commit: false)
    mac.store.reset()
    try mac.store.save(mac.newEvent("03-02 10:00"), span: .thisEvent, commit: false)
    #expect(mac.starts.isEmpty)
    try mac.store.commit()
    #expect(mac.starts == dates("03-02 10:00"))
    #expect(errorCode { try mac.store.save(dropped, span: .thisEvent) } == 11)
  }

  @Test func refusalsHaveApplesCodes() throws {
    let mac = try Fixture()
    #expect(errorCode { try mac.add { $0.calendar = nil } } == 1)
    #expect(errorCode { try mac.add { $0.startDate = nil } } == 2)
    #expect(errorCode { try mac.add(minutes: -1) } == 4)
    #expect(errorCode { try mac.add { $0.calendar = mac.store.defaultCalendarForNewReminders() } } == 22)
    let readOnly = try Fixture { $0.calendars[0].writable = false }
    #expect(errorCode { try readOnly.add { $0.calendar = readOnly.store.calendars(for: .event)[0] } } == 6)
    let closed = try Fixture { $0.accounts[0].refusesNewCalendars = true }
    #expect(errorCode { _ = try closed.addCalendar(for: .event) } == 17)
  }

  @Test func anImmutableCalendarStillTakesEvents() throws {
    let mac = try Fixture { $0.calendars[0].immutable = true }
    let calendar = try #require(mac.add().calendar)
    calendar.title = "Renamed"
    #expect(errorCode { try mac.store.saveCalendar(calendar, commit: true) } == 16)
    #expect(errorCode { try mac.store.removeCalendar(calendar, commit: true) } == 16)
  }

  @Test func aCalendarKeepsItsColourAndTakesItsEventsWithIt() throws {
    let mac = try Fixture()
    let calendar = try mac.addCalendar(for: .event)
    calendar.cgColor = CGColor(srgbRed: 1, green: 0.2, blue: 0, alpha: 1)
    try mac.store.saveCalendar(calendar, commit: true)
    #expect(
      mac.store.calendar(withIdentifier: calendar.calendarIdentifier)?.cgColor.components == [1, 0.2, 0, 1])
    let event = try mac.add { $0.calendar = calendar }
    try mac.store.removeCalendar(calendar, commit: true)
    #expect(mac.starts.isEmpty && mac.store.event(withIdentifier: event.eventIdentifier) == nil)
  }

  @Test func saveFaultsBeginAfterTheGoodSaves() throws {
    let mac = try Fixture { $0.faults = Faults(saveError: 5, goodSaves: 1) }
    try mac.add("03-01 10:00")
    #expect(errorCode { try mac.add("03-02 10:00") } == 5)
    #expect(mac.starts == dates("03-01 10:00"))
  }
}
