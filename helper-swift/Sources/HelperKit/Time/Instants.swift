import Foundation

/// Years 1 to 9999, less a margin for zone offsets. Arithmetic on these cannot overflow.
let supportedInstants = -62_135_424_000...253_402_041_600

/// Rounds down. Nil for what is not a number, or is beyond any calendar.
func wholeNumber(_ value: Double) -> Int? {
  abs(value) < 1e12 ? Int(value.rounded(.down)) : nil
}

extension Date {
  init(instant: Int) {
    self.init(timeIntervalSince1970: Double(instant))
  }

  /// For an instant that a caller sent.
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

/// A caller's range, cut to the instants that exist.
func supportedRange(start: Int, end: Int) throws -> Range<Int> {
  try require(start <= end, "The range ends before it starts.")
  return start.clamped(to: supportedInstants)..<end.clamped(to: supportedInstants)
}

/// What a clock on the wall shows.
struct WallTime {
  /// As if the clock were in UTC.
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
