import Foundation

public enum CNContactFormatterStyle: Int, Sendable {
  case fullName, phoneticFullName
}

/// The formatter reads more than the given and family names, so only its own descriptor will do.
final class FormatterKeys: NSObject, CNKeyDescriptor {
  static let marker = "formatterKeys"
  static let all = [marker, CNContactGivenNameKey, CNContactFamilyNameKey]
}

open class CNContactFormatter: NSObject {
  open class func descriptorForRequiredKeys(for style: CNContactFormatterStyle) -> any CNKeyDescriptor {
    FormatterKeys()
  }

  open class func string(from contact: CNContact, style: CNContactFormatterStyle) -> String? {
    let parts = contact.fetched(FormatterKeys.marker, [contact.givenName, contact.familyName])
    let name = parts.filter { !$0.isEmpty }.joined(separator: " ")
    return style == .fullName && !name.isEmpty ? name : nil
  }
}
