import Foundation

/// Delays, fails or crashes commits as the store's faults ask.
final class SaveFaults: @unchecked Sendable {
  private let lock = NSLock()
  private var counted = Faults()
  private var saves = 0

  func inject<Value>(_ faults: Faults, into save: () throws -> Value) throws -> Value {
    let isSpared = lock.withLock {
      if faults != counted { (counted, saves) = (faults, 0) }
      saves += 1
      return saves <= faults.goodSaves
    }
    if isSpared { return try save() }
    pause(faults.saveSeconds)
    if faults.crash == .beforeSave { abortProcess() }
    if let code = faults.saveError { throw NSError(domain: EKErrorDomain, code: code) }
    let value = try save()
    pause(faults.secondsAfterSave)
    if faults.crash == .afterSave { abortProcess() }
    return value
  }

  private func pause(_ seconds: TimeInterval) {
    if seconds > 0 { Thread.sleep(forTimeInterval: seconds) }
  }
}
