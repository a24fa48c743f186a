/// The words of a search. They and the text are compared after `folded`.
struct SearchTerms {
  private let needles: [[UInt8]]

  init(_ words: [String]) {
    needles = words.map(folded).filter { !$0.isEmpty }
  }

  var isEmpty: Bool { needles.isEmpty }

  /// Returns whether every word is in `text` or `more`. It calls `more` only if `text` lacks a word.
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
}
