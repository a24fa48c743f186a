let secondsPerDay = 86_400

/// A day in the proleptic Gregorian calendar. Plain arithmetic is much faster than `Calendar`, and does not
/// depend on the user's choice of calendar.
struct Day: Equatable {
  let year: Int
  let month: Int
  let day: Int

  // Years are counted from March, which puts the leap day last, in eras of 400 years.
  private static let daysPerEra = 146_097
  private static let eraStartToEpoch = 719_468

  init?(year: Int, month: Int, day: Int) {
    guard (1...9999).contains(year), (1...12).contains(month), (1...31).contains(day) else {
      return nil
    }
    (self.year, self.month, self.day) = (year, month, day)
    guard Day(number: number) == self else { return nil }
  }

  /// Creates the day that is `number` days after 1 January 1970.
  init(number: Int) {
    let shifted = number + Self.eraStartToEpoch
    let era = shifted.flooredQuotient(Self.daysPerEra)
    let dayOfEra = shifted - era * Self.daysPerEra
    let leapDays = dayOfEra / 1460 - dayOfEra / 36_524 + dayOfEra / 146_096
    let yearOfEra = (dayOfEra - leapDays) / 365
    let dayOfYear = dayOfEra - Self.daysBefore(yearOfEra: yearOfEra)
    let monthsSinceMarch = (5 * dayOfYear + 2) / 153
    day = dayOfYear - Self.daysBefore(monthsSinceMarch: monthsSinceMarch) + 1
    month = (monthsSinceMarch + 2) % 12 + 1
    year = era * 400 + yearOfEra + (month <= 2 ? 1 : 0)
  }

  /// Parses a day such as `2027-03-18`.
  init(parsing text: String) throws {
    guard let day = Day(digits: text.filter { $0 != "-" }.utf8), day.text == text else {
      throw Failure(.invalidArgument, "\(quoted(text)) is not a day such as 2027-03-18.")
    }
    self = day
  }

  /// Parses a day such as `20270318`.
  init?(digits: some Collection<UInt8>) {
    guard digits.count == 8, let value = Int(digits: digits) else { return nil }
    self.init(year: value / 10_000, month: value / 100 % 100, day: value % 100)
  }

  var number: Int {
    let marchYear = month <= 2 ? year - 1 : year
    let era = marchYear.flooredQuotient(400)
    let dayOfYear = Self.daysBefore(monthsSinceMarch: (month + 9) % 12) + day - 1
    let dayOfEra = Self.daysBefore(yearOfEra: marchYear - era * 400) + dayOfYear
    return era * Self.daysPerEra + dayOfEra - Self.eraStartToEpoch
  }

  var next: Day { Day(number: number + 1) }
  var text: String { "\(year.padded(to: 4))-\(month.padded(to: 2))-\(day.padded(to: 2))" }
  var digits: String { (year * 10_000 + month * 100 + day).padded(to: 8) }

  private static func daysBefore(yearOfEra year: Int) -> Int { year * 365 + year / 4 - year / 100 }
  private static func daysBefore(monthsSinceMarch month: Int) -> Int { (153 * month + 2) / 5 }
}

extension Int {
  /// Parses 1 to 18 ASCII digits. Returns nil for anything else.
  init?(digits: some Collection<UInt8>) {
    let zero = UInt8(ascii: "0")
    guard (1...18).contains(digits.count), digits.allSatisfy({ $0 &- zero < 10 }) else {
      return nil
    }
    self = digits.reduce(0) { $0 * 10 + Int($1 - zero) }
  }

  func flooredQuotient(_ divisor: Int) -> Int {
    self / divisor - (self % divisor < 0 ? 1 : 0)
  }

  func padded(to width: Int) -> String {
    let text = String(self)
    return String(repeating: "0", count: Swift.max(0, width - text.utf8.count)) + text
  }

  func clamped(to range: ClosedRange<Int>) -> Int {
    Swift.min(Swift.max(self, range.lowerBound), range.upperBound)
  }
}
