/// The words of a search. They and the text are compared after `folded`.
struct SearchTerms {
  private let needles: [Needle]

  init(_ words: [String]) {
    needles = words.map(Needle.init).filter { !$0.joined.isEmpty }
  }

  var isEmpty: Bool { needles.isEmpty }

  /// Returns whether every word is in `text` or `more`. It calls `more` only if `text` lacks a word.
  func allAppear(in text: @autoclosure () -> [String?], or more: () -> String? = { nil }) -> Bool {
    if isEmpty { return true }
    let missing = Self.missing(needles, from: text())
    return missing.isEmpty || Self.missing(missing, from: [more()]).isEmpty
  }

  private static func missing(_ needles: [Needle], from fields: [String?]) -> [Needle] {
    let haystacks = fields.compactMap { $0.map(folded) }
    return needles.filter { needle in !haystacks.contains(where: needle.appears) }
  }
}

/// One word of a search. It mirrors `find_word` in python/rcc/text.py, which explains the rule.
private struct Needle {
  let joined: [UInt8]
  /// The word with a space for each dash, if it has any.
  private let spaced: [UInt8]?

  init(_ word: String) {
    let pieces = foldedPieces(word)
    joined = Array(pieces.joined())
    spaced = pieces.count > 1 ? Array(pieces.joined(separator: [UInt8(ascii: " ")])) : nil
  }

  func appears(in haystack: [UInt8]) -> Bool {
    haystack.indices.contains { start in
      guard haystack[start] == joined[0] else { return false }
      if haystack[start...].starts(with: joined) { return true }
      guard let spaced, haystack[start...].starts(with: spaced) else { return false }
      return start == 0 || !Self.isLetterOrDigit(haystack[start - 1])
    }
  }

  private static func isLetterOrDigit(_ byte: UInt8) -> Bool {
    (UInt8(ascii: "a")...UInt8(ascii: "z")).contains(byte)
      || (UInt8(ascii: "0")...UInt8(ascii: "9")).contains(byte)
  }
}
