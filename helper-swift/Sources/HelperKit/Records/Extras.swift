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

  /// Returns whether the reminder passes the filters by extras, or nil if that depends on an unknown one.
  func passes(_ reminder: EKReminder, _ filter: ReminderFilter) -> Bool? {
    let byParent = filter.onlySubtasks || filter.parentId != nil
    guard byParent || filter.tag != nil || filter.flagged != nil else { return true }
    let backing = BackingReminder(reminder)
    var results: [Bool?] = []
    if byParent {
      let (parent, isKnown) = parent(of: backing)
      results.append(isKnown ? parent != nil && (filter.parentId ?? parent?.id) == parent?.id : nil)
    }
    if let wanted = filter.tag.map(Self.key) {
      results.append(backing.tags?.contains { Self.key($0) == wanted })
    }
    if let wanted = filter.flagged { results.append(backing.isFlagged.map { $0 == wanted }) }
    return results.contains(false) ? false : results.contains(nil) ? nil : true
  }

  private static func key(_ tag: String) -> [UInt8] { Array(folded(tag).drop { $0 == UInt8(ascii: "#") }) }

  /// A parent is unknown if no reminder has its UUID as an identifier, which only iCloud is known to do.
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
