import EventKit
import Foundation

extension Fields {
  /// Applies these fields to the item. It sets only values that differ, so that a write that changes nothing
  /// leaves `hasChanges` false.
  func apply(to item: EKCalendarItem, kind: Kind, form: Slot.Form, in store: Store) throws {
    if let id = calendarId.newValue, id != item.calendar?.calendarIdentifier {
      item.calendar = try store.writableCalendar(id, holding: kind)
    }
    if let title = title.newValue, title.differs(from: item.title ?? "") { item.title = title }
    if case .set(let text) = location, (text ?? "").differs(from: item.location ?? "") {
      item.location = text
    }
    if case .set(let text) = notes, (text ?? "").differs(from: item.notes ?? "") {
      item.notes = text
    }
    if case .set(let text) = url, text != item.url?.absoluteString {
      item.url = try text.map(Self.makeURL)
    }
    if let alarms = alarms.newValue { try item.setTimeAlarms(alarms) }
    if case .set(let rule) = rule { try item.setRule(rule, form: form) }
  }

  private static func makeURL(_ text: String) throws -> URL {
    guard let url = URL(string: text) else {
      throw Failure(.invalidArgument, "\(quoted(text)) is not a URL.")
    }
    return url
  }
}

extension String {
  /// Compares bytes. `==` treats composed and decomposed "é" as equal, so such an edit would be lost.
  fileprivate func differs(from other: String) -> Bool { !utf8.elementsEqual(other.utf8) }
}

extension EKCalendarItem {
  /// Replaces the time alarms. A stored alarm that is still wanted is kept, with its sound.
  fileprivate func setTimeAlarms(_ wanted: [Alarm]) throws {
    var missing = wanted
    var unwanted: [EKAlarm] = []
    for stored in alarms ?? [] {
      guard let alarm = Alarm(stored) else { continue }
      if let index = missing.firstIndex(of: alarm) {
        missing.remove(at: index)
      } else {
        unwanted.append(stored)
      }
    }
    let added = try missing.map { try $0.makeAlarm() }
    // Assigning the list is what stops a new item from getting the calendar's default alarms.
    if isNew {
      alarms = (alarms ?? []).filter { stored in !unwanted.contains { $0 === stored } } + added
      return
    }
    for alarm in unwanted { removeAlarm(alarm) }
    for alarm in added { addAlarm(alarm) }
  }

  func setPlaceAlarm(_ place: Place?) throws {
    let stored = alarms ?? []
    if place == Place.first(in: stored) { return }
    let added = try place?.makeAlarm()
    for alarm in stored where Place(alarm) != nil { removeAlarm(alarm) }
    if let added { addAlarm(added) }
  }

  fileprivate func setRule(_ wanted: Recurrence?, form: Slot.Form) throws {
    let stored = hasRecurrenceRules ? recurrenceRules ?? [] : []
    guard let wanted else {
      for rule in stored { removeRecurrenceRule(rule) }
      return
    }
    let current = stored.first.map { Recurrence($0, form: form) }
    let start = (self as? EKEvent)?.startDate.map { (timeZone ?? localZone).day(at: $0.instant) }
    let explicit = start.map { wanted.withExplicitDays(start: $0) } ?? wanted
    if let current, current.count == wanted.count, current.until == wanted.until,
      current.hasSamePattern(as: wanted) || current.hasSamePattern(as: explicit)
    {
      return
    }
    guard let rule = stored.first, current?.hasSamePattern(as: explicit) == true else {
      recurrenceRules = [try explicit.makeRule()]
      return
    }
    // Change the stored rule's end in place, because a new rule cannot be given a week start.
    rule.recurrenceEnd = try wanted.makeEnd()
    recurrenceRules = stored
  }
}

/// Throws if a write carries an item's original iCalendar text, which only the folder helper can restore.
func refuseOriginal(_ original: String?) throws {
  if original != nil { throw Failure(.unsupported, "EventKit cannot restore an item from iCalendar text.") }
}
