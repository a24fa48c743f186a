// Mirrors python/rcc/wire/calls.py, which specifies what each call must do.

let protocolVersion = 2

/// A request that the helper answers. Each `answer` is in an extension under Reading/, Writing/, Store/,
/// Process/ or Probe/.
protocol Call: Codable, Sendable {
  associatedtype Reply: Codable
  static var op: String { get }
  static var writes: Bool { get }
  func answer(_ store: Store) throws -> Reply
}

extension Call {
  static var writes: Bool { false }

  /// The call's name on the wire: the type's name in snake case.
  static var op: String {
    let words = String(describing: self).map { $0.isUppercase ? "_\($0.lowercased())" : "\($0)" }
    return String(words.joined().dropFirst())
  }
}

protocol WritingCall: Call {}

extension WritingCall {
  static var writes: Bool { true }
}

func callTypesByOp() -> [String: any Call.Type] {
  let types: [any Call.Type] = [
    Hello.self, RequestAccess.self, Probe.self, ListContacts.self,
    ListCalendars.self, CreateCalendar.self, UpdateCalendar.self, DeleteCalendar.self,
    ScanEvents.self, ScanReminders.self, GetEvent.self, GetReminder.self, GetExtras.self,
    ListExceptions.self, FindExceptions.self, FindLaterParts.self, FindByExternalId.self,
    CreateEvent.self, UpdateEvent.self, DeleteEvent.self, RestoreOccurrence.self,
    CreateReminder.self, UpdateReminder.self, DeleteReminder.self,
  ]
  var byOp: [String: any Call.Type] = [:]
  for type in types { byOp[type.op] = type }
  return byOp
}

enum SaveSpan: String, Codable { case this, future }
enum Grant: String, Codable { case event, reminder, contact }

struct Done: Codable {}

// MARK: The helper itself

struct Greeting: Codable {
  var protocolVersion: Int
  var version: String
  var store: String
  @OmitEmpty var capabilities: [String] = []
  var selfResponsible: Bool?

  enum CodingKeys: String, CodingKey {
    case version, store, capabilities
    case protocolVersion = "protocol"
    case selfResponsible = "self_responsible"
  }
}

struct Hello: Call {
  var protocolVersion: Int
  @OmitEmpty var ownAddresses: [String] = []

  enum CodingKeys: String, CodingKey {
    case protocolVersion = "protocol"
    case ownAddresses = "own_addresses"
  }
}

struct Grants: Codable {
  var event: Access
  var reminder: Access
  var contact: Access
}

struct RequestAccess: Call {
  @OmitEmpty var grants: [Grant] = []
}

struct ProbeObservation: Codable {
  var name: String
  var observed: String
  var assumed: [String]
}

struct Probe: WritingCall {
  var calendarId: String
  var listId: String

  enum CodingKeys: String, CodingKey {
    case calendarId = "calendar_id"
    case listId = "list_id"
  }
}

struct ListContacts: Call {}

// MARK: Calendars and lists

struct Catalog: Codable {
  var eventAccess: Access
  var reminderAccess: Access
  @OmitEmpty var sources: [Source] = []
  @OmitEmpty var calendars: [CalendarRecord] = []

  enum CodingKeys: String, CodingKey {
    case sources, calendars
    case eventAccess = "event_access"
    case reminderAccess = "reminder_access"
  }
}

struct ListCalendars: Call {
  @OmitEmpty var countOpen = false

  enum CodingKeys: String, CodingKey {
    case countOpen = "count_open"
  }
}

struct CreateCalendar: WritingCall {
  var kind: Kind
  var sourceId: String
  var title: String
  var color: String?

  enum CodingKeys: String, CodingKey {
    case kind, title, color
    case sourceId = "source_id"
  }
}

struct UpdateCalendar: WritingCall {
  var id: String
  var title: FieldUpdate<String>
  var color: FieldUpdate<String?>
}

struct DeleteCalendar: WritingCall {
  var id: String
  var expectItems: Int

  enum CodingKeys: String, CodingKey {
    case id
    case expectItems = "expect_items"
  }
}

// MARK: Reading items

struct ScanKey: Codable {
  var at: Int?
  var id: String
  var slot: String?
}

struct Scan: Codable {
  var calendarIds: [String]
  @OmitEmpty var words: [String] = []
  @OmitEmpty var searchNotes = false
  @OmitEmpty var parts: [Part] = []
  var notesLimit: Int?
  var after: ScanKey?
  var limit: Int?

  enum CodingKeys: String, CodingKey {
    case words, parts, after, limit
    case calendarIds = "calendar_ids"
    case searchNotes = "search_notes"
    case notesLimit = "notes_limit"
  }
}

struct Page<Row: Codable>: Codable {
  @OmitEmpty var items: [Row] = []
  @OmitEmpty var hasMore = false
  /// Only the folder helper sets this.
  var unknown: [[Int]]?
  /// Only a page of events has this.
  var stoppedAt: Int?
  /// Only a page of reminders has these two.
  @OmitEmpty var total = 0
  @OmitEmpty var undecided = 0

  enum CodingKeys: String, CodingKey {
    case items, unknown, total, undecided
    case hasMore = "has_more"
    case stoppedAt = "stopped_at"
  }
}

/// A scan whose JSON object holds both the shared `Scan` fields and an event or reminder filter.
protocol ScanCall: Call {
  associatedtype Filter: Codable
  var scan: Scan { get }
  var filter: Filter { get }
  init(scan: Scan, filter: Filter)
}

