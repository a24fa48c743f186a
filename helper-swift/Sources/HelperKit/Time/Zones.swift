import Foundation

/// The Mac's time zone, fixed for the life of the process. The Python side restarts the helper when the zone
/// changes.
let localZone = TimeZone.current

extension TimeZone {
  /// Returns the zone with this IANA name, or with a fixed offset such as `+05:30`.
  static func named(_ name: String) throws -> TimeZone {
    guard let zone = fixedOffset(name) ?? TimeZone(identifier: name) else {
      throw Failure(.invalidArgument, "This Mac knows no time zone named \(quoted(name)).")
    }
    return zone
  }

  private static func fixedOffset(_ name: String) -> TimeZone? {
    let bytes = Array(name.utf8)
    guard bytes.count == 6, name.hasPrefix("+") || name.hasPrefix("-"),
      bytes[3] == UInt8(ascii: ":"),
      let hours = Int(digits: bytes[1...2]), let minutes = Int(digits: bytes[4...5]), minutes < 60
    else { return nil }
    let seconds = hours * 3600 + minutes * 60
    return TimeZone(secondsFromGMT: name.hasPrefix("-") ? -seconds : seconds)
  }

  /// The zone's name on the wire: `UTC` and `+05:30` where Foundation says `GMT` and `GMT+0530`.
  var wireName: String {
    let name = identifier
    guard name.hasPrefix("GMT") || name.hasPrefix("UTC") else { return name }
    let offset = secondsFromGMT()
    if offset == 0 { return "UTC" }
    let minutes = abs(offset) / 60
    let sign = offset < 0 ? "-" : "+"
    return "\(sign)\((minutes / 60).padded(to: 2)):\((minutes % 60).padded(to: 2))"
  }

  func wallTime(at instant: Int) -> WallTime {
    WallTime(seconds: instant + offset(at: instant))
  }

  /// Converts a wall time as RFC 5545 does: a repeated time is the first of the two, and a skipped time uses
  /// the offset from before the change.
  func instant(of wall: WallTime) -> Int {
    let before = offset(at: wall.seconds - secondsPerDay)
    if offset(at: wall.seconds - before) == before { return wall.seconds - before }
    let after = offset(at: wall.seconds + secondsPerDay)
    return wall.seconds - (offset(at: wall.seconds - after) == after ? after : before)
  }

  func day(at instant: Int) -> Day {
    wallTime(at: instant).day
  }

  func start(of day: Day) -> Int {
    instant(of: WallTime(seconds: day.number * secondsPerDay))
  }

  private func offset(at instant: Int) -> Int {
    secondsFromGMT(for: Date(instant: instant))
  }
}
