import Foundation

/// The years 1 to 9999 in seconds since 1970, less a margin for zone offsets. Arithmetic on these cannot
/// overflow.
let supportedInstants = -62_135_424_000...253_402_041_600

/// Rounds down. Returns nil for NaN, or for a value too large to be a date.
func wholeNumber(_ value: Double) -> Int? {
  abs(value) < 1e12 ? Int(value.rounded(.down)) : nil
}

extension Date {
  init(instant: Int) {
    self.init(timeIntervalSince1970: Double(instant))
  }

  /// Creates a date from an instant in a request. Throws if it is out of range.
  init(checking instant: Int) throws {
    try require(supportedInstants.contains(instant), "\(instant) is outside the years 1 to 9999.")
    self.init(instant: instant)
  }

  var instant: Int {
    let seconds = timeIntervalSince1970
    let whole = wholeNumber(seconds) ?? (seconds < 0 ? Int.min : Int.max)
    return whole.clamped(to: supportedInstants)
  }
}

/// Returns a request's range, clamped to `supportedInstants`. Throws if it ends before it starts.
func supportedRange(start: Int, end: Int) throws -> Range<Int> {
  try require(start <= end, "The range ends before it starts.")
  return start.clamped(to: supportedInstants)..<end.clamped(to: supportedInstants)
}

/// A local date and time, with no zone.
struct WallTime {
  /// Seconds since 1970, counted as if the time were UTC.
  let seconds: Int

  var day: Day { Day(number: seconds.flooredQuotient(secondsPerDay)) }
  var hour: Int { secondOfDay / 3600 }
  var minute: Int { secondOfDay / 60 % 60 }
  var second: Int { secondOfDay % 60 }

  private var secondOfDay: Int { seconds - seconds.flooredQuotient(secondsPerDay) * secondsPerDay }
}

extension WallTime {
  init?(day: Day, hour: Int, minute: Int, second: Int) {
    guard (0..<24).contains(hour), (0..<60).contains(minute), (0..<60).contains(second) else {
      return nil
    }
    let timeOfDay = hour * 3600 + minute * 60 + second
    self.init(seconds: day.number * secondsPerDay + timeOfDay)
  }
}
