import Foundation

/// Posts `EKEventStoreChanged` for each live store, and only from the main run loop.
final class ChangeNotifier: @unchecked Sendable {
  private struct Listener {
    weak var store: EKEventStore?
  }

  private let lock = NSLock()
  private var listeners: [Listener] = []

  func add(_ store: EKEventStore) {
    lock.withLock { listeners = listeners.filter { $0.store != nil } + [Listener(store: store)] }
  }

  /// Must be called on the main queue. It also needs a run loop, so `dispatchMain` is not enough.
  func post() {
    guard RunLoop.main.currentMode != nil else { return }
    for store in lock.withLock({ listeners.compactMap(\.store) }) {
      NotificationCenter.default.post(name: .EKEventStoreChanged, object: store)
    }
  }
}
