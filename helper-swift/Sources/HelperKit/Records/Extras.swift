import EventKit
import Foundation

/// Reads reminders' parents, tags, flags and links for one request. It looks each parent up once.
final class ExtrasReader {
  private let store: Store
  private var parents: [UUID: Parent?] = [:]

  init(_ store: Store) {
    self.store = store
  }

  func extras(of reminder: EKReminder) -> Extras {
    let backing = BackingReminder(reminder)
    let (parent, isParentKnown) = parent(of: backing)
    let (tags, flagged, links) = (backing.tags, backing.isFlagged, backing.links)
    let known: [(Extra, Bool)] = [
      (.parent, isParentKnown), (.tags, tags != nil), (.flagged, flagged != nil), (.links, links != nil),
    ]
    return Extras(
      parent: parent, tags: (tags ?? []).map { $0.wellFormed }.sorted(), flagged: flagged ?? false,
      links: (links ?? []).map { $0.absoluteString }, unknown: known.filter { !$0.1 }.map { $0.0 })
  }

  /// Returns whether the reminder passes the parent, tag and flag filters, or nil if a value that would decide
  /// it cannot be read.
  func passes(_ reminder: EKReminder, _ filter: ReminderFilter) -> Bool? {
    let byParent = filter.onlySubtasks || filter.parentId != nil
    guard byParent || filter.tag != nil || filter.flagged != nil else { return true }
    let backing = BackingReminder(reminder)
    var results: [Bool?] = []
    if byParent { results.append(isSubtask(backing, of: filter.parentId)) }
    if let wanted = filter.tag.map(Self.key) {
      results.append(backing.tags?.contains { Self.key($0) == wanted })
    }
    if let wanted = filter.flagged { results.append(backing.isFlagged.map { $0 == wanted }) }
    if results.contains(false) { return false }
    return results.contains(nil) ? nil : true
  }

  /// Returns whether it is a subtask of that reminder, or of any if `parentId` is nil. Returns nil if its
  /// parent is unknown.
  private func isSubtask(_ backing: BackingReminder, of parentId: String?) -> Bool? {
    let (parent, isKnown) = parent(of: backing)
    guard isKnown else { return nil }
    guard let parent else { return false }
    return parentId == nil || parentId == parent.id
  }

  private static func key(_ tag: String) -> [UInt8] { Array(folded(tag).drop { $0 == UInt8(ascii: "#") }) }

  /// Finds the parent by using its UUID as an identifier. Only iCloud is known to keep the two equal, so a
  /// failed lookup means that the parent is unknown, not that there is none.
  private func parent(of backing: BackingReminder) -> (Parent?, isKnown: Bool) {
    guard let nesting = backing.nesting else { return (nil, false) }
    guard case .under(let uuid) = nesting else { return (nil, true) }
    let parent: Parent? = parents[uuid] ?? lookUp(uuid)
    parents.updateValue(parent, forKey: uuid)
    return (parent, parent != nil)
  }

  private func lookUp(_ uuid: UUID) -> Parent? {
    let found = (try? store.reminder(uuid.uuidString)) ?? (try? store.reminder(uuid.uuidString.lowercased()))
    return found.map {
      Parent(
        id: $0.calendarItemIdentifier, externalId: $0.calendarItemExternalIdentifier?.nonEmpty,
        title: $0.title?.wellFormed ?? "")
    }
  }
}

extension Store {
  /// Returns a reminder's record with every part. The extras are added after its fingerprint is taken.
  func reminderRecord(_ id: String) throws -> Reminder {
    let reminder = try reminder(id)
    var record = try Reminder.full(reminder)
    record.own.extras = ExtrasReader(self).extras(of: reminder)
    return record
  }
}
