// Mirrors `folded` in python/rcc/text.py, which explains the rule. Both are tested against
// tests/text_folding.json.

import Foundation

/// Returns the UTF-8 of `text` in the form that searches compare.
func folded(_ text: String) -> [UInt8] {
  let pieces = foldedPieces(text)
  return pieces.count == 1 ? pieces[0] : Array(pieces.joined())
}

/// Returns `folded(text)` in pieces, split where a dash was dropped.
func foldedPieces(_ text: String) -> [[UInt8]] {
  let isASCII = text.utf8.allSatisfy { $0 < 0x80 }
  let bytes = Array((isASCII ? text.lowercased() : foldScalars(of: text.wellFormed)).utf8)
  guard bytes.contains(UInt8(ascii: "-")) else { return [bytes] }
  func isDigit(_ index: Int) -> Bool { bytes.indices.contains(index) && (48...57).contains(bytes[index]) }
  func isDropped(_ index: Int) -> Bool {
    bytes[index] == UInt8(ascii: "-") && !(isDigit(index - 1) && isDigit(index + 1))
  }
  return bytes.indices.split(whereSeparator: isDropped).map { Array(bytes[$0]) }
}

/// The equivalences that Unicode's decompositions and categories do not give.
private let replacements = [
  "‘’‚‛ʼ´′": "'", "“”„‟«»": "\"", "−": "-",
  "æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đð": "d", "ħ": "h",
]
private let foldedScalars = Locked<[Unicode.Scalar: [Unicode.Scalar]]>([:])

/// Folds each scalar, then recomposes them, so that が stays distinct from か.
private func foldScalars(of text: String) -> String {
  var (result, piece, marks) = ("", "", 0)
  foldedScalars.update { cache in
    for scalar in text.unicodeScalars {
      if cache[scalar] == nil { cache[scalar] = fold(scalar) }
      for part in cache[scalar, default: []] {
        piece.unicodeScalars.append(part)
        marks = part.properties.canonicalCombiningClass == .notReordered ? 0 : marks + 1
        // Normalizing takes quadratic time in a run of marks, so a long run is cut into pieces.
        guard marks == 30 else { continue }
        result += piece.precomposedStringWithCanonicalMapping
        (piece, marks) = ("", 0)
      }
    }
  }
  return result + piece.precomposedStringWithCanonicalMapping
}

private func fold(_ scalar: Unicode.Scalar) -> [Unicode.Scalar] {
  let parts = replaced(scalar).decomposedStringWithCompatibilityMapping
  let caseless = parts.lowercased().uppercased().lowercased().unicodeScalars
  return caseless.filter { !isIgnored($0) }.flatMap { replaced($0).unicodeScalars }
}

private func replaced(_ scalar: Unicode.Scalar) -> String {
  if scalar.properties.generalCategory == .dashPunctuation { return "-" }
  return replacements.first { $0.key.unicodeScalars.contains(scalar) }?.value ?? String(scalar)
}

/// Whether the scalar is an accent or is invisible. Tags are kept because they spell out flag emoji.
private func isIgnored(_ scalar: Unicode.Scalar) -> Bool {
  let properties = scalar.properties
  let combiningClass = properties.canonicalCombiningClass.rawValue
  return (10...36).contains(combiningClass) || combiningClass >= 200 || properties.isVariationSelector
    || properties.generalCategory == .enclosingMark
    || (properties.generalCategory == .format && !(0xE0020...0xE007F).contains(scalar.value))
}
