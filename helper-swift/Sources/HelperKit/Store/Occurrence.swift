import EventKit
import Foundation

/// An event as EventKit handed it out, with the cheap facts that identify and order it.
struct Occurrence {
  /// What a detached occurrence adds to its series' identifiers, before a number.
  static let detachedMark = "/RID="

  let event: EKEvent
  /// The series' own, even if this one is detached.
  let id: String
  let isDetached: Bool
  let start: Int
  /// Exclusive.
  let end: Int

  init?(_ event: EKEvent) {
    guard let startDate = event.startDate else { return nil }
    let identifier = (event.eventIdentifier ?? event.calendarItemIdentifier).wellFormed
    self.event = event
    id = Self.withoutDetachedMark(identifier)
    isDetached = event.isDetached || id.utf8.count != identifier.utf8.count
    let first = startDate.instant
    let last = max(first, event.endDate?.instant ?? first)
    if event.isAllDay {
      // The stored end is either the last day's 23:59:59 or the midnight after it.
      start = localZone.start(of: localZone.day(at: first))
      end = localZone.start(of: localZone.day(at: max(first, last - 1)).next)
    } else {
      (start, end) = (first, last)
    }
  }

  var isInSeries: Bool { isDetached || event.hasRecurrenceRules }
  var calendarId: String { event.calendar?.calendarIdentifier ?? "" }
  var found: Found { Found(id: id, calendarId: calendarId) }
  var externalId: String? { event.calendarItemExternalIdentifier.map(Self.withoutDetachedMark) }

  /// A detached occurrence's own form may differ from its series'.
  var form: Slot.Form { event.isAllDay ? .allDay : event.timeZone == nil ? .floating : .zoned }

  func slot(in seriesForm: Slot.Form) -> Slot {
    Slot(form: seriesForm, instant: isDetached ? event.occurrenceDate?.instant ?? start : start)
  }

  /// One of no length matches where it starts.
  func overlaps(_ range: Range<Int>) -> Bool {
    start < range.upperBound && (end > range.lowerBound || start >= range.lowerBound)
  }

  static func withoutDetachedMark(_ identifier: String) -> String {
    let bytes = identifier.utf8
    let number = bytes.reversed().prefix { $0 == UInt8(ascii: "-") || (48...57).contains($0) }
    let stem = bytes.dropLast(number.count)
    let mark = detachedMark.utf8
    guard !number.isEmpty, stem.suffix(mark.count).elementsEqual(mark) else { return identifier }
    return String(decoding: stem.dropLast(mark.count), as: UTF8.self)
  }
}
