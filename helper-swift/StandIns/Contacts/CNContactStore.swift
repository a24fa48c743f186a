internal import EventKit
import Foundation

// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNErrorDomain = "CNErrorDomain"

public enum CNEntityType: Int, Sendable {
  case contacts
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum CNAuthorizationStatus: Int, Sendable {
  case notDetermined, restricted, denied, authorized
}

open class CNContactFetchRequest: NSObject {
  open var keysToFetch: [any CNKeyDescriptor]
  open var unifyResults = true

  public init(keysToFetch: [any CNKeyDescriptor]) { self.keysToFetch = keysToFetch }
}

open class CNContactStore: NSObject {
  private static var accessDenied: NSError {
    NSError(domain: CNErrorDomain, code: 100, userInfo: [NSLocalizedDescriptionKey: "Access Denied"])
  }

  public override init() {}

  open class func authorizationStatus(for entityType: CNEntityType) -> CNAuthorizationStatus {
    switch AddressBook.access {
    case .full: .authorized
    case .notDetermined: .notDetermined
    case .restricted: .restricted
    case .denied, .writeOnly: .denied
    }
  }

  open func requestAccess(
    for entityType: CNEntityType, completionHandler: @escaping @Sendable (Bool, (any Error)?) -> Void
  ) {
    AddressBook.requestAccess { completionHandler($0, $0 ? nil : CNContactStore.accessDenied) }
  }

  open func requestAccess(for entityType: CNEntityType) async throws -> Bool {
    let granted = await withUnsafeContinuation { waiter in
      AddressBook.requestAccess { waiter.resume(returning: $0) }
    }
    guard granted else { throw Self.accessDenied }
    return true
  }

  open func enumerateContacts(
    with fetchRequest: CNContactFetchRequest,
    usingBlock block: (CNContact, UnsafeMutablePointer<ObjCBool>) -> Void
  ) throws {
    guard AddressBook.access == .full else { throw Self.accessDenied }
    let keys = Set(
      fetchRequest.keysToFetch.flatMap { key in
        (key as? NSString).map { [$0.description] } ?? FormatterKeys.all
      })
    var stop = ObjCBool(false)
    for contact in AddressBook.contacts.shuffled() where !stop.boolValue {
      block(CNContact(contact, fetchedKeys: keys), &stop)
    }
  }
}
