import EventKit

/// Holds the lists in which a job looks up titles, so that each is fetched once and not for every item.
///
/// It follows the helper's own writes, and is emptied by another job, a failed write, or a change that is
/// known to be another app's. The caller reads a reminder afresh before it relies on it.
final class JobLists {
  private struct Key: Hashable {
    var listId: String
    var completed: Bool
  }

  private var job: Int?
  private var outsideChanges = 0
  /// Each list's open or completed reminders, by id.
  private var lists: [Key: [String: Reminder]] = [:]

  /// Whether the current request is part of a job.
  var isInUse: Bool { job != nil }

  func beginRequest(job: Int?, outsideChanges: Int) {
    if job != self.job || outsideChanges != self.outsideChanges { forget() }
    (self.job, self.outsideChanges) = (job, outsideChanges)
  }

  func reminders(in list: EKCalendar, completed: Bool, from store: Store) throws -> [Reminder] {
    let key = Key(listId: list.calendarIdentifier, completed: completed)
    if let known = lists[key] { return Array(known.values) }
    let rows = try store.reminders(in: [list], completed: completed).map {
      Reminder($0, PartSelection(parts: []), from: ItemDetails($0))
    }
    lists[key] = Dictionary(rows.map { ($0.base.id, $0) }) { first, _ in first }
    return rows
  }

  /// Records a write. `id` is the reminder's before it, if it existed, and `saved` is nil if it was deleted.
  func record(_ saved: Reminder?, replacing id: String?) {
    if let id { for key in Array(lists.keys) { lists[key]?[id] = nil } }
    guard let row = saved else { return }
    lists[Key(listId: row.base.calendarId, completed: row.own.completed)]?[row.base.id] = row
    // Completing a repeating reminder leaves a completed copy, of which the write says nothing.
    if row.own.repeats { lists[Key(listId: row.base.calendarId, completed: true)] = nil }
  }

  func forget() {
    lists = [:]
  }
}
