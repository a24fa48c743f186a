import Foundation

/// Posts `EKEventStoreChanged` for each live store, and only from the main run loop. One that comes soon
/// after another is held back, and stands for every change made meanwhile.
final class ChangeNotifier: @unchecked Sendable {
  private struct Listener {
    weak var store: EKEventStore?
  }

  private static let quietSeconds = 2.0
  private static let heldSeconds = 1.0

  private let lock = NSLock()
  private var listeners: [Listener] = []
  // These two belong to the main queue.
  private var lastPosted = Date.distantPast
  private var isHolding = false

  func add(_ store: EKEventStore) {
    lock.withLock { listeners = listeners.filter { $0.store != nil } + [Listener(store: store)] }
  }

  /// Must be called on the main queue. It also needs a run loop, so `dispatchMain` is not enough.
  func post() {
    guard RunLoop.main.currentMode != nil, !isHolding else { return }
    if lastPosted.timeIntervalSinceNow < -Self.quietSeconds { return postNow() }
    isHolding = true
    DispatchQueue.main.asyncAfter(deadline: .now() + Self.heldSeconds) { self.postNow() }
  }

  private func postNow() {
    (lastPosted, isHolding) = (Date(), false)
    for store in lock.withLock({ listeners.compactMap(\.store) }) {
      NotificationCenter.default.post(name: .EKEventStoreChanged, object: store)
    }
  }
}
