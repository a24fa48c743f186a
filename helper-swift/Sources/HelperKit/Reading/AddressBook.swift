import Contacts
import Foundation

extension ListContacts {
  func answer(_ store: Store) throws -> [Contact] {
    try store.currentAccess(to: .contact).require(for: "Contacts")
    // Reading a property that was not fetched raises an exception.
    let keys = [
      CNContactGivenNameKey, CNContactFamilyNameKey, CNContactNicknameKey,
      CNContactOrganizationNameKey, CNContactPhoneNumbersKey, CNContactEmailAddressesKey,
    ]
    let request = CNContactFetchRequest(keysToFetch: keys.map { $0 as any CNKeyDescriptor })
    var contacts: [Contact] = []
    try CNContactStore().enumerateContacts(with: request) { contact, _ in
      if let record = Contact(contact) { contacts.append(record) }
    }
    return contacts.sorted { $0.name < $1.name }
  }
}

extension Contact {
  /// Returns nil for a card with no name, nickname or organization.
  fileprivate init?(_ contact: CNContact) {
    let fullName = [contact.givenName, contact.familyName].compactMap { $0.nonEmpty }
    let names = [fullName.joined(separator: " "), contact.nickname, contact.organizationName]
    guard let name = names.compactMap({ $0.nonEmpty }).first else { return nil }
    self.init(
      name: name, phones: contact.phoneNumbers.compactMap { $0.value.stringValue.nonEmpty },
      emails: contact.emailAddresses.compactMap { ($0.value as String).nonEmpty })
  }
}
