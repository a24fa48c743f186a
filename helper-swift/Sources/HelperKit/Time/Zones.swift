import Foundation

/// Fixed for the life of the process: the supervisor starts a new helper when the zone changes.
let localZone = TimeZone.current

extension TimeZone {
  /// From an IANA name, or a bare offset such as `+05:30`.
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

  /// Foundation calls UTC `GMT`, and a bare offset `GMT+0530`.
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

  /// As RFC 5545 has it: the first of a repeated time, and a skipped one by the offset before it.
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
