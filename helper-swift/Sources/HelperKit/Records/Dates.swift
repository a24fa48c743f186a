import EventKit
import Foundation

extension Timing {
  /// Creates the timing that a plain occurrence would have at another slot of its series.
  init(_ occurrence: Occurrence, startingAt slot: Slot) {
    guard slot.form == .allDay else {
      self.init(occurrence)
      (start, end) = (slot.instant, slot.instant + end - start)
      return
    }
    let days = localZone.day(at: occurrence.end).number - localZone.day(at: occurrence.start).number
    let after = Day(number: slot.wallTime.day.number + days)
    self.init(allDay: slot.instant..<localZone.start(of: after))
  }

  init(_ occurrence: Occurrence) {
    if occurrence.event.isAllDay {
      self.init(allDay: occurrence.start..<occurrence.end)
    } else {
      let zone = occurrence.event.timeZone?.wireName
      self.init(start: occurrence.start, end: occurrence.end, zone: zone)
    }
  }

  private init(allDay range: Range<Int>) {
    self.init(
      start: range.lowerBound, end: range.upperBound,
      firstDay: localZone.day(at: range.lowerBound).text,
      lastDay: localZone.day(at: range.upperBound - 1).text)
  }

  func apply(to event: EKEvent) throws {
    let isAllDay = firstDay != nil
    var (first, last) = (start, end)
    if let firstDay {
      first = localZone.start(of: try Day(parsing: firstDay))
      // End at 23:59:59, because EventKit may add a day if it is given the next midnight.
      last = localZone.start(of: try Day(parsing: lastDay ?? firstDay).next) - 1
    }
    try require(first <= last, "The event ends before it starts.")
    let (startDate, endDate) = (try Date(checking: first), try Date(checking: last))
    let timeZone = isAllDay ? nil : try zone.map { try TimeZone.named($0) }

    // The order matters: setting a zone makes an all-day event timed, and either setter may shift dates.
    if event.isAllDay && !isAllDay { event.isAllDay = false }
    if event.timeZone?.wireName != timeZone?.wireName { event.timeZone = timeZone }
    if event.isAllDay != isAllDay { event.isAllDay = isAllDay }
    event.startDate = startDate
    event.endDate = endDate
  }
}

extension Due {
  /// Reads only the date and time, because stored components can carry week numbers that contradict them.
  init?(_ components: DateComponents?) {
    guard let components, let year = components.year, let month = components.month,
      let day = components.day.flatMap({ Day(year: year, month: month, day: $0) })
    else { return nil }
    guard let hour = components.hour else {
      self.init(at: localZone.start(of: day), day: day.text)
      return
    }
    let (minute, second) = (components.minute ?? 0, components.second ?? 0)
    guard let wall = WallTime(day: day, hour: hour, minute: minute, second: second) else {
      return nil
    }
    let zone = components.timeZone
    self.init(at: (zone ?? localZone).instant(of: wall), zone: zone?.wireName)
  }

  /// Reads a reminder's start. EventKit stores a day as its floating midnight, so that is read as a day unless
  /// the due has a time.
  init?(startOf reminder: EKReminder) {
    self.init(reminder.startDateComponents)
    let localDay = localZone.day(at: at)
    if zone == nil && at == localZone.start(of: localDay) && reminder.dueDateComponents?.hour == nil {
      day = localDay.text
    }
  }

  var form: Slot.Form { day != nil ? .allDay : zone == nil ? .floating : .zoned }

  /// The last second of the day if there is no time, and otherwise the due instant.
  var lastInstant: Int { Slot(form: form, instant: at).lastInstant }

  func makeComponents() throws -> DateComponents {
    // EventKit raises an exception for a non-Gregorian calendar, which the user's own may be.
    var components = DateComponents(calendar: Calendar(identifier: .gregorian))
    let date: Day
    if let day {
      date = try Day(parsing: day)
      components.timeZone = nil
    } else {
      let timeZone = try zone.map { try TimeZone.named($0) }
      let wall = (timeZone ?? localZone).wallTime(at: try Date(checking: at).instant)
      date = wall.day
      components.timeZone = timeZone
      (components.hour, components.minute) = (wall.hour, wall.minute)
      components.second = wall.second
    }
    (components.year, components.month, components.day) = (date.year, date.month, date.day)
    return components
  }
}
