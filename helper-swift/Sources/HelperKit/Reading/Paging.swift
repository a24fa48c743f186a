import Foundation

/// Compares by UTF-8 bytes, as the protocol orders ids and slots. `String`'s own order is different.
func precedes(_ first: String?, _ second: String?) -> Bool {
  (first ?? "").utf8.lexicographicallyPrecedes((second ?? "").utf8)
}

extension ScanKey {
  static func < (first: ScanKey, second: ScanKey) -> Bool {
    guard first.at == second.at else {
      guard let at = first.at else { return false }
      return second.at.map { at < $0 } ?? true
    }
    guard first.id.utf8.elementsEqual(second.id.utf8) else { return precedes(first.id, second.id) }
    return precedes(first.slot, second.slot)
  }
}

extension Scan {
  var selection: PartSelection { PartSelection(parts: parts, notesLimit: notesLimit) }

  func validate() throws {
    try require(limit ?? 0 >= 0 && notesLimit ?? 0 >= 0, "A limit cannot be negative.")
  }
}

extension ScanCall {
  /// Identifies what the scan selects, whichever page it asks for.
  func query() throws -> Data {
    var whole = scan
    (whole.after, whole.limit) = (nil, nil)
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    return try encoder.encode(Self(scan: whole, filter: filter))
  }
}

extension Page {
  /// Appends the row, or sets `hasMore` without building the row if the page is full.
  mutating func appendIfRoom(_ row: @autoclosure () -> Row, limit: Int?) {
    if items.count == limit { hasMore = true } else { items.append(row()) }
  }
}
