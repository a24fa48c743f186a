import Foundation

open class EKSource: EKObject {
  let stored: StoredAccount
  let ownership: Ownership

  init(_ stored: StoredAccount, store: EKEventStore) {
    self.stored = stored
    ownership = Ownership(store)
  }

  open var sourceIdentifier: String { stored.id }
  open var title: String { stored.title }
  open var sourceType: EKSourceType { EKSourceType(rawValue: stored.type) ?? .local }
  open var isDelegate: Bool { false }

  open func calendars(for entityType: EKEntityType) -> Set<EKCalendar> {
    Set(ownership.validStore?.calendars(for: entityType).filter { $0.stored.account == stored.id } ?? [])
  }
}
