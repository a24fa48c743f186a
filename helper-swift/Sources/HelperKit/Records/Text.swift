import Foundation

extension String {
  /// An `NSString` can hold half a surrogate pair. Its UTF-8 view replaces that with U+FFFD.
  var wellFormed: String {
    var text = self
    text.makeContiguousUTF8()
    return text
  }

  /// Well formed, and nil if empty.
  var present: String? { isEmpty ? nil : wellFormed }

  func prefix(scalars count: Int) -> String {
    String(String.UnicodeScalarView(unicodeScalars.prefix(count)))
  }
}
