import Foundation

/// Writes that are not yet in the log.
struct Changes {
  /// A nil item is a removal.
  var items: [Int: StoredItem?] = [:]
  var settingsEdits: [(inout Settings) -> Void] = []

  var isEmpty: Bool { items.isEmpty && settingsEdits.isEmpty }
}

/// The newest state of the store, with uncommitted changes laid over it.
struct Transaction {
  fileprivate let index: LogIndex
  fileprivate(set) var changes: Changes

  var settings: Settings {
    changes.settingsEdits.reduce(into: index.settings(at: index.revision) ?? Settings()) { $1(&$0) }
  }

  func item(_ key: Int) -> StoredItem? { changes.items[key] ?? index.item(key, at: index.revision) }

  func subtasks(of parent: StoredReminder) -> [Int] {
    (parent.subtasks ?? []).filter { item($0)?.reminder?.parent == parent.key }
  }

  mutating func put(_ event: StoredEvent) { changes.items[event.key] = .event(event) }
  mutating func put(_ reminder: StoredReminder) { changes.items[reminder.key] = .reminder(reminder) }
  mutating func remove(_ key: Int) { changes.items[key] = .some(nil) }
  mutating func editSettings(_ edit: @escaping (inout Settings) -> Void) {
    changes.settingsEdits.append(edit)
  }
}

/// Stands in for the calendar daemon: the one database behind every `EKEventStore` in a process.
final class Database: @unchecked Sendable {
  static let shared: Database = {
    let environment = ProcessInfo.processInfo.environment
    if environment[Statistics.variable] != nil { atexit { Database.shared.statistics.writeFile() } }
    return Database(path: environment["EVENTKIT_STANDIN_STORE"].flatMap { $0.isEmpty ? nil : $0 })
  }()

  let statistics = Statistics()
  let notifier = ChangeNotifier()
  let saveFaults = SaveFaults()
  let laggingStatus = LaggingStatus()

  private let lock = NSLock()
  private let log: any AppendOnlyLog
  private let index: LogIndex
  private var watcher: LogWatcher?

  init(path: String?) {
    log = path.map { LogFile(path: $0) } ?? MemoryLog()
    index = LogIndex(log)
    watcher = path.map { [notifier] in LogWatcher(path: $0) { notifier.post() } }
    guard latest({ $0.revision == 0 }) else { return }
    try? write { transaction in
      guard index.revision == 0 else { return }
      let settings = Settings.newStore
      transaction.editSettings { $0 = settings }
    }
  }

  var settings: Settings { latest { $0.settings(at: $0.revision) ?? Settings() } }

  func read<Value>(_ body: (LogIndex) throws -> Value) rethrows -> Value {
    try lock.withLock { try body(index) }
  }

  func latest<Value>(_ body: (LogIndex) throws -> Value) rethrows -> Value {
    try read { index in
      index.catchUp()
      return try body(index)
    }
  }

  /// Runs `body` as `write` would, but only adds what it does to `queued`.
  func stage<Value>(onto queued: inout Changes, _ body: (inout Transaction) throws -> Value) rethrows -> Value
  {
    try latest { index in
      var transaction = Transaction(index: index, changes: queued)
      let value = try body(&transaction)
      queued = transaction.changes
      return value
    }
  }

  func write<Value>(after queued: Changes = Changes(), _ body: (inout Transaction) throws -> Value) throws
    -> Value
  {
    var newSize: Int?
    let value = try lock.withLock {
      try log.exclusively {
        index.catchUp()
        var transaction = Transaction(index: index, changes: queued)
        let value = try body(&transaction)
        if !transaction.changes.isEmpty {
          try log.append(Self.encode(transaction))
          newSize = log.size
        }
        return value
      }
    }
    if let newSize {
      watcher?.waitUntilOthersHaveSeen(newSize)
      if watcher == nil { DispatchQueue.main.async(execute: notifier.post) }
    }
    return value
  }

  private static func encode(_ transaction: Transaction) throws -> Data {
    var data = Data("begin\n".utf8)
    if !transaction.changes.settingsEdits.isEmpty { data += try LogLine.encode(transaction.settings) }
    for (key, item) in transaction.changes.items { data += try LogLine.encode(item, key: key) }
    return data + Data("commit\n".utf8)
  }
}
