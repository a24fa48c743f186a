// The twin of python/rcc/wire/records.py, which says what each field means.

enum Kind: String, Codable, CaseIterable { case event, reminder }
enum Availability: String, Codable, CaseIterable { case busy, free, tentative, unavailable }
enum Part: String, Codable, CaseIterable { case notes, alarms, rule, answer, attendees }
enum EventStatus: String, Codable { case tentative, canceled }
enum Proximity: String, Codable { case arrive, leave }

enum Access: String, Codable {
  case full, denied, restricted
  case notDetermined = "not_determined"
  case writeOnly = "write_only"
}

enum Answer: String, Codable, HasBlank {
  case unknown, pending, accepted, declined, tentative, delegated

  static var blank: Answer { .unknown }
}

struct Source: Codable {
  var id: String
  var title: String
  var type: String
}

struct CalendarRecord: Codable {
  var id: String
  var title: String
  var sourceId: String
  var holds: [Kind]
  @Sparse var defaultFor: [Kind] = []
  var color: String?
  @Sparse var writable = false
  @Sparse var immutable = false
  var openCount: Int?

  enum CodingKeys: String, CodingKey {
    case id, title, holds, color, writable, immutable
    case sourceId = "source_id"
    case defaultFor = "default_for"
    case openCount = "open_count"
  }
}

struct Timing: Codable, Equatable {
  var start: Int
  var end: Int
  var zone: String?
  var firstDay: String?
  var lastDay: String?

  enum CodingKeys: String, CodingKey {
    case start, end, zone
    case firstDay = "first_day"
    case lastDay = "last_day"
  }
}

struct Due: Codable, Equatable {
  var at: Int
  var zone: String?
  var day: String?
}

struct Weekday: Codable, Equatable {
  var day: String
  @Sparse var nth = 0

}

struct Rule: Codable, Equatable {
  var frequency: String
  /// Nil is 1.
  var interval: Int?
  var count: Int?
  var until: String?
  @Sparse var byDay: [Weekday] = []
  @Sparse var byMonthDay: [Int] = []
  @Sparse var byMonth: [Int] = []
  @Sparse var byWeek: [Int] = []
  @Sparse var byYearDay: [Int] = []
  @Sparse var byPosition: [Int] = []
  /// Nil is Monday.
  var weekStart: String?
  @Sparse var other = ""

  enum CodingKeys: String, CodingKey {
    case frequency, interval, count, until, other
    case byDay = "by_day"
    case byMonthDay = "by_month_day"
    case byMonth = "by_month"
    case byWeek = "by_week"
    case byYearDay = "by_year_day"
    case byPosition = "by_position"
    case weekStart = "week_start"
  }
}

struct Alarm: Codable, Equatable {
  var offset: Int?
  var at: Int?
}

struct Geo: Codable, Equatable {
  var latitude: Double
  var longitude: Double
  @Sparse var radius = 0.0
}

struct Place: Codable, Equatable {
  var title: String
  var proximity: Proximity
  var geo: Geo?
}

struct Person: Codable {
  var name: String?
  var email: String?
  @Sparse var status = Answer.unknown
  @Sparse var isOptional = false
  @Sparse var isResource = false
  @Sparse var isMe = false

  enum CodingKeys: String, CodingKey {
    case name, email, status
    case isOptional = "optional"
    case isResource = "is_resource"
    case isMe = "is_me"
  }
}

struct Item: Codable {
  var id: String
  var calendarId: String
  var externalId: String?
  @Sparse var title = ""
  var location: String?
  var created: Double?
  var modified: Double?
  var notes: String?
  @Sparse var notesCut = false
  var url: String?
  @Sparse var alarms: [Alarm] = []
  var rule: Rule?
  var fingerprint: String?
  var original: String?

  enum CodingKeys: String, CodingKey {
    case id, title, location, created, modified, notes, url, alarms, rule, fingerprint, original
    case calendarId = "calendar_id"
    case externalId = "external_id"
    case notesCut = "notes_cut"
  }
}

typealias Event = Extended<Item, EventProperties>

struct EventProperties: Codable {
  var timing: Timing
  var slot: String?
  @Sparse var detached = false
  var status: EventStatus?
  var availability: Availability?
  var geo: Geo?
  @Sparse var attendees: [Person] = []
  var organizer: Person?
  var myStatus: Answer?
  @Sparse var attendeeCount = 0

  enum CodingKeys: String, CodingKey {
    case timing, slot, detached, status, availability, geo, attendees, organizer
    case myStatus = "my_status"
    case attendeeCount = "attendee_count"
  }
}

typealias Reminder = Extended<Item, ReminderProperties>

struct ReminderProperties: Codable {
  var due: Due?
  var start: Due?
  @Sparse var priority = 0
  @Sparse var completed = false
  var completedAt: Int?
  @Sparse var repeats = false
  var place: Place?

  enum CodingKeys: String, CodingKey {
    case due, start, priority, completed, repeats, place
    case completedAt = "completed_at"
  }
}

struct Contact: Codable {
  var name: String
  @Sparse var phones: [String] = []
  @Sparse var emails: [String] = []
}
