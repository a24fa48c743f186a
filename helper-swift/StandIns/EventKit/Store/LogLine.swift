import Foundation

/// One record in the log: `TAG KEY FROM TO CHECKSUM JSON`. The index is built from the first five
/// fields, so opening a store decodes no JSON.
struct LogLine {
  enum Tag: UInt8 {
    case event = 0x45  // E
    case openReminder = 0x52  // R
    case completedReminder = 0x43  // C
    case removal = 0x58  // X
    case settings = 0x53  // S
  }

  var tag: Tag
  var key: Int
  /// Bounds on the times that an event or series covers.
  var from: Int
  var to: Int
  var externalIdChecksum: Int
  /// Where the JSON lies in the log.
  var body: Range<Int>

  /// CRC-32, as zlib computes it.
  static func checksum(_ text: String) -> Int {
    var crc = UInt32.max
    for byte in text.utf8 {
      crc ^= UInt32(byte)
      for _ in 0..<8 { crc = crc >> 1 ^ (crc & 1 == 1 ? 0xEDB8_8320 : 0) }
    }
    return Int(~crc)
  }

  static func encode(_ settings: Settings) throws -> Data { try encode(.settings, [0, 0, 0, 0], settings) }

  static func encode(_ item: StoredItem?, key: Int) throws -> Data {
    switch item {
    case .event(let event):
      try encode(.event, [key, event.extent.from, event.extent.to, checksum(event.externalId)], event)
    case .reminder(let reminder):
      try encode(
        reminder.completed ? .completedReminder : .openReminder, [key, 0, 0, checksum(reminder.externalId)],
        reminder)
    case nil:
      try encode(.removal, [key, 0, 0, 0], [String: Int]())
    }
  }

  private static func encode(_ tag: Tag, _ numbers: [Int], _ body: some Encodable) throws -> Data {
    let header = "\(UnicodeScalar(tag.rawValue)) \(numbers.map(String.init).joined(separator: " ")) "
    return try Data(header.utf8) + JSONEncoder().encode(body) + [UInt8(ascii: "\n")]
  }
}

extension LogLine {
  /// Nil for anything but a record, such as the torn line of a writer that was killed.
  init?(_ bytes: UnsafeRawBufferPointer, at offset: Int) {
    guard let tag = bytes.first.flatMap(Tag.init) else { return nil }
    var position = 2
    func number() -> Int? {
      var (value, sign) = (0, 1)
      while position < bytes.count {
        let byte = bytes[position]
        position += 1
        switch byte {
        case UInt8(ascii: " "): return value &* sign
        case UInt8(ascii: "-"): sign = -1
        default: value = value &* 10 &+ Int(byte) &- 48
        }
      }
      return nil
    }
    guard let key = number(), let from = number(), let to = number(), let checksum = number() else {
      return nil
    }
    self.init(
      tag: tag, key: key, from: from, to: to, externalIdChecksum: checksum,
      body: offset + position..<offset + bytes.count)
  }
}
