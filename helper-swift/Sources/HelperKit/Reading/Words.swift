import Foundation

/// Words to find in text, whatever their case, accents or width.
struct Words {
  private let needles: [[UInt8]]

  init(_ words: [String]) {
    needles = words.map(Self.folded).filter { !$0.isEmpty }
  }

  var isEmpty: Bool { needles.isEmpty }

  /// Whether each word is in `text`, or failing that in `more`, which is only then read.
  func allAppear(in text: @autoclosure () -> [String?], or more: () -> String? = { nil }) -> Bool {
    if isEmpty { return true }
    let missing = Self.missing(needles, from: text())
    return missing.isEmpty || Self.missing(missing, from: [more()]).isEmpty
  }

  private static func missing(_ needles: [[UInt8]], from fields: [String?]) -> [[UInt8]] {
    let haystacks = fields.compactMap { $0.map(folded) }
    return needles.filter { needle in !haystacks.contains { contains(needle, in: $0) } }
  }

  private static func contains(_ needle: [UInt8], in haystack: [UInt8]) -> Bool {
    guard needle.count <= haystack.count else { return false }
    return (0...haystack.count - needle.count).contains { start in
      haystack[start] == needle[0] && haystack[start...].starts(with: needle)
    }
  }

  private static func folded(_ text: String) -> [UInt8] {
    let bytes = Array(text.utf8)
    if bytes.allSatisfy({ $0 < 0x80 }) {
      let capitals = UInt8(ascii: "A")...UInt8(ascii: "Z")
      return bytes.map { capitals.contains($0) ? $0 | 0x20 : $0 }
    }
    // Decomposing separates the accents and narrows wide forms. Going by way of capitals makes
    // "ß" equal "ss", and the two lower-case sigmas each other.
    var plain = String.UnicodeScalarView()
    for scalar in text.wellFormed.decomposedStringWithCompatibilityMapping.unicodeScalars
    where scalar.properties.canonicalCombiningClass == .notReordered {
      plain.append(scalar)
    }
    return Array(String(plain).lowercased().uppercased().lowercased().utf8)
  }
}
