import Foundation
import Testing

@testable import HelperKit

@Test func dayArithmeticAgreesWithFoundation() throws {
  var calendar = Calendar(identifier: .gregorian)
  calendar.timeZone = try .named("UTC")
  // From 1600: Foundation's calendar is Julian before 1582.
  for number in stride(from: -135_000, to: 2_900_000, by: 211) {
    let parts = calendar.dateComponents([.year, .month, .day], from: Date(instant: number * secondsPerDay))
    let day = Day(number: number)
    try #require([day.year, day.month, day.day] == [parts.year, parts.month, parts.day])
    try #require(try Day(parsing: day.text).number == number)
  }
}

@Test(arguments: ["2027-02-29", "2027-13-01", "0000-01-01", "20270301", "2-0270-301", "+027-03-01", ""])
func impossibleDaysAreRefused(text: String) {
  #expect(throws: Failure.self) { try Day(parsing: text) }
}

@Test(arguments: [
  ("Europe/Berlin", "20270328T023000Z", "20270328T013000Z"),  // skipped
  ("Europe/Berlin", "20270328T030000Z", "20270328T010000Z"),
  ("Europe/Berlin", "20271031T023000Z", "20271031T003000Z"),  // repeated
  ("Europe/Berlin", "20271031T030000Z", "20271031T020000Z"),
  ("America/Sao_Paulo", "20181104T000000Z", "20181104T030000Z"),  // a day with no midnight
  ("Pacific/Kiritimati", "20270101T000000Z", "20261231T100000Z"),
])
func wallTimesResolveAsTheStandardSays(zone: String, wall: String, utc: String) throws {
  let instant = try TimeZone.named(zone).instant(of: Slot(parsing: wall).wallTime)
  #expect(Slot(form: .zoned, instant: instant).text == utc)
}

@Test(arguments: ["20270315T090000Z", "20270315T100000", "20270315", "19691231T235959Z"])
func slotsKeepTheirForm(text: String) throws {
  #expect(try Slot(parsing: text).text == text)
}

@Test(arguments: [
  "", "2027031", "20270315T", "20270315T240000", "20270315 090000", "20270315T09000Z", "2027-03-15",
])
func malformedSlotsAreRefused(text: String) {
  #expect(throws: Failure.self) { try Slot(parsing: text) }
}

@Test(arguments: ["UTC", "+05:30", "-08:00", "Europe/Berlin", "Etc/GMT+5"])
func zonesKeepTheirNames(name: String) throws {
  #expect(try TimeZone.named(name).wireName == name)
}

@Test func datesBeyondAnyCalendarAreClamped() {
  #expect(Date(timeIntervalSince1970: -.infinity).instant == supportedInstants.lowerBound)
  #expect(Date(timeIntervalSince1970: 1e300).instant == supportedInstants.upperBound)
  #expect(supportedInstants.contains(Date(timeIntervalSince1970: .nan).instant))
}
