import EventKit

/// The parts of an item that EventKit loads with a round trip each. None is loaded twice, or before
/// it is needed. A series' plain occurrences share one.
final class ItemDetails {
  private let item: EKCalendarItem

  init(_ item: EKCalendarItem) {
    self.item = item
  }

  /// Whether the item passes the filters of the scan in hand, once that is known.
  var matchesScan: Bool?

  lazy var notes: String? = item.notes?.present
  lazy var url: String? = item.url?.absoluteString.present
  lazy var storedAlarms: [EKAlarm] = item.alarms ?? []
  lazy var storedRule: EKRecurrenceRule? =
    item.hasRecurrenceRules ? item.recurrenceRules?.first : nil
  lazy var attendees: [Person] = Person.all(in: item.attendees ?? [])
  lazy var organizer: Person? = (item as? EKEvent)?.organizer.map { Person($0) }
  lazy var geo: Geo? = Geo((item as? EKEvent)?.structuredLocation)
}

/// What a request wants of each item beyond its cheap fields.
struct Detail {
  static let whole = Detail(parts: Part.allCases)

  var parts: [Part]
  var notesLimit: Int?
}

extension Item {
  /// The cheap fields that both kinds have.
  init(_ item: EKCalendarItem, id: String, externalId: String?) {
    self.init(
      id: id.wellFormed, calendarId: item.calendar?.calendarIdentifier ?? "",
      externalId: externalId?.present, title: item.title?.wellFormed ?? "",
      created: Self.stamp(item.creationDate?.timeIntervalSince1970),
      modified: Self.stamp(item.lastModifiedDate?.timeIntervalSince1970))
  }

  private static func stamp(_ seconds: Double?) -> Double? {
    seconds.flatMap { $0.isFinite ? $0 : nil }
  }

  mutating func add(_ detail: Detail, from details: ItemDetails, form: Slot.Form) {
    if detail.parts.contains(.notes) {
      notes = details.notes
      url = details.url
      if let whole = notes, let limit = detail.notesLimit, whole.utf8.count > limit {
        let kept = whole.prefix(scalars: limit)
        notes = kept
        notesCut = kept.utf8.count < whole.utf8.count
      }
    }
    if detail.parts.contains(.alarms) { alarms = Alarm.all(in: details.storedAlarms) }
    if detail.parts.contains(.rule) { rule = details.storedRule.map { Rule($0, form: form) } }
  }
}
