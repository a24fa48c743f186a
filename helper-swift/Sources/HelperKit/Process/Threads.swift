import Foundation

/// `Mutex` needs macOS 15.
final class Locked<Value>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  init(_ value: Value) {
    stored = value
  }

  var value: Value { update { $0 } }

  func update<Outcome>(_ body: (inout Value) -> Outcome) -> Outcome {
    lock.lock()
    defer { lock.unlock() }
    return body(&stored)
  }
}

/// Carries one value from a framework's callback to the thread that waits for it. The callback lets
/// go of the value, so it need not be `Sendable`.
final class Handoff<Value>: Sendable {
  private let slot = Locked<Value?>(nil)
  private let arrived = DispatchSemaphore(value: 0)

  func give(_ value: Value) {
    slot.update { $0 = .some(value) }
    arrived.signal()
  }

  /// Nil if it did not come in time.
  func take(within seconds: Double) -> Value? {
    arrived.wait(timeout: .now() + seconds) == .success ? slot.value : nil
  }
}
