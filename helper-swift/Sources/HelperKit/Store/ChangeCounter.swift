import EventKit
import Foundation

/// Counts the helper's own writes and every change that EventKit announces.
///
/// A notification does not say whose change it is, so none can safely be ignored. Instead a write
/// waits a moment for its own, and its reply then already counts it.
final class ChangeCounter {
  private static let longestWait = 0.1

  private let total: Locked<Int>
  private let announced: DispatchSemaphore
  private let observer: any NSObjectProtocol
  private var isEchoDue = false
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

  func noteChange() {
    total.update { $0 += 1 }
  }

  func countingWrite<Outcome>(_ write: () throws -> Outcome) rethrows -> Outcome {
    while announced.wait(timeout: .now()) == .success {}
    let outcome = try write()
    noteChange()
    isEchoDue = true
    return outcome
  }

  func countAfterEcho() -> Int {
    if isEchoDue {
      isEchoDue = false
      // Where the echo is always late, a batch soon stops paying for the wait.
      let heard = announced.wait(timeout: .now() + wait) == .success
      wait = heard ? Self.longestWait : max(wait / 2, Self.longestWait / 16)
    }
    return count
  }
}
