import Foundation

/// A value guarded by a lock. The standard `Mutex` would need macOS 15.
final class Locked<Value>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  init(_ value: Value) {
    stored = value
  }

  var value: Value { update { $0 } }

  func update<T>(_ body: (inout Value) -> T) -> T {
    lock.lock()
    defer { lock.unlock() }
    return body(&stored)
  }
}

/// Passes one value from a framework's callback to the thread that waits for it. The callback does not use
/// the value afterwards, so it need not be `Sendable`.
final class Handoff<Value>: Sendable {
  private let box = Locked<Value?>(nil)
  private let arrived = DispatchSemaphore(value: 0)

  func give(_ value: Value) {
    box.update { $0 = .some(value) }
    arrived.signal()
  }

  /// Waits for the value. Returns nil if it does not arrive in time.
  func take(within seconds: Double) -> Value? {
    arrived.wait(timeout: .now() + seconds) == .success ? box.value : nil
  }
}
