import Foundation

/// A UUID-shaped identifier that encodes its record's key, so that no lookup table is needed.
struct Identifier {
  /// Keeps slots before 1970 positive, and zero free to mean "no slot".
  private static let slotBias = 1 << 46

  var key: Int
  var generation: Int
  var slot: Int?

  static func newKey() -> Int { Int.random(in: 1..<1 << 62) }

  var text: String {
    let tail = slot.map { $0 + Self.slotBias } ?? 0
    return [(key >> 32, 8), (key >> 16 & 0xFFFF, 4), (key & 0xFFFF, 4), (generation, 4), (tail, 12)]
      .map { value, width in
        let digits = String(value, radix: 16, uppercase: true)
        return String(repeating: "0", count: max(0, width - digits.utf8.count)) + digits
      }
      .joined(separator: "-")
  }

  /// The suffix of a detached occurrence: `/RID=` and the slot in seconds since 2001.
  static func suffix(forSlot slot: Int) -> String {
    "/RID=\(slot - Int(Date.timeIntervalBetween1970AndReferenceDate))"
  }

  static func splittingSuffix(_ text: String) -> (base: String, slot: Int?) {
    guard let mark = text.range(of: "/RID=", options: .backwards),
      let seconds = Int(text[mark.upperBound...]), seconds.magnitude < slotBias
    else { return (text, nil) }
    return (String(text[..<mark.lowerBound]), seconds + Int(Date.timeIntervalBetween1970AndReferenceDate))
  }
}

extension Identifier {
  init?(_ text: String) {
    let parts = text.split(separator: "-").compactMap { Int($0, radix: 16) }
    guard text.utf8.count == 36, parts.count == 5 else { return nil }
    self.init(
      key: parts[0] << 32 | parts[1] << 16 | parts[2], generation: parts[3],
      slot: parts[4] == 0 ? nil : parts[4] - Self.slotBias)
  }
}
