import Contacts
import Foundation
import Testing

@testable import EventKit

/// These use the process's one shared store, so each runs in a process of its own.
struct SharedStoreTests {
  @Test func nothingIsPostedWithoutTheMainRunLoop() async {
    await #expect(processExitsWith: .success) {
      _ = NotificationCenter.default.addObserver(forName: .EKEventStoreChanged, object: nil, queue: nil) {
        _ in exit(1)
      }
      let store = EKEventStore()
      try store.removeCalendar(store.calendars(for: .event)[0], commit: true)
      await MainActor.run {}
      #expect(store.calendars(for: .event).isEmpty)
    }
  }

  @Test func contactsGiveOnlyWhatWasFetched() async {
    await #expect(processExitsWith: .success) {
      try Database.shared.write {
        $0.editSettings {
          $0.permissions.contact = .notDetermined
          $0.contacts = [StoredContact(name: "Ada King", phones: ["+15550100"], emails: [])]
        }
      }
      let request = CNContactFetchRequest(keysToFetch: [
        CNContactFormatter.descriptorForRequiredKeys(for: .fullName),
        NSString(string: CNContactPhoneNumbersKey),
      ])
      #expect(errorCode { try CNContactStore().enumerateContacts(with: request) { _, _ in } } == 100)
      #expect(try await CNContactStore().requestAccess(for: .contacts))
      var found: [String?] = []
      try CNContactStore().enumerateContacts(with: request) { contact, _ in
        found = [
          CNContactFormatter.string(from: contact, style: .fullName),
          contact.phoneNumbers.first?.value.stringValue,
        ]
        #expect(!contact.isKeyAvailable(CNContactEmailAddressesKey))
      }
      #expect(found == ["Ada King", "+15550100"])
    }
  }
}
