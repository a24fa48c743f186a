import EventKit
import Foundation

/// The longest range to query at once, in seconds. EventKit silently cuts a query to four years.
let longestWindow = 1400 * secondsPerDay

extension Store {
  /// Returns the occurrences that overlap `window`, unsorted. It must not exceed `longestWindow`.
  func occurrences(overlapping window: Range<Int>, in calendars: [EKCalendar]) -> [Occurrence] {
    // EventKit may treat an empty list of calendars as all calendars.
    if calendars.isEmpty || window.isEmpty { return [] }
    // Start half a second early, because EventKit may omit a zero-length event on the boundary. A whole
    // second would also fetch all of the previous day's all-day events.
    let predicate = eventKit.predicateForEvents(
      withStart: Date(instant: window.lowerBound).addingTimeInterval(-0.5),
      end: Date(instant: window.upperBound), calendars: calendars)
    return eventKit.events(matching: predicate).compactMap { event in
      guard let occurrence = Occurrence(event) else {
        warn("unreadable", "An item could not be read and is left out.")
        return nil
      }
      return occurrence.overlaps(window) ? occurrence : nil
    }
  }

  /// Visits each occurrence that overlaps a range of any length, once.
  func forEachOccurrence(
    overlapping range: Range<Int>, in calendar: EKCalendar, visit: (Occurrence) throws -> Void
  ) rethrows {
    for start in stride(from: range.lowerBound, to: range.upperBound, by: longestWindow) {
      let window = start..<min(start + longestWindow, range.upperBound)
      try withReleasePool {
        for occurrence in occurrences(overlapping: window, in: [calendar])
        where occurrence.start >= start || start == range.lowerBound {
          try visit(occurrence)
        }
      }
    }
  }

  /// Looks up an event by its `Occurrence.id`, or a detached occurrence by that and a `/RID=` suffix. For a
  /// series, EventKit returns one of its earliest occurrences.
  func occurrence(withId id: String, suffix: String = "") -> Occurrence? {
    let identifier =
      String(decoding: id.utf8.drop { $0 != UInt8(ascii: " ") }.dropFirst(), as: UTF8.self) + suffix
    let event =
      eventKit.event(withIdentifier: identifier)
      ?? eventKit.calendarItem(withIdentifier: identifier) as? EKEvent
    guard let event, let found = Occurrence(event) else { return nil }
    if found.id == id { return found }
    // EventKit gave the copy in another calendar.
    return occurrences(withExternalId: event.calendarItemExternalIdentifier ?? "").first {
      $0.id == id && $0.isDetached == found.isDetached
    }
  }

  func occurrences(withExternalId externalId: String) -> [Occurrence] {
    eventKit.calendarItems(withExternalIdentifier: externalId).compactMap { item in
      (item as? EKEvent).flatMap { Occurrence($0) }
    }
  }
}
