import Foundation

/// Posts `EKEventStoreChanged` for each live store, and only from the main run loop.
final class ChangeNotifier: @unchecked Sendable {
  private struct Listener {
    weak var store: EKEventStore?
  }

  private let lock = NSLock()
  private var listeners: [Listener] = []
  private var isDue = false

  func add(_ store: EKEventStore) {
    lock.withLock { listeners = listeners.filter { $0.store != nil } + [Listener(store: store)] }
  }

  func schedule() {
    let isNeeded = lock.withLock {
      guard !isDue && !listeners.isEmpty else { return false }
      isDue = true
      return true
    }
    guard isNeeded else { return }
    // Both ways onto the main thread, to be ahead of later work whichever of them that takes.
    RunLoop.main.perform { self.post() }
    DispatchQueue.main.async {
      if RunLoop.main.currentMode != nil { self.post() }
    }
  }

  private func post() {
    let stores = lock.withLock {
      defer { isDue = false }
      return isDue ? listeners.compactMap(\.store) : []
    }
    for store in stores { NotificationCenter.default.post(name: .EKEventStoreChanged, object: store) }
  }
}
