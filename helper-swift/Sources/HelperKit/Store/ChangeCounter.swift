import EventKit
import Foundation

/// Counts the changes to the store: the helper's own writes, and those that EventKit announces.
///
/// A notification does not say who made the change, and EventKit holds one back for a second if it follows
/// another closely. So nothing waits for one, and while one may be held the store counts as stale.
final class ChangeCounter {
  private struct State {
    var count = 0
    var outsideCount = 0
    var lastChange = Date.distantPast
    /// Until then, a notification is taken to be for the helper's own write, which has been counted.
    var ownUntil = Date.distantPast
  }

  private static let ownNotificationSeconds = 1.5
  private static let unsettledSeconds = 3.0

  private let state: Locked<State>
  private let observer: any NSObjectProtocol

  init() {
    let state = Locked(State())
    self.state = state
    observer = NotificationCenter.default.addObserver(
      forName: .EKEventStoreChanged, object: nil, queue: nil
    ) { @Sendable _ in
      state.update {
        $0.lastChange = Date()
        if $0.lastChange > $0.ownUntil { ($0.count, $0.outsideCount) = ($0.count + 1, $0.outsideCount + 1) }
      }
    }
  }

  deinit {
    NotificationCenter.default.removeObserver(observer)
  }

  var count: Int { state.value.count }
  /// How many of those are known not to be the helper's own.
  var outsideCount: Int { state.value.outsideCount }
  var lastChange: Date { state.value.lastChange }

  /// Returns whether the store may have changed after that moment, with or without a notification so far.
  func mayHaveChanged(since moment: Date) -> Bool {
    moment < lastChange.addingTimeInterval(Self.unsettledSeconds)
  }

  func recordChange() {
    state.update { ($0.count, $0.lastChange) = ($0.count + 1, Date()) }
  }

  func countingWrite<T>(_ write: () throws -> T) rethrows -> T {
    state.update { $0.ownUntil = .distantFuture }
    defer {
      recordChange()
      state.update { $0.ownUntil = Date(timeIntervalSinceNow: Self.ownNotificationSeconds) }
    }
    return try write()
  }
}
