import Foundation

extension String {
  /// The string with any unpaired surrogate, which an `NSString` can hold, replaced by U+FFFD.
  var wellFormed: String {
    var text = self
    text.makeContiguousUTF8()
    return text
  }

  /// The well-formed string, or nil if it is empty.
  var nonEmpty: String? { isEmpty ? nil : wellFormed }

  func prefix(scalars count: Int) -> String {
    String(String.UnicodeScalarView(unicodeScalars.prefix(count)))
  }
}
