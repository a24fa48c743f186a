import Foundation

// Stands in for the members that Apple does not document. A Mac reaches them by name through the Objective-C
// runtime, which Linux lacks, so `hasMember` takes the place of `responds(to:)` and `member` that of a call.

extension EKEvent {
  public func hasMember(_ name: String) -> Bool {
    view.behaviours.undocumentedMembers != .absent
      && ["originalStartDate", "exceptionDates", "detachedItems"].contains(name)
  }

  /// Dates are as stored: for an event with no zone, its wall time read as UTC. An empty set is nil.
  public func member(_ name: String) -> Any? {
    guard hasMember(name) else { raiseException("EKEvent has no member \(name)") }
    guard let fetched, let store = ownership.store else { return nil }
    if name == "originalStartDate" { return fetched.isDetached ? Date(seconds: fetched.slot) : nil }
    guard !fetched.isDetached, view.behaviours.undocumentedMembers != .empty else { return nil }
    let series = fetched.event
    load(name == "exceptionDates" ? .exceptionDates : .detachedItems)
    let objects: [AnyHashable] =
      name == "exceptionDates"
      ? series.cancelled.map { Date(seconds: $0) }
      : store.database.statistics.measure {
        series.detached.map { EKEvent(Occurrence(series, detached: $0), view: view, store: store) }
      }
    return objects.isEmpty ? nil : Set(objects)
  }
}

extension EKEventStore {
  public func hasMember(_ name: String) -> Bool {
    view.behaviours.undocumentedMembers != .absent && name == "eventsWithSameRecurrenceSetAsEvent:"
  }

  public func member(_ name: String, with event: EKEvent) -> Any? {
    guard hasMember(name) else { raiseException("EKEventStore has no member \(name)") }
    let (view, revision) = snapshot
    let parts = database.read { index in
      event.fetched?.event.otherParts { index.item($0, at: revision) } ?? []
    }
    return database.statistics.measure {
      parts.map { EKEvent($0.firstOccurrence(view.behaviours), view: view, store: self) }
    }
  }
}

/// An object of a class that Apple does not declare, such as `REMReminder`.
public final class UndocumentedObject: NSObject {
  private let kind: String
  private let members: [String: Any?]

  init(_ kind: String, _ members: [String: Any?]) {
    (self.kind, self.members) = (kind, members)
  }

  public func isKind(named name: String) -> Bool { name == kind }

  public func hasMember(_ name: String) -> Bool { members.keys.contains(name) }

  public func objectMember(_ name: String) -> Any? {
    guard let value = members[name], !(value is Bool) else { raiseException("\(kind) has no object \(name)") }
    return value
  }

  public func boolMember(_ name: String) -> Bool? {
    guard let value = members[name] as? Bool else { raiseException("\(kind) has no BOOL \(name)") }
    return value
  }
}

extension EKReminder {
  public func hasMember(_ name: String) -> Bool {
    view.behaviours.undocumentedMembers != .absent && name == "backingObject"
  }

  public func objectMember(_ name: String) -> Any? {
    guard hasMember(name) else { raiseException("EKReminder has no member \(name)") }
    guard let stored = fetched else { return nil }
    load(.backingObject)
    func objectID(_ key: Int) -> UndocumentedObject {
      let text = Identifier(key: key, generation: view.settings.generation).text
      return UndocumentedObject("REMObjectID", ["uuid": UUID(uuidString: text)])
    }
    let hashtags = stored.tags?.map { UndocumentedObject("REMHashtag", ["name": $0]) }
    let attachments = stored.links?.map { UndocumentedObject("REMURLAttachment", ["url": URL(string: $0)]) }
    let members: [String: Any?] = [
      "objectID": objectID(stored.key), "parentReminderID": stored.parent.map(objectID),
      "hashtags": hashtags.map { Set($0) }, "flagged": stored.flagged ?? false, "attachments": attachments,
    ]
    return UndocumentedObject("backing object", ["_reminder": UndocumentedObject("REMReminder", members)])
  }
}
