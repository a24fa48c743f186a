import Foundation

/// An occurrence's original start according to its series' rule: its RECURRENCE-ID in RFC 5545.
struct Slot: Hashable {
  enum Form { case zoned, floating, allDay }

  let form: Form
  /// Seconds since 1970. For an all-day slot, this is local midnight.
  let instant: Int

  init(form: Form, instant: Int) {
    self.form = form
    self.instant = form == .allDay ? localZone.start(of: localZone.day(at: instant)) : instant
  }

  /// Parses `20270315T090000Z` (zoned), `20270315T100000` (floating) or `20270315` (all-day).
  init(parsing text: String) throws {
    let malformed = Failure(.invalidArgument, "\(quoted(text)) is not a slot such as 20270315T090000Z.")
    let bytes = Array(text.utf8)
    guard let day = Day(digits: bytes.prefix(8)) else { throw malformed }
    if bytes.count == 8 {
      self.init(form: .allDay, instant: localZone.start(of: day))
      return
    }
    let isZoned = bytes.last == UInt8(ascii: "Z")
    guard bytes.count == (isZoned ? 16 : 15), bytes[8] == UInt8(ascii: "T"),
      let time = Int(digits: bytes[9..<15]),
      let wall = WallTime(
        day: day, hour: time / 10_000, minute: time / 100 % 100, second: time % 100)
    else { throw malformed }
    self.init(
      form: isZoned ? .zoned : .floating,
      instant: isZoned ? wall.seconds : localZone.instant(of: wall))
  }

  var wallTime: WallTime {
    form == .zoned ? WallTime(seconds: instant) : localZone.wallTime(at: instant)
  }

  var text: String {
    let wall = wallTime
    if form == .allDay { return wall.day.digits }
    let time = (wall.hour * 10_000 + wall.minute * 100 + wall.second).padded(to: 6)
    return "\(wall.day.digits)T\(time)\(form == .zoned ? "Z" : "")"
  }

  /// The last second that this slot covers when it is a rule's inclusive `until`.
  var lastInstant: Int {
    form == .allDay ? localZone.start(of: wallTime.day.next) - 1 : instant
  }
}
