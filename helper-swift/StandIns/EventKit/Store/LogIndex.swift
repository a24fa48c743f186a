import Foundation

/// Finds records in the log. It keeps every version, so a store can go on reading the log as it
/// stood at an earlier `revision`, which is a count of lines.
final class LogIndex {
  private struct Entry {
    var line: LogLine
    var previous: Int?
    var replacedBy = Int.max
  }

  private static let bucketSeconds = 7 * secondsPerDay
  private static let chunkBytes = 1 << 20

  private let log: any AppendOnlyLog
  private let decoder = JSONDecoder()
  private var bytesRead = 0
  private var uncommitted: [LogLine] = []
  private var entries: [Entry] = []
  private var latestByKey: [Int: Int] = [:]
  private var shortEventsByStart: [Int: [Int]] = [:]
  private var longEvents: [Int] = []
  private var reminders: [Int] = []
  private var byExternalIdChecksum: [Int: [Int]] = [:]
  /// Caches decoded series and reminders, which most queries would otherwise decode again.
  private var decoded: [Int: StoredItem] = [:]
  private var decodedSettings: (position: Int, value: Settings)?

  init(_ log: any AppendOnlyLog) { self.log = log }

  var revision: Int { entries.count }

  func catchUp() {
    let size = log.size
    var length = Self.chunkBytes
    while bytesRead < size {
      let end = min(size, bytesRead + length)
      let used = log.read(bytesRead..<end).withUnsafeBytes(readLines)
      if used == 0 && end == size { return }
      if used == 0 { length *= 2 }
      bytesRead += used
    }
  }

  func settings(at revision: Int) -> Settings? {
    guard let position = position(ofKey: 0, at: revision) else { return nil }
    if decodedSettings?.position != position { decodedSettings = (position, decode(position)) }
    return decodedSettings?.value
  }

  func settingsChanged(since revision: Int) -> Bool { latestByKey[0] ?? 0 >= revision }

  func item(_ key: Int, at revision: Int) -> StoredItem? { position(ofKey: key, at: revision).flatMap(item) }

  func items(externalId: String, at revision: Int) -> [StoredItem] {
    (byExternalIdChecksum[Int(LogLine.checksum(externalId))] ?? []).filter { isCurrent($0, at: revision) }
      .compactMap(item).filter { $0.externalId == externalId }
  }

  func events(near range: ClosedRange<Int>, at revision: Int) -> [StoredEvent] {
    let buckets = Self.bucket(range.lowerBound) - 1...Self.bucket(range.upperBound)
    return (buckets.flatMap { shortEventsByStart[$0] ?? [] } + longEvents)
      .filter {
        entries[$0].line.from <= range.upperBound && entries[$0].line.to >= range.lowerBound
          && isCurrent($0, at: revision)
      }
      .compactMap { item($0)?.event }
  }

  func reminders(completed: Bool?, at revision: Int) -> [StoredReminder] {
    let unwanted: LogLine.Tag? = completed.map { $0 ? .openReminder : .completedReminder }
    return reminders.filter { entries[$0].line.tag != unwanted && isCurrent($0, at: revision) }
      .compactMap { item($0)?.reminder }
  }

  private static func bucket(_ time: Int) -> Int { time.floorDivided(by: bucketSeconds) }

  private func readLines(_ bytes: UnsafeRawBufferPointer) -> Int {
    guard let base = bytes.baseAddress else { return 0 }
    var start = 0
    while let newline = memchr(base + start, 0x0A, bytes.count - start) {
      let end = UnsafeRawPointer(newline) - base
      let line = UnsafeRawBufferPointer(rebasing: bytes[start..<end])
      if line.last == UInt8(ascii: "}") {
        if let record = LogLine(line, at: bytesRead + start) { uncommitted.append(record) }
      } else {
        // The other line is `begin`, perhaps glued to what a killed writer left unfinished.
        if line.elementsEqual("commit".utf8) { uncommitted.forEach(add) }
        uncommitted = []
      }
      start = end + 1
    }
    return start
  }

  private func add(_ line: LogLine) {
    let position = entries.count
    let previous = latestByKey.updateValue(position, forKey: line.key)
    entries.append(Entry(line: line, previous: previous))
    byExternalIdChecksum[Int(line.externalIdChecksum), default: []].append(position)
    if let previous {
      entries[previous].replacedBy = position
      decoded[previous] = nil
    }
    switch line.tag {
    case .event where line.to - line.from <= Self.bucketSeconds:
      shortEventsByStart[Self.bucket(line.from), default: []].append(position)
    case .event: longEvents.append(position)
    case .openReminder, .completedReminder: reminders.append(position)
    case .removal, .settings: break
    }
  }

  private func isCurrent(_ position: Int, at revision: Int) -> Bool {
    position < revision && entries[position].replacedBy >= revision
  }

  private func position(ofKey key: Int, at revision: Int) -> Int? {
    var position = latestByKey[key]
    while let later = position, later >= revision { position = entries[later].previous }
    return position
  }

  private func item(_ position: Int) -> StoredItem? {
    if let item = decoded[position] { return item }
    let item: StoredItem
    switch entries[position].line.tag {
    case .event: item = .event(decode(position))
    case .openReminder, .completedReminder: item = .reminder(decode(position))
    case .removal, .settings: return nil
    }
    if item.event?.rules.isEmpty != true { decoded[position] = item }
    return item
  }

  private func decode<Value: Decodable>(_ position: Int) -> Value {
    let body = entries[position].line.body
    do {
      return try decoder.decode(Value.self, from: log.read(body))
    } catch {
      fatalError("The stand-in store is damaged at byte \(body.lowerBound): \(error)")
    }
  }
}
