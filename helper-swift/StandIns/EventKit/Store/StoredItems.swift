import Foundation

/// Times are seconds since 1970: instants if there is a zone, and otherwise wall times read as UTC.
struct Timing: Codable, Equatable {
  var start: Int
  /// Exclusive, for all-day events too.
  var end: Int
  var zone: String?
  var allDay = false

  var frame: TimeFrame { TimeFrame(zone) }

  func moved(to newStart: Int) -> Timing {
    Timing(start: newStart, end: newStart + end - start, zone: zone, allDay: allDay)
  }
}

struct StoredPlace: Codable, Equatable {
  var title: String?
  var latitude: Double?
  var longitude: Double?
  var radius: Double?
}

struct StoredAlarm: Codable, Equatable {
  var offset: Double?
  var at: Double?
  var place: StoredPlace?
  var proximity: Int?
  var email: String?
  var sound: String?
}

struct StoredPerson: Codable, Equatable {
  var name: String?
  var url: String
  var status: Int
  var role: Int
  var type: Int
  var isMe: Bool
}

/// The fields that single events, series, detached occurrences and reminders share.
struct Details: Codable, Equatable {
  var title: String?
  var place: StoredPlace?
  var notes: String?
  var url: String?
  var alarms: [StoredAlarm]?
  var availability: Int?
  var status: Int?
  var attendees: [StoredPerson]?
  var organizer: StoredPerson?
  var created: Double?
  var modified: Double?

  /// Takes the properties that were changed, as EventKit does, so other edits to the item survive. With
  /// `keepingOwn`, it leaves any in which it already differed from `old`.
  mutating func apply(changesFrom old: Details, to new: Details, keepingOwn: Bool = false) {
    func take<Value: Equatable>(_ field: WritableKeyPath<Details, Value>) {
      if keepingOwn && self[keyPath: field] != old[keyPath: field] { return }
      if old[keyPath: field] != new[keyPath: field] { self[keyPath: field] = new[keyPath: field] }
    }
    let before = self
    take(\.title)
    take(\.place)
    take(\.notes)
    take(\.url)
    take(\.alarms)
    take(\.availability)
    if !keepingOwn || self != before { modified = new.modified }
  }
}

struct DetachedOccurrence: Codable, Equatable {
  var slot: Int
  var timing: Timing
  var details: Details
}

/// A single event or a whole series. A slot is a start that the rules give, in the terms of `timing`.
struct StoredEvent: Codable, Equatable {
  var key: Int
  var externalId: String
  var calendar: Int
  var timing: Timing
  var details: Details
  var rules: [StoredRule] = []
  var cancelled: [Int] = []
  var detached: [DetachedOccurrence] = []
  /// The keys of all the parts of a series that has been split, this one among them.
  var parts: [Int]?
}

struct StoredDue: Codable, Equatable {
  /// Wall time written as if it were UTC, with or without a zone.
  var wall: Int
  var zone: String?
  var dayOnly: Bool

  func instant(local: TimeZone) -> Int { (TimeFrame(zone).zone ?? local).instant(ofWall: wall) }
}

struct StoredReminder: Codable, Equatable {
  var key: Int
  var externalId: String
  var calendar: Int
  var details: Details
  var rules: [StoredRule] = []
  var due: StoredDue?
  var start: StoredDue?
  var priority = 0
  var completed = false
  var completedAt: Double?
  /// These are set only from outside, as by the Reminders app. `parent` and `subtasks` are keys.
  var parent: Int?
  var subtasks: [Int]?
  var tags: [String]?
  var flagged: Bool?
  var links: [String]?
}

enum StoredItem {
  case event(StoredEvent)
  case reminder(StoredReminder)

  var event: StoredEvent? { if case .event(let event) = self { event } else { nil } }
  var reminder: StoredReminder? { if case .reminder(let reminder) = self { reminder } else { nil } }

  var calendar: Int {
    switch self {
    case .event(let event): event.calendar
    case .reminder(let reminder): reminder.calendar
    }
  }

  var externalId: String {
    switch self {
    case .event(let event): event.externalId
    case .reminder(let reminder): reminder.externalId
    }
  }
}
