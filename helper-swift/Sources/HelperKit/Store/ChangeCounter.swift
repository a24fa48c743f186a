import EventKit
import Foundation

/// Counts the helper's own writes and every change notification from EventKit.
///
/// A notification does not say who made the change, so none can safely be ignored. Instead, a write waits
/// briefly for its own notification, so that the count in its reply already includes it.
final class ChangeCounter {
  private static let longestWait = 0.1

  private let total: Locked<Int>
  private let announced: DispatchSemaphore
  private let observer: any NSObjectProtocol
  private var isNotificationDue = false
  private var wait = ChangeCounter.longestWait

  init() {
    let total = Locked(0)
    let announced = DispatchSemaphore(value: 0)
    self.total = total
    self.announced = announced
    observer = NotificationCenter.default.addObserver(
      forName: .EKEventStoreChanged, object: nil, queue: nil
    ) { @Sendable _ in
      total.update { $0 += 1 }
      announced.signal()
    }
  }

  deinit {
    NotificationCenter.default.removeObserver(observer)
  }

  var count: Int { total.value }

  func recordChange() {
    total.update { $0 += 1 }
  }

  func countingWrite<T>(_ write: () throws -> T) rethrows -> T {
    while announced.wait(timeout: .now()) == .success {}
    let outcome = try write()
    recordChange()
    isNotificationDue = true
    return outcome
  }

  /// Returns the count, after waiting briefly for the last write's notification if that is still due.
  func countAfterNotification() -> Int {
    if isNotificationDue {
      isNotificationDue = false
      // The wait halves after each timeout, so that a batch stays fast where notifications are always late.
      let heard = announced.wait(timeout: .now() + wait) == .success
      wait = heard ? Self.longestWait : max(wait / 2, Self.longestWait / 16)
    }
    return count
  }
}
