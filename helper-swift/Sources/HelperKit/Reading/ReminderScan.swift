import EventKit
import Foundation

/// Every match of a scan, in order. Its later pages, and the extras of its rows, are read from here.
struct ReminderMatches {
  var query: Data
  var fetched = Date()
  var ordered: [(key: ScanKey, reminder: EKReminder)] = []
  var undecided = 0

  /// Old matches are not used, even if no change has been announced.
  var isRecent: Bool { Date().timeIntervalSince(fetched) < 60 }
}

extension ScanReminders {
  /// Apple does not say in which zone a predicate reads a floating or day-only due, nor where in its day.
  private static let dueMargin = 2 * secondsPerDay

  func answer(_ store: Store) throws -> Page<Reminder> {
    try scan.validate()
    let lists = try store.calendars(scan.calendarIds, holding: .reminder)
    if store.jobLists.isInUse, let completed = filter.completed, try isTitleLookup() {
      return try lookUpTitle(in: lists, completed: completed, store)
    }
    let reader = ExtrasReader(store)
    let matches = try keptMatches(store) ?? findMatches(in: lists, store, reader)
    store.reminderMatches = matches

    var page = Page<Reminder>()
    (page.total, page.undecided) = (matches.ordered.count, matches.undecided)
    let later = matches.ordered.drop { match in scan.after.map { !($0 < match.key) } ?? false }
    for (_, reminder) in later {
      page.appendIfRoom(Reminder(reminder, scan.selection, from: ItemDetails(reminder)), limit: scan.limit)
      if page.hasMore { break }
      if scan.parts.contains(.extras) {
        page.items[page.items.count - 1].own.extras = reader.extras(of: reminder)
      }
    }
    return page
  }

  /// Returns what an earlier page of this scan found. A first page is always fetched.
  private func keptMatches(_ store: Store) throws -> ReminderMatches? {
    guard scan.after != nil, let kept = store.reminderMatches, kept.isRecent else { return nil }
    return try kept.query == query() ? kept : nil
  }

  private func findMatches(in lists: [EKCalendar], _ store: Store, _ reader: ExtrasReader) throws
    -> ReminderMatches
  {
    let only = filter.onlyIds.map { Set($0) }
    let except = Set(filter.exceptIds)
    let words = SearchTerms(scan.words)
    var matches = ReminderMatches(query: try query())
    for reminder in try candidates(in: lists, store) {
      let id = reminder.calendarItemIdentifier
      guard only?.contains(id) ?? true, !except.contains(id), let key = filter.keyIfMatching(reminder)
      else { continue }
      let notes = { scan.searchNotes ? reminder.notes : nil }
      guard words.allAppear(in: [reminder.title], or: notes) else { continue }
      let passes = reader.passes(reminder, filter)
      if passes == nil { matches.undecided += 1 }
      if passes == true { matches.ordered.append((key, reminder)) }
    }
    matches.ordered.sort { $0.key < $1.key }
    return matches
  }

  /// Returns whether the scan asks only for the plain rows of the reminders that have some words in their title.
  private func isTitleLookup() throws -> Bool {
    guard !scan.words.isEmpty, scan.after == nil, scan.limit == nil else { return false }
    let plain = ScanReminders(
      scan: Scan(calendarIds: scan.calendarIds, words: scan.words),
      filter: ReminderFilter(completed: filter.completed))
    return try plain.query() == query()
  }

  private func lookUpTitle(in lists: [EKCalendar], completed: Bool, _ store: Store) throws -> Page<Reminder> {
    let words = SearchTerms(scan.words)
    func key(_ row: Reminder) -> ScanKey { ScanKey(at: row.own.due?.at, id: row.base.id) }
    var page = Page<Reminder>()
    for list in lists {
      page.items += try store.jobLists.reminders(in: list, completed: completed, from: store)
        .filter { words.allAppear(in: [$0.base.title]) }
    }
    page.items.sort { key($0) < key($1) }
    page.total = page.items.count
    return page
  }

  private func candidates(in lists: [EKCalendar], _ store: Store) throws -> [EKReminder] {
    if lists.isEmpty { return [] }
    if let ends = filter.completedIn {
      try require(ends.count == 2, "completed_in takes a start and an end.")
      if filter.completed == false { return [] }
      // Apple does not say whether the ends are included, so ask for a second more.
      return try store.reminders(
        matching: store.eventKit.predicateForCompletedReminders(
          withCompletionDateStarting: Self.bound(ends[0], plus: -1), ending: Self.bound(ends[1], plus: 1),
          calendars: lists))
    }
    // Only the predicate for open reminders takes due dates.
    guard filter.completed == false else {
      return try store.reminders(in: lists, completed: filter.completed)
    }
    let end = [filter.dueEnd, filter.overdueAt].compactMap { $0 }.min()
    let predicate = store.eventKit.predicateForIncompleteReminders(
      withDueDateStarting: Self.bound(filter.dueStart, plus: -Self.dueMargin),
      ending: Self.bound(end, plus: Self.dueMargin), calendars: lists)
    return try store.reminders(matching: predicate).filter { !$0.isCompleted }
  }

  /// Returns one end of a predicate's range. An instant outside the supported years stands for no end.
  private static func bound(_ instant: Int?, plus margin: Int) -> Date? {
    guard let instant, supportedInstants.contains(instant) else { return nil }
    return Date(instant: instant + margin)
  }
}

extension ReminderFilter {
  /// Returns the reminder's place in the scan's order, or nil if its dates or priority rule it out.
  fileprivate func keyIfMatching(_ reminder: EKReminder) -> ScanKey? {
    let (id, due) = (reminder.calendarItemIdentifier, Due(reminder.dueDateComponents))
    guard matches(due), priorities.isEmpty || priorities.contains(reminder.priority) else { return nil }
    guard let ends = completedIn else { return ScanKey(at: due?.at, id: id) }
    guard let at = reminder.completionDate?.instant, ends[0] <= at, at < ends[1] else { return nil }
    return ScanKey(at: -at, id: id)
  }

  private func matches(_ due: Due?) -> Bool {
    if undated && due != nil { return false }
    if dueStart == nil && dueEnd == nil && overdueAt == nil { return true }
    guard let due else { return false }
    let last = due.lastInstant
    return last >= (dueStart ?? Int.min) && due.at < (dueEnd ?? Int.max)
      && last < (overdueAt ?? Int.max)
  }
}
