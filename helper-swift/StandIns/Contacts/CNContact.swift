internal import EventKit
@_exported import Foundation

public protocol CNKeyDescriptor: NSObjectProtocol {}

extension NSString: CNKeyDescriptor {}

// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactGivenNameKey = "givenName"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactFamilyNameKey = "familyName"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactNicknameKey = "nickname"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactOrganizationNameKey = "organizationName"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactPhoneNumbersKey = "phoneNumbers"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let CNContactEmailAddressesKey = "emailAddresses"

open class CNPhoneNumber: NSObject {
  public let stringValue: String

  public init(stringValue string: String) { stringValue = string }
}

open class CNLabeledValue<ValueType: NSObject>: NSObject {
  public let label: String?
  public let value: ValueType

  public init(label: String?, value: ValueType) {
    self.label = label
    self.value = value
  }
}

open class CNContact: NSObject {
  private let stored: StoredContact
  private let fetchedKeys: Set<String>

  init(_ stored: StoredContact, fetchedKeys: Set<String>) {
    self.stored = stored
    self.fetchedKeys = fetchedKeys
  }

  open var givenName: String { fetched(CNContactGivenNameKey, nameParts.first ?? "") }
  open var familyName: String { fetched(CNContactFamilyNameKey, nameParts.dropFirst().first ?? "") }
  open var nickname: String { fetched(CNContactNicknameKey, "") }
  open var organizationName: String { fetched(CNContactOrganizationNameKey, "") }

  open var phoneNumbers: [CNLabeledValue<CNPhoneNumber>] {
    fetched(CNContactPhoneNumbersKey, stored.phones).map {
      CNLabeledValue(label: nil, value: CNPhoneNumber(stringValue: $0))
    }
  }

  open var emailAddresses: [CNLabeledValue<NSString>] {
    fetched(CNContactEmailAddressesKey, stored.emails).map {
      CNLabeledValue(label: nil, value: NSString(string: $0))
    }
  }

  open func isKeyAvailable(_ key: String) -> Bool { fetchedKeys.contains(key) }

  private var nameParts: [String] { stored.name.split(separator: " ", maxSplits: 1).map(String.init) }

  func fetched<Value>(_ key: String, _ value: Value) -> Value {
    guard isKeyAvailable(key) else { fatalError("CNPropertyNotFetchedException: \(key)") }
    return value
  }
}
