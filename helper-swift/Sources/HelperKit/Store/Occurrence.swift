import EventKit
import Foundation

/// An event as EventKit handed it out, with the cheap facts that identify and order it.
struct Occurrence {
  /// What a detached occurrence adds to its series' identifiers, before a number.
  static let detachedMark = "/RID="
  /// That number counts seconds from here.
  static let markEpoch = Int(Date.timeIntervalBetween1970AndReferenceDate)

  /// Where the series put an occurrence, before it is known what form the series' slots take.
  enum Origin {
    case instant(Int)
    /// With no zone, EventKit stores the wall time as if it were UTC.
    case stored(Int)

    func slot(in form: Slot.Form) -> Slot {
      switch self {
      case .stored(let wall) where form == .floating || (form == .allDay && wall % secondsPerDay == 0):
        Slot(form: form, instant: localZone.instant(of: WallTime(seconds: wall)))
      case .stored(let instant), .instant(let instant):
        Slot(form: form, instant: instant)
      }
    }
  }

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

  /// `occurrenceDate` is documented to be this, but comes last: before the 26 SDKs it is only the
  /// current start, and since then it is not converted to the local zone.
  var origin: Origin {
    guard isDetached else { return .instant(start) }
    if let stored = storedSlot(of: event)?.instant ?? markedSlot { return .stored(stored) }
    return .instant(event.occurrenceDate?.instant ?? start)
  }

  func slot(in seriesForm: Slot.Form) -> Slot { origin.slot(in: seriesForm) }

  private var markedSlot: Int? {
    event.eventIdentifier.flatMap { Self.slot(markedIn: $0) }
  }

  /// One of no length matches where it starts.
  func overlaps(_ range: Range<Int>) -> Bool {
    start < range.upperBound && (end > range.lowerBound || start >= range.lowerBound)
  }

  static func slot(markedIn identifier: String) -> Int? {
    let skipped = withoutDetachedMark(identifier).utf8.count + detachedMark.utf8.count
    let number = String(decoding: identifier.utf8.dropFirst(skipped), as: UTF8.self)
    // A slot before 2001 may be printed as an unsigned number.
    guard let seconds = Int(number) ?? UInt(number).map({ Int(bitPattern: $0) }) else { return nil }
    let (slot, overflow) = seconds.addingReportingOverflow(markEpoch)
    return !overflow && supportedInstants.contains(slot) ? slot : nil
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
