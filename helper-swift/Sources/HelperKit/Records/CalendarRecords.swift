import CoreGraphics
import EventKit
import Foundation

extension Source {
  init(_ source: EKSource) {
    let types: [EKSourceType: String] = [
      .local: "local", .exchange: "exchange", .calDAV: "caldav", .mobileMe: "mobileme",
      .subscribed: "subscribed", .birthdays: "birthdays",
    ]
    self.init(
      id: source.sourceIdentifier, title: source.title.wellFormed,
      type: types[source.sourceType] ?? "unknown")
  }
}

extension CalendarRecord {
  init(_ calendar: EKCalendar, defaults: [Kind: String]) {
    let id = calendar.calendarIdentifier
    self.init(
      id: id, title: calendar.title.wellFormed,
      sourceId: calendar.source?.sourceIdentifier ?? "", holds: calendar.kinds,
      defaultFor: Kind.allCases.filter { defaults[$0] == id },
      color: calendar.cgColor.flatMap { hexText(of: $0) },
      writable: calendar.allowsContentModifications, immutable: calendar.isImmutable)
  }
}

extension Store {
  var defaultCalendarIds: [Kind: String] {
    var ids: [Kind: String] = [:]
    for kind in grantedKinds {
      let calendar =
        kind == .event
        ? eventKit.defaultCalendarForNewEvents : eventKit.defaultCalendarForNewReminders()
      ids[kind] = calendar?.calendarIdentifier
    }
    return ids
  }
}

private func hexText(of color: CGColor) -> String? {
  guard let space = CGColorSpace(name: CGColorSpace.sRGB),
    let components = color.converted(to: space, intent: .defaultIntent, options: nil)?.components,
    components.count >= 3
  else { return nil }
  let value = components.prefix(3).reduce(0) { (value: Int, component: CGFloat) in
    value << 8 | (wholeNumber(Double(component) * 255 + 0.5) ?? 0).clamped(to: 0...255)
  }
  return String(format: "#%06X", UInt32(value))
}

func makeColor(hex text: String) throws -> CGColor {
  let digits = text.dropFirst()
  guard text.hasPrefix("#"), digits.count == 6, digits.allSatisfy({ $0.isHexDigit }),
    let value = Int(digits, radix: 16)
  else { throw Failure(.invalidArgument, "\(quoted(text)) is not a colour such as #FF8800.") }
  func component(_ shift: Int) -> CGFloat { CGFloat((value >> shift) & 0xFF) / 255 }
  return CGColor(srgbRed: component(16), green: component(8), blue: component(0), alpha: 1)
}
