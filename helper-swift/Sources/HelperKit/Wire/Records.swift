// Mirrors python/rcc/wire/records.py, which specifies what each field means.

enum Kind: String, Codable, CaseIterable { case event, reminder }
enum Availability: String, Codable, CaseIterable { case busy, free, tentative, unavailable }
enum Part: String, Codable, CaseIterable { case notes, alarms, rule, answer, attendees, extras }
enum Extra: String, Codable { case parent, tags, flagged, links }
enum EventStatus: String, Codable { case tentative, canceled }
enum Proximity: String, Codable { case arrive, leave }

enum Access: String, Codable {
  case full, denied, restricted
  case notDetermined = "not_determined"
  case writeOnly = "write_only"
}

enum Answer: String, Codable, HasEmptyValue {
  case unknown, pending, accepted, declined, tentative, delegated

  static var empty: Answer { .unknown }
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
  @OmitEmpty var defaultFor: [Kind] = []
  var color: String?
  @OmitEmpty var writable = false
  @OmitEmpty var immutable = false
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
  @OmitEmpty var nth = 0
}

struct Recurrence: Codable, Equatable {
  var frequency: String
  /// Nil means 1.
  var interval: Int?
  var count: Int?
  var until: String?
  @OmitEmpty var byDay: [Weekday] = []
  @OmitEmpty var byMonthDay: [Int] = []
  @OmitEmpty var byMonth: [Int] = []
  @OmitEmpty var byWeek: [Int] = []
  @OmitEmpty var byYearDay: [Int] = []
  @OmitEmpty var byPosition: [Int] = []
  /// Nil means Monday.
  var weekStart: String?
  @OmitEmpty var other = ""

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
  @OmitEmpty var radius = 0.0
}

struct Place: Codable, Equatable {
  var title: String
  var proximity: Proximity
  var geo: Geo?
}

struct Person: Codable {
  var name: String?
  var email: String?
  @OmitEmpty var status = Answer.unknown
  @OmitEmpty var isOptional = false
  @OmitEmpty var isResource = false
  @OmitEmpty var isMe = false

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
  @OmitEmpty var title = ""
  var location: String?
  var created: Double?
  var modified: Double?
  var notes: String?
  @OmitEmpty var notesCut = false
  var url: String?
  @OmitEmpty var alarms: [Alarm] = []
  var rule: Recurrence?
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
  @OmitEmpty var detached = false
  var status: EventStatus?
  var availability: Availability?
  var geo: Geo?
  /// Only the folder helper sets this.
  var conferenceURL: String?
  @OmitEmpty var attendees: [Person] = []
  var organizer: Person?
  var myStatus: Answer?
  @OmitEmpty var attendeeCount = 0

  enum CodingKeys: String, CodingKey {
    case timing, slot, detached, status, availability, geo, attendees, organizer
    case conferenceURL = "conference_url"
    case myStatus = "my_status"
    case attendeeCount = "attendee_count"
  }
}

struct Parent: Codable {
  var id: String
  var externalId: String?
  @OmitEmpty var title = ""

  enum CodingKeys: String, CodingKey {
    case id, title
    case externalId = "external_id"
  }
}

struct Extras: Codable {
  var parent: Parent?
  @OmitEmpty var tags: [String] = []
  @OmitEmpty var flagged = false
  @OmitEmpty var links: [String] = []
  @OmitEmpty var unknown: [Extra] = []
}

typealias Reminder = Extended<Item, ReminderProperties>

struct ReminderProperties: Codable {
  var due: Due?
  var start: Due?
  @OmitEmpty var priority = 0
  @OmitEmpty var completed = false
  var completedAt: Int?
  @OmitEmpty var repeats = false
  var place: Place?
  var extras: Extras?

  enum CodingKeys: String, CodingKey {
    case due, start, priority, completed, repeats, place, extras
    case completedAt = "completed_at"
  }
}

struct Contact: Codable {
  var name: String
  @OmitEmpty var phones: [String] = []
  @OmitEmpty var emails: [String] = []
}
