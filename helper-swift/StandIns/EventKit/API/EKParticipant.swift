import Foundation

open class EKParticipant: EKObject {
  private let stored: StoredPerson
  private let address: URL?

  init(_ stored: StoredPerson, faults: Faults) {
    self.stored = stored
    address = faults.nilParticipantUrls ? nil : URL(string: stored.url)
  }

  open var url: URL {
    guard let address else { raiseException("EKParticipant.url is nil, though declared non-optional") }
    return address
  }

  open var name: String? { stored.name }
  open var participantStatus: EKParticipantStatus { EKParticipantStatus(rawValue: stored.status) ?? .unknown }
  open var participantRole: EKParticipantRole { EKParticipantRole(rawValue: stored.role) ?? .unknown }
  open var participantType: EKParticipantType { EKParticipantType(rawValue: stored.type) ?? .unknown }
  open var isCurrentUser: Bool { stored.isMe }

  /// On a Mac every `NSObject` has this, and it is the one safe way to read the address.
  open func value(forKey key: String) -> Any? {
    guard key == "URL" else { raiseException("The stand-in's EKParticipant has no key \(key)") }
    return address
  }
}