extension ScanCall {
  init(from decoder: any Decoder) throws {
    self.init(scan: try Scan(from: decoder), filter: try Filter(from: decoder))
  }

  func encode(to encoder: any Encoder) throws {
    try Extended(base: scan, own: filter).encode(to: encoder)
  }
}

struct EventFilter: Codable {
  var start: Int
  var end: Int
  var attendee: String?
  @OmitEmpty var myStatuses: [Answer] = []
  @OmitEmpty var roles: [Role] = []
  @OmitEmpty var onlySeries = false
  @OmitEmpty var onePerSeries = false
  var seconds: Double?

  enum CodingKeys: String, CodingKey {
    case start, end, attendee, roles, seconds
    case myStatuses = "my_statuses"
    case onlySeries = "only_series"
    case onePerSeries = "one_per_series"
  }
}

enum Role: String, Codable { case own, host, guest }

struct ScanEvents: ScanCall {
  var scan: Scan
  var filter: EventFilter
}

struct ReminderFilter: Codable {
  var completed: Bool?
  var dueStart: Int?
  var dueEnd: Int?
  var overdueAt: Int?
  var onlyIds: [String]?
  @OmitEmpty var exceptIds: [String] = []
  @OmitEmpty var undated = false
  @OmitEmpty var priorities: [Int] = []
  /// A start and an end.
  var completedIn: [Int]?
  @OmitEmpty var onlySubtasks = false
  var parentId: String?
  var tag: String?
  var flagged: Bool?

  enum CodingKeys: String, CodingKey {
    case completed, undated, priorities, tag, flagged
    case onlySubtasks = "only_subtasks"
    case parentId = "parent_id"
    case completedIn = "completed_in"
    case dueStart = "due_start"
    case dueEnd = "due_end"
    case overdueAt = "overdue_at"
    case onlyIds = "only_ids"
    case exceptIds = "except_ids"
  }
}

struct ScanReminders: ScanCall {
  var scan: Scan
  var filter: ReminderFilter
}

struct GetEvent: Call {
  var id: String
  var slot: String?
  @OmitEmpty var withOriginal = false

  enum CodingKeys: String, CodingKey {
    case id, slot
    case withOriginal = "with_original"
  }
}

struct GetExtras: Call {
  var ids: [String]
}

struct GetReminder: Call {
  var id: String
  @OmitEmpty var withOriginal = false

  enum CodingKeys: String, CodingKey {
    case id
    case withOriginal = "with_original"
  }
}

struct SeriesExceptions: Codable {
  @OmitEmpty var cancelled: [String] = []
  @OmitEmpty var detached: [Event] = []
  @OmitEmpty var extra: [String] = []
}

struct ListedExceptions: Codable {
  var exceptions: SeriesExceptions?
}

struct ListExceptions: Call {
  var id: String
  @OmitEmpty var checkSlots: [String] = []

  enum CodingKeys: String, CodingKey {
    case id
    case checkSlots = "check_slots"
  }
}

struct FindExceptions: Call {
  var id: String
  var start: Int
  var end: Int
  var slots: [String]
}

struct FindLaterParts: Call {
  var id: String
}

struct ItemRef: Codable, Hashable {
  var id: String
  var calendarId: String

  enum CodingKeys: String, CodingKey {
    case id
    case calendarId = "calendar_id"
  }
}

struct FindByExternalId: Call {
  var kind: Kind
  var externalId: String

  enum CodingKeys: String, CodingKey {
    case kind
    case externalId = "external_id"
  }
}

// MARK: Writing items

struct Fields: Codable {
  var calendarId: FieldUpdate<String>
  var title: FieldUpdate<String>
  var location: FieldUpdate<String?>
  var notes: FieldUpdate<String?>
  var url: FieldUpdate<String?>
  var alarms: FieldUpdate<[Alarm]>
  var rule: FieldUpdate<Recurrence?>

  enum CodingKeys: String, CodingKey {
    case title, location, notes, url, alarms, rule
    case calendarId = "calendar_id"
  }
}

typealias EventFields = Extended<Fields, EventChanges>

struct EventChanges: Codable {
  var timing: FieldUpdate<Timing>
  var availability: FieldUpdate<Availability>
  var geo: FieldUpdate<Geo?>
}

typealias ReminderFields = Extended<Fields, ReminderChanges>

struct ReminderChanges: Codable {
  var due: FieldUpdate<Due?>
  var start: FieldUpdate<Due?>
  var priority: FieldUpdate<Int>
  var completed: FieldUpdate<Bool>
  var completedAt: FieldUpdate<Int>
  var place: FieldUpdate<Place?>

  enum CodingKeys: String, CodingKey {
    case due, start, priority, completed, place
    case completedAt = "completed_at"
  }
}

struct CreateEvent: WritingCall {
  var fields: EventFields
  var original: String?
}

struct UpdateEvent: WritingCall {
  var id: String
  var slot: String?
  var span: SaveSpan
  var fields: EventFields
  var expect: String?
  var original: String?
}

struct DeleteEvent: WritingCall {
  var id: String
  var slot: String?
  var span: SaveSpan
  var expect: String?
}

struct RestoreOccurrence: WritingCall {
  var id: String
  var slot: String
}

struct CreateReminder: WritingCall {
  var fields: ReminderFields
  var original: String?
}

struct UpdateReminder: WritingCall {
  var id: String
  var fields: ReminderFields
  var expect: String?
  var original: String?
}

struct DeleteReminder: WritingCall {
  var id: String
  var expect: String?
}
