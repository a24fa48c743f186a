/// The hours from 08:00 to 18:00, Monday to Friday. They are used only to size queries, so ignoring DST is
/// harmless.
struct WorkingHours {
  private static let opening = 8 * 3600
  private static let length = 10 * 3600
  private static let week = 7 * secondsPerDay

  /// The instant of 08:00 on Monday 5 January 1970.
  private let origin: Int

  init(utcOffset: Int) {
    origin = 4 * secondsPerDay + Self.opening - utcOffset
  }

  func contains(_ instant: Int) -> Bool {
    let (_, day, second) = position(of: instant)
    return day < 5 && second < Self.length
  }

  /// Returns the next instant at which `contains` may change.
  func boundary(after instant: Int) -> Int {
    instant - position(of: instant).second + (contains(instant) ? Self.length : secondsPerDay)
  }

  func seconds(in range: Range<Int>) -> Int {
    seconds(before: range.upperBound) - seconds(before: range.lowerBound)
  }

  private func seconds(before instant: Int) -> Int {
    let (week, day, second) = position(of: instant)
    return (5 * week + min(day, 5)) * Self.length + (day < 5 ? min(second, Self.length) : 0)
  }

  private func position(of instant: Int) -> (week: Int, day: Int, second: Int) {
    let week = (instant - origin).flooredQuotient(Self.week)
    let rest = instant - origin - week * Self.week
    return (week, rest / secondsPerDay, rest % secondsPerDay)
  }
}

/// Estimates how many occurrences start per second. Working hours have their own rate, because an empty night
/// predicts nothing about the next morning.
struct EventDensity {
  /// The rate assumed for working hours until some have been scanned: 100 occurrences a day.
  private static let defaultWorkingRate = 1.0 / 360
  /// The rate assumed for other hours, as a fraction of the working rate.
  private static let defaultOtherShare = 1.0 / 16

  private let hours: WorkingHours
  private let working: Double
  private let other: Double

  /// `known` is how many of the history's starts are in working hours, if the caller has counted them.
  init(of history: ScanHistory, _ hours: WorkingHours, atWork known: Int? = nil) {
    let seconds = hours.seconds(in: history.range)
    let count = known ?? history.starts.lazy.filter(hours.contains).count
    let outside = Self.rate(history.starts.count - count, in: history.range.count - seconds)
    self.hours = hours
    working = Self.rate(count, in: seconds) ?? max(Self.defaultWorkingRate, outside ?? 0)
    other = outside ?? working * Self.defaultOtherShare
  }

  /// Returns the observed rate plus one standard deviation, so that windows tend to be too short rather than
  /// too long. Returns nil if no time was observed.
  private static func rate(_ count: Int, in seconds: Int) -> Double? {
    seconds > 0 ? (Double(count) + Double(count).squareRoot() + 1) / Double(seconds) : nil
  }

  /// Estimates the seconds from `start` in which `count` occurrences begin, up to `longestWindow`.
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
