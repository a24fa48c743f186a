import CoreLocation
import EventKit
import Foundation

extension Alarm {
  private static let longestOffset = Int(Int32.max)

  /// Returns nil for a location alarm, which becomes a `Place` instead, and for one that sends an e-mail. A
  /// record could not say what would be lost with that one, so edits leave it alone, as they do in a folder.
  init?(_ alarm: EKAlarm) {
    if Place(alarm) != nil || alarm.type == .email { return nil }
    if let date = alarm.absoluteDate {
      self.init(at: date.instant)
    } else {
      self.init(offset: wholeNumber(alarm.relativeOffset) ?? 0)
    }
  }

  /// Returns the time alarms, sorted, because EventKit's order varies.
  static func all(in alarms: [EKAlarm]) -> [Alarm] {
    alarms.compactMap { Alarm($0) }.sorted { $0.rank < $1.rank }
  }

  private var rank: (Int, Int) { (at ?? Int.min, offset ?? 0) }

  func makeAlarm() throws -> EKAlarm {
    if let at, offset == nil { return EKAlarm(absoluteDate: try Date(checking: at)) }
    guard let offset, at == nil else {
      throw Failure(.invalidArgument, "An alarm needs exactly one of an offset and a time.")
    }
    try require(offset.magnitude <= Self.longestOffset, "An alarm's offset is too large.")
    return EKAlarm(relativeOffset: TimeInterval(offset))
  }
}

extension Place {
  init?(_ alarm: EKAlarm) {
    guard alarm.proximity == .enter || alarm.proximity == .leave else { return nil }
    let location = alarm.structuredLocation
    self.init(
      title: location?.title?.wellFormed ?? "",
      proximity: alarm.proximity == .enter ? .arrive : .leave, geo: Geo(location))
  }

  /// Returns the location alarm that sorts first. The protocol carries only one, and EventKit's order varies.
  static func first(in alarms: [EKAlarm]) -> Place? {
    alarms.compactMap { Place($0) }.min {
      ($0.title, $0.proximity.rawValue) < ($1.title, $1.proximity.rawValue)
    }
  }

  func makeAlarm() throws -> EKAlarm {
    let alarm = EKAlarm(relativeOffset: 0)
    alarm.structuredLocation = try makeLocation(title: title, geo: geo)
    alarm.proximity = proximity == .arrive ? .enter : .leave
    return alarm
  }
}

extension Geo {
  init?(_ location: EKStructuredLocation?) {
    guard let location, let point = location.geoLocation?.coordinate else { return nil }
    self.init(latitude: point.latitude, longitude: point.longitude, radius: location.radius)
    if !(0..<Double.infinity).contains(radius) { radius = 0 }
    guard isOnEarth else { return nil }
  }

  fileprivate var isOnEarth: Bool { abs(latitude) <= 90 && abs(longitude) <= 180 && radius >= 0 }
}

func makeLocation(title: String, geo: Geo?) throws -> EKStructuredLocation {
  let location = EKStructuredLocation(title: title)
  if let geo {
    try require(geo.isOnEarth, "A latitude, longitude or radius is out of range.")
    location.geoLocation = CLLocation(latitude: geo.latitude, longitude: geo.longitude)
    location.radius = geo.radius
  }
  return location
}
