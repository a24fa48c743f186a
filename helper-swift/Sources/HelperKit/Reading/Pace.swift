/// 08:00 to 18:00, Monday to Friday. It only ever sizes a query, so one UTC offset serves all year.
struct WorkingHours {
  private static let opening = 8 * 3600
  private static let length = 10 * 3600
  private static let week = 7 * secondsPerDay

  /// The opening of some Monday. 1970 began on a Thursday.
  private let origin: Int

  init(utcOffset: Int) {
    origin = 4 * secondsPerDay + Self.opening - utcOffset
  }

  func contains(_ instant: Int) -> Bool {
    let (_, day, second) = place(of: instant)
    return day < 5 && second < Self.length
  }

  /// The next instant at which `contains` may change.
  func boundary(after instant: Int) -> Int {
    instant - place(of: instant).second + (contains(instant) ? Self.length : secondsPerDay)
  }

  func seconds(in range: Range<Int>) -> Int {
    seconds(before: range.upperBound) - seconds(before: range.lowerBound)
  }

  private func seconds(before instant: Int) -> Int {
    let (week, day, second) = place(of: instant)
    return (5 * week + min(day, 5)) * Self.length + (day < 5 ? min(second, Self.length) : 0)
  }

  private func place(of instant: Int) -> (week: Int, day: Int, second: Int) {
    let week = (instant - origin).flooredQuotient(Self.week)
    let rest = instant - origin - week * Self.week
    return (week, rest / secondsPerDay, rest % secondsPerDay)
  }
}

/// How many occurrences begin in a second. An empty night says nothing of the morning after it, so
/// working hours have a rate of their own.
struct Pace {
  /// Until seen, working hours are taken to be very busy: 100 a day.
  private static let busy = 1.0 / 360
  /// And other hours this much quieter.
  private static let quiet = 1.0 / 16

  private let hours: WorkingHours
  private let working: Double
  private let other: Double

  init(of survey: Survey, _ hours: WorkingHours) {
    let seconds = hours.seconds(in: survey.range)
    let count = survey.starts.lazy.filter(hours.contains).count
    let outside = Self.rate(survey.starts.count - count, in: survey.range.count - seconds)
    self.hours = hours
    working = Self.rate(count, in: seconds) ?? max(Self.busy, outside ?? 0)
    other = outside ?? working * Self.quiet
  }

  /// It errs high, by the sample's own uncertainty, so that a window errs short.
  private static func rate(_ count: Int, in seconds: Int) -> Double? {
    seconds > 0 ? (Double(count) + Double(count).squareRoot() + 1) / Double(seconds) : nil
  }

  /// How long `count` occurrences may take to begin, up to the longest window.
  func seconds(toFind count: Int, from start: Int) -> Int {
    var (instant, left) = (start, Double(count))
    while instant - start < longestWindow {
      let (rate, end) = (hours.contains(instant) ? working : other, hours.boundary(after: instant))
      let expected = rate * Double(end - instant)
      if expected >= left { return instant + Int(left / rate) - start }
      (instant, left) = (end, left - expected)
    }
    return longestWindow
  }
}
