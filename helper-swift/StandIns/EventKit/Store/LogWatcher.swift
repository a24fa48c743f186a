import Foundation

/// Reports appends to the log on the main queue, and lets a writer wait until other processes have reported
/// its own.
///
/// Each watcher keeps a locked receipt file in `STORE.watchers/`, whose length is how much of the log it has
/// reported. Without the wait, a request sent after an edit could overtake the notification.
final class LogWatcher: @unchecked Sendable {
  /// Limits a writer's wait, so that a stopped process cannot block it for ever.
  private static let patience: TimeInterval = 2

  private let path: String
  private let receipts: String
  private let receiptName = UUID().uuidString
  private let receipt: Int32
  private let source: any DispatchSourceRead

  init(path: String, onGrowth: @escaping @Sendable () -> Void) {
    self.path = path
    receipts = path + ".watchers"
    mkdir(receipts, 0o700)
    // Locked before it gets its name, because writers delete any receipt that is not locked.
    let draft = "\(path).\(receiptName)"
    receipt = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0o600)
    let events = inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC))
    guard flock(receipt, LOCK_EX) == 0, inotify_add_watch(events, path, UInt32(IN_MODIFY)) >= 0 else {
      fatalError("Cannot watch the stand-in store \(path): errno \(errno)")
    }
    source = DispatchSource.makeReadSource(fileDescriptor: events, queue: .main)
    ftruncate(receipt, logSize)
    rename(draft, "\(receipts)/\(receiptName)")
    source.setEventHandler { [weak self] in
      var buffer = [UInt8](repeating: 0, count: 4096)
      while read(events, &buffer, buffer.count) > 0 {}
      guard let self else { return }
      let size = logSize
      guard size > lseek(receipt, 0, SEEK_END) else { return }
      onGrowth()
      ftruncate(receipt, size)
    }
    source.setCancelHandler { close(events) }
    source.activate()
  }

  deinit {
    source.cancel()
    unlink("\(receipts)/\(receiptName)")
    close(receipt)
  }

  func waitUntilOthersHaveSeen(_ size: Int) {
    let deadline = Date(timeIntervalSinceNow: Self.patience)
    for name in (try? FileManager.default.contentsOfDirectory(atPath: receipts)) ?? []
    where name != receiptName {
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
}
