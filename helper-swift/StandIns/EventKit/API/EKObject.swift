import Foundation

open class EKObject: NSObject {
  override init() {}

  open var hasChanges: Bool { false }
  open var isNew: Bool { false }

  open func reset() { rollback() }
  open func rollback() {}

  @discardableResult
  open func refresh() -> Bool { true }
}

/// Ties an object to the store that made it, until that store is reset.
struct Ownership {
  private(set) weak var store: EKEventStore?
  private let resets: Int

  init(_ store: EKEventStore) {
    self.store = store
    resets = store.resets
  }

  var validStore: EKEventStore? { store?.resets == resets ? store : nil }

  func check(against other: EKEventStore) throws {
    guard store === other else { raiseException("The object belongs to another EKEventStore") }
    guard validStore != nil else { throw EKError(.objectBelongsToDifferentStore) }
  }
}
