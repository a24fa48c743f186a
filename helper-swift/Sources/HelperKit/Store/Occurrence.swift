import EventKit
import Foundation

/// An `EKEvent` with the values that identify and order it, all of which are cheap to read.
///
/// An occurrence of a series is *detached* if it was edited on its own, and *plain* otherwise.
struct Occurrence {
  /// A detached occurrence's identifiers are those of its series, followed by this and a number.
  static let ridMarker = "/RID="
  /// That number is the occurrence's slot, in seconds since this instant (1 January 2001).
  static let ridEpoch = Int(Date.timeIntervalBetween1970AndReferenceDate)

  /// An occurrence's original start. It becomes a `Slot` once the form of the series is known.
  enum OriginalStart {
    case instant(Int)
    /// EventKit's raw value. For an event with no zone, it is the wall time read as UTC.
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
  /// Its calendar's identifier, a space, and its event identifier without any `/RID=` suffix. The second alone
  /// is not enough: it is made of the account and the UID, and an account can have one UID in two calendars.
  let id: String
  let isDetached: Bool
  let start: Int
  /// The end is exclusive.
  let end: Int

  init?(_ event: EKEvent) {
    guard let startDate = event.startDate else { return nil }
    let identifier = (event.eventIdentifier ?? event.calendarItemIdentifier).wellFormed
    self.event = event
    let seriesIdentifier = Self.withoutRidSuffix(identifier)
    id = "\(event.calendar?.calendarIdentifier ?? "") \(seriesIdentifier)"
    isDetached = event.isDetached || seriesIdentifier.utf8.count != identifier.utf8.count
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
  var ref: ItemRef { ItemRef(id: id, calendarId: calendarId) }
  var externalId: String? { event.calendarItemExternalIdentifier.map(Self.withoutRidSuffix) }

  /// Whether this occurrence is all-day, floating or zoned. A detached one may differ from its series.
  var form: Slot.Form { event.isAllDay ? .allDay : event.timeZone == nil ? .floating : .zoned }

  /// Where the series originally put this occurrence. `occurrenceDate` is documented to be that, but is the
  /// last resort: before the macOS 26 SDK it is just the current start, and from that SDK on it is not
  /// converted to the local zone.
  var originalStart: OriginalStart {
    guard isDetached else { return .instant(start) }
    if let stored = storedSlot(of: event)?.instant ?? ridSlot { return .stored(stored) }
    return .instant(event.occurrenceDate?.instant ?? start)
  }

  func slot(in seriesForm: Slot.Form) -> Slot { originalStart.slot(in: seriesForm) }

  private var ridSlot: Int? {
    event.eventIdentifier.flatMap { Self.slot(inRidSuffixOf: $0) }
  }

  /// Returns whether it overlaps `range`. A zero-length event does so if it starts within the range.
  func overlaps(_ range: Range<Int>) -> Bool {
    start < range.upperBound && (end > range.lowerBound || start >= range.lowerBound)
  }

  /// Returns the slot in an identifier's `/RID=` suffix as seconds since 1970, or nil if there is none.
  static func slot(inRidSuffixOf identifier: String) -> Int? {
    let skipped = withoutRidSuffix(identifier).utf8.count + ridMarker.utf8.count
    let number = String(decoding: identifier.utf8.dropFirst(skipped), as: UTF8.self)
    // A slot before 2001 may be printed as an unsigned number.
    guard let seconds = Int(number) ?? UInt(number).map({ Int(bitPattern: $0) }) else { return nil }
    let (slot, overflow) = seconds.addingReportingOverflow(ridEpoch)
    return !overflow && supportedInstants.contains(slot) ? slot : nil
  }

  static func withoutRidSuffix(_ identifier: String) -> String {
    let bytes = identifier.utf8
    let number = bytes.reversed().prefix { $0 == UInt8(ascii: "-") || (48...57).contains($0) }
    let stem = bytes.dropLast(number.count)
    let marker = ridMarker.utf8
    guard !number.isEmpty, stem.suffix(marker.count).elementsEqual(marker) else { return identifier }
    return String(decoding: stem.dropLast(marker.count), as: UTF8.self)
  }
}
