import Foundation

let secondsPerDay = 86_400

extension Int {
  func floorDivided(by divisor: Int) -> Int { (self - modulo(divisor)) / divisor }
  func modulo(_ divisor: Int) -> Int { (self % divisor + divisor) % divisor }
  var startOfDay: Int { self - modulo(secondsPerDay) }
}

extension Date {
  init(seconds: Int) { self.init(timeIntervalSince1970: TimeInterval(seconds)) }

  var seconds: Int { Int(min(max(timeIntervalSince1970, -1e12), 1e12).rounded(.down)) }
}

/// A day of the proleptic Gregorian calendar. A day *number* counts from 1 January 1970.
struct CivilDay {
  private static let daysBeforeMonth = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334]

  let year: Int
  let month: Int
  let day: Int

  init(number: Int) {
    var year = 1970 + (number * 400).floorDivided(by: 146_097) + 1
    while Self.number(year: year) > number { year -= 1 }
    var month = (number - Self.number(year: year)) / 31 + 1
    if Self.number(year: year, month: month + 1) <= number { month += 1 }
    self.year = year
    self.month = month
    day = number - Self.number(year: year, month: month) + 1
  }

  /// Months and days out of range carry over.
  static func number(year: Int, month: Int = 1, day: Int = 1) -> Int {
    let monthIndex = (month - 1).modulo(12)
    let year = year + (month - 1).floorDivided(by: 12)
    let leap = monthIndex < 2 ? year - 1 : year
    let leapDays = leap.floorDivided(by: 4) - leap.floorDivided(by: 100) + leap.floorDivided(by: 400) - 477
    return (year - 1970) * 365 + leapDays + daysBeforeMonth[monthIndex] + day - 1
  }

  /// 1 is Sunday, as in `EKWeekday`.
  static func weekday(_ number: Int) -> Int { (number + 4).modulo(7) + 1 }
}

extension TimeZone {
  func wall(ofInstant instant: Int) -> Int { instant + offset(at: instant) }

  /// Converts as RFC 5545 does: a repeated time is the first of the two, and a skipped one moves forward.
  func instant(ofWall wall: Int) -> Int {
    let before = offset(at: wall - secondsPerDay)
    if offset(at: wall - before) == before { return wall - before }
    let after = offset(at: wall + secondsPerDay)
    return wall - (offset(at: wall - after) == after ? after : before)
  }

  private func offset(at instant: Int) -> Int { secondsFromGMT(for: Date(seconds: instant)) }
}

/// Converts an item's stored times, which are instants if it has a zone and wall times if it floats.
struct TimeFrame {
  let zone: TimeZone?

  init(_ identifier: String?) { zone = identifier.map { TimeZone(identifier: $0) ?? .gmt } }

  func wall(_ stored: Int) -> Int { zone?.wall(ofInstant: stored) ?? stored }
  func stored(wall: Int) -> Int { zone?.instant(ofWall: wall) ?? wall }

  func instant(_ stored: Int, local: TimeZone) -> Int { zone == nil ? local.instant(ofWall: stored) : stored }
  func stored(instant: Int, local: TimeZone) -> Int { zone == nil ? local.wall(ofInstant: instant) : instant }
}
