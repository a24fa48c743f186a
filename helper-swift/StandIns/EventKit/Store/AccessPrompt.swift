import Foundation

/// Simulates the status that EventKit caches for each connection: a process that has been told that it lacks
/// access is not told of a later grant.
final class LaggingStatus: @unchecked Sendable {
  private let lock = NSLock()
  private var beforeGrant: [Kind: Access] = [:]

  func reported(for kind: Kind, _ actual: Access) -> Access {
    lock.withLock {
      if actual != .full { beforeGrant[kind] = actual }
      return beforeGrant[kind] ?? actual
    }
  }
}

extension Database {
  func requestAccess(to kind: Kind, completion: @escaping @Sendable (Bool) -> Void) {
    requestAccess(kind == .event ? \.event : \.reminder, completion: completion)
  }

  /// Answers on another queue, or never if nobody answers the prompt.
  func requestAccess(
    _ permission: any WritableKeyPath<Permissions, Access> & Sendable,
    completion: @escaping @Sendable (Bool) -> Void
  ) {
    DispatchQueue.global().async { [self] in
      let permissions = settings.permissions
      if [.notDetermined, .writeOnly].contains(permissions[keyPath: permission]) {
        guard permissions.prompt != .never else { return }
        let answer: Access = permissions.prompt == .grant ? .full : .denied
        try? write { $0.editSettings { $0.permissions[keyPath: permission] = answer } }
      }
      completion(settings.permissions[keyPath: permission] == .full)
    }
  }
}

/// The part of the store that the Contacts stand-in reads.
package enum AddressBook {
  package static var access: Access { Database.shared.settings.permissions.contact }
  package static var contacts: [StoredContact] { Database.shared.settings.contacts }

  package static func requestAccess(completion: @escaping @Sendable (Bool) -> Void) {
    Database.shared.requestAccess(\.contact, completion: completion)
  }
}
