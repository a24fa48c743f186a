/// Ids and slots are ordered by their UTF-8 bytes, which `String`'s own order is not.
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
  var detail: Detail { Detail(parts: parts, notesLimit: notesLimit) }

  func validate() throws {
    try require(limit ?? 0 >= 0 && notesLimit ?? 0 >= 0, "A limit cannot be negative.")
  }
}

extension Page {
  /// A row that does not fit only shows that there are more, so it is never built.
  mutating func offer(_ row: @autoclosure () -> Row, limit: Int?) {
    if items.count == limit { hasMore = true } else { items.append(row()) }
  }
}
