import Foundation

/// Reports growth of the log, and lets a writer wait until every process has reported its write.
///
/// Each watcher keeps a locked receipt in `STORE.watchers/`, whose length is how much of the log it
/// has reported. Without that wait, a request sent after an edit could overtake the notification.
final class LogWatcher: @unchecked Sendable {
  /// A stopped process must not hold writers up for ever.
  private static let patience: TimeInterval = 2

  private let path: String
  private let receipts: String
  private let receiptPath: String
  private let receipt: Int32
  private let onGrowth: @Sendable () -> Void
  private let queue = DispatchQueue(label: "EventKit.watcher")
  private let source: any DispatchSourceRead
  private var reportedSize = 0

  init(path: String, onGrowth: @escaping @Sendable () -> Void) {
    self.path = path
    self.onGrowth = onGrowth
    receipts = path + ".watchers"
    receiptPath = "\(receipts)/\(UUID().uuidString)"
    mkdir(receipts, 0o700)
    // Locked before it gets its name, because writers delete any receipt that is not locked.
    let draft = "\(path).\(UUID().uuidString)"
    receipt = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0o600)
    let events = inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC))
    guard flock(receipt, LOCK_EX) == 0, inotify_add_watch(events, path, UInt32(IN_MODIFY)) >= 0 else {
      fatalError("Cannot watch the stand-in store \(path): errno \(errno)")
    }
    source = DispatchSource.makeReadSource(fileDescriptor: events, queue: queue)
    acknowledge(logSize)
    rename(draft, receiptPath)
    source.setEventHandler { [weak self] in
      var buffer = [UInt8](repeating: 0, count: 4096)
      while read(events, &buffer, buffer.count) > 0 {}
      self?.reportGrowth()
    }
    source.setCancelHandler { close(events) }
    source.activate()
  }

  deinit {
    source.cancel()
    unlink(receiptPath)
    close(receipt)
  }

  func waitUntilAllHaveSeen(_ size: Int) {
    queue.sync(execute: reportGrowth)
    let deadline = Date(timeIntervalSinceNow: Self.patience)
    for name in (try? FileManager.default.contentsOfDirectory(atPath: receipts)) ?? [] {
      let other = open("\(receipts)/\(name)", O_RDONLY | O_CLOEXEC)
      guard other >= 0 else { continue }
      defer { close(other) }
      while lseek(other, 0, SEEK_END) < size && Date() < deadline {
        if flock(other, LOCK_SH | LOCK_NB) == 0 {
          unlink("\(receipts)/\(name)")
          break
        }
        usleep(100)
      }
    }
  }

  private var logSize: Int {
    var status = stat()
    return stat(path, &status) == 0 ? status.st_size : 0
  }

  private func reportGrowth() {
    let size = logSize
    guard size > reportedSize else { return }
    onGrowth()
    acknowledge(size)
  }

  private func acknowledge(_ size: Int) {
    reportedSize = size
    ftruncate(receipt, size)
  }
}
