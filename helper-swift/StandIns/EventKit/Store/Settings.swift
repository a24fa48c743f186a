import Foundation

package enum Access: String, Codable, Sendable {
  case full, denied, restricted
  case notDetermined = "not_determined"
  case writeOnly = "write_only"
}

/// Everything in a store but its items.
struct Settings: Codable {
  /// Part of every item and calendar identifier. Raising it changes them all, as a full sync does.
  var generation = 0
  var permissions = Permissions()
  var accounts: [StoredAccount] = []
  var calendars: [StoredCalendar] = []
  var defaultCalendar: Int?
  var defaultList: Int?
  var contacts: [StoredContact] = []
  var behaviours = Behaviours()
  var faults = Faults()

  func calendar(_ key: Int?) -> StoredCalendar? { calendars.first { $0.key == key } }
  func account(_ id: String?) -> StoredAccount? { accounts.first { $0.id == id } }

  /// iCloud appears as two sources, one for each kind of item.
  static var newStore: Settings {
    var settings = Settings()
    for (kind, title) in [(Kind.event, "Calendar"), (.reminder, "Reminders")] {
      let account = StoredAccount(id: UUID().uuidString, title: "iCloud", holds: [kind])
      settings.accounts.append(account)
      settings.calendars.append(
        StoredCalendar(key: Identifier.newKey(), account: account.id, title: title, holds: [kind]))
    }
    return settings
  }
}

enum Kind: String, Codable {
  case event, reminder

  init(_ type: EKEntityType) { self = type == .event ? .event : .reminder }
}

struct Permissions: Codable {
  enum Prompt: String, Codable { case grant, deny, never }

  var event = Access.full
  var reminder = Access.full
  var contact = Access.full
  var prompt = Prompt.grant

  subscript(kind: Kind) -> Access { kind == .event ? event : reminder }
}

struct StoredAccount: Codable {
  var id: String
  var title: String
  var type = EKSourceType.calDAV.rawValue
  var holds: [Kind]
  var refusesNewCalendars = false
}

struct StoredCalendar: Codable, Equatable {
  var key: Int
  var account: String
  var title: String
  var holds: [Kind]
  /// sRGB, as 0xRRGGBB.
  var color: Int?
  var writable = true
  var immutable = false
  var availabilities = EKCalendarEventAvailabilityMask([.busy, .free]).rawValue
  var refusesMoves = false
  var defaultAlarms: [Int] = []
  var alarmCap: Int?
}

package struct StoredContact: Codable, Sendable {
  package var name: String
  package var phones: [String]
  package var emails: [String]
}

struct Faults: Codable, Equatable {
  enum Moment: String, Codable {
    case beforeSave = "before_save"
    case afterSave = "after_save"
  }

  var hangingCalendars: [Int] = []
  var remindersFetchNil = false
  var nilParticipantUrls = false
  /// Removing an event that has guests marks it as cancelled instead.
  var keepsRemovedMeetings = false
  var saveError: Int?
  var saveSeconds = 0.0
  var secondsAfterSave = 0.0
  var crash: Moment?
  /// How many saves in each process succeed before the save faults begin.
  var goodSaves = 0
}
