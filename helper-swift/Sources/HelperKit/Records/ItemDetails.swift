import EventKit

/// Lazily loads the properties that each cost EventKit a round trip to its daemon. The plain occurrences of a
/// series share one instance.
final class ItemDetails {
  private let item: EKCalendarItem

  init(_ item: EKCalendarItem) {
    self.item = item
  }

  /// Whether the item passes the current scan's filters. Nil until they have been applied.
  var matchesScan: Bool?

  lazy var notes: String? = item.notes?.nonEmpty
  lazy var url: String? = item.url?.absoluteString.nonEmpty
  lazy var storedAlarms: [EKAlarm] = item.alarms ?? []
  lazy var storedRule: EKRecurrenceRule? =
    item.hasRecurrenceRules ? item.recurrenceRules?.first : nil
  lazy var attendees: [Person] = Person.all(in: item.attendees ?? [])
  lazy var organizer: Person? = (item as? EKEvent)?.organizer.map { Person($0) }
  lazy var geo: Geo? = Geo((item as? EKEvent)?.structuredLocation)

  var myStatus: Answer? { attendees.first { $0.isMe }?.status }
  var guestCount: Int { attendees.filter { !$0.isMe }.count }
  var role: Role { organizer?.isMe == false ? .guest : guestCount > 0 ? .host : .own }
}

/// The costly parts of each item that a request asks for.
struct PartSelection {
  static let all = PartSelection(parts: Part.allCases)

  var parts: [Part]
  var notesLimit: Int?
}

extension Item {
  /// Copies the fields that events and reminders share and that are cheap to read.
  init(_ item: EKCalendarItem, id: String, externalId: String?) {
    self.init(
      id: id.wellFormed, calendarId: item.calendar?.calendarIdentifier ?? "",
      externalId: externalId?.nonEmpty, title: item.title?.wellFormed ?? "",
      created: Self.stamp(item.creationDate?.timeIntervalSince1970),
      modified: Self.stamp(item.lastModifiedDate?.timeIntervalSince1970))
  }

  private static func stamp(_ seconds: Double?) -> Double? {
    seconds.flatMap { $0.isFinite ? $0 : nil }
  }

  mutating func add(_ selection: PartSelection, from details: ItemDetails, form: Slot.Form) {
    if selection.parts.contains(.notes) {
      notes = details.notes
      url = details.url
      if let whole = notes, let limit = selection.notesLimit, whole.utf8.count > limit {
        let kept = whole.prefix(scalars: limit)
        notes = kept
        notesCut = kept.utf8.count < whole.utf8.count
      }
    }
    if selection.parts.contains(.alarms) { alarms = Alarm.all(in: details.storedAlarms) }
    if selection.parts.contains(.rule) { rule = details.storedRule.map { Recurrence($0, form: form) } }
  }
}
