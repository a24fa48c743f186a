// Holds every use of something that Apple does not document. Each is checked for before use, and nothing here
// writes to EventKit.

import EventKit
import Foundation

/// Returns a detached occurrence's slot as EventKit stores it. Unlike the slot in its identifier, this one is
/// updated when the series moves to another time.
func storedSlot(of event: EKEvent) -> Date? {
  event.hasMember("originalStartDate") ? event.member("originalStartDate") as? Date : nil
}

/// Returns the slots of a series' cancelled occurrences, as stored, and its detached occurrences. Returns nil
/// if this macOS lacks either getter, or gives something else.
func storedExceptions(of series: EKEvent) -> (cancelled: [Date], detached: [EKEvent])? {
  func elements<Element>(of name: String) -> [Element]? {
    guard series.hasMember(name) else { return nil }
    guard let value = series.member(name) else { return [] }
    guard let set = value as? Set<AnyHashable> else { return nil }
    let elements = set.compactMap { $0 as? Element }
    return elements.count == set.count ? elements : nil
  }
  guard let cancelled: [Date] = elements(of: "exceptionDates"),
    let detached: [EKEvent] = elements(of: "detachedItems")
  else { return nil }
  return (cancelled, detached)
}

/// Returns the other parts of a series that a "this and future events" edit has split.
func splitParts(of event: EKEvent, in store: EKEventStore) -> [EKEvent] {
  let name = "eventsWithSameRecurrenceSetAsEvent:"
  return (store.hasMember(name) ? store.member(name, with: event) as? [EKEvent] : nil) ?? []
}

/// The `REMReminder` behind a reminder, which holds what the Reminders app shows and EventKit does not. Each
/// property is nil if this macOS lacks a getter that it needs, or gives something else.
struct BackingReminder {
  enum Nesting: Equatable {
    case topLevel
    case under(UUID)
  }

  private let object: UndocumentedObject?

  init(_ reminder: EKReminder) {
    let backing = reminder.hasMember("backingObject") ? reminder.objectMember("backingObject") : nil
    object = Self.member("_reminder", of: backing as? UndocumentedObject)
  }

  /// The UUID by which the reminder's subtasks refer to it.
  var uuid: UUID? { Self.member("uuid", of: Self.member("objectID", of: object)) }

  var nesting: Nesting? {
    guard let object, object.hasMember("parentReminderID") else { return nil }
    guard let parent = object.objectMember("parentReminderID") else { return .topLevel }
    let uuid: UUID? = Self.member("uuid", of: parent as? UndocumentedObject)
    return uuid.map { .under($0) }
  }

  var tags: [String]? { Self.member("name", ofEach: elements(of: "hashtags")) }

  var isFlagged: Bool? {
    guard let object, object.hasMember("flagged") else { return nil }
    return object.boolMember("flagged")
  }

  var links: [URL]? {
    Self.member("url", ofEach: elements(of: "attachments")?.filter { $0.isKind(named: "REMURLAttachment") })
  }

  private func elements(of name: String) -> [UndocumentedObject]? {
    guard let object, object.hasMember(name) else { return nil }
    guard let value = object.objectMember(name) else { return [] }
    return value as? [UndocumentedObject] ?? (value as? Set<UndocumentedObject>).map { Array($0) }
  }

  private static func member<Value>(_ name: String, of object: UndocumentedObject?) -> Value? {
    guard let object, object.hasMember(name) else { return nil }
    return object.objectMember(name) as? Value
  }

  private static func member<Value>(_ name: String, ofEach objects: [UndocumentedObject]?) -> [Value]? {
    guard let objects else { return nil }
    let values = objects.compactMap { (object) -> Value? in member(name, of: object) }
    return values.count == objects.count ? values : nil
  }
}

#if canImport(Darwin)
  import Darwin

  private typealias UndocumentedObject = NSObject

  extension NSObject {
    /// Returns whether the member exists. Using one that does not raises an exception that Swift cannot catch.
    fileprivate func hasMember(_ name: String) -> Bool { responds(to: NSSelectorFromString(name)) }

    fileprivate func member(_ name: String) -> Any? { value(forKey: name) }

    fileprivate func member(_ name: String, with argument: NSObject) -> Any? {
      perform(NSSelectorFromString(name), with: argument)?.takeUnretainedValue()
    }

    // `REMReminder` forwards its getters to another object. These two send the message itself, because
    // `hasMember` shows only that the message is answered, not that key-value coding finds the getter.

    fileprivate func objectMember(_ name: String) -> Any? {
      perform(NSSelectorFromString(name))?.takeUnretainedValue()
    }

    /// Reads the low byte of the result, which suits both a `BOOL` and the integer that `flagged` is.
    fileprivate func boolMember(_ name: String) -> Bool? {
      typealias Getter = @convention(c) (NSObject, Selector) -> Int8
      let selector = NSSelectorFromString(name)
      guard let implementation = method(for: selector) else { return nil }
      return unsafeBitCast(implementation, to: Getter.self)(self, selector) != 0
    }

    /// Returns whether the object is of the named class, or true if this macOS has no such class. If Apple
    /// renames the class, the caller then goes on to look for its getter, and does not just find nothing.
    fileprivate func isKind(named name: String) -> Bool {
      NSClassFromString(name).map { isKind(of: $0) } ?? true
    }
  }

  /// Returns the participant's email address. iCloud gives most guests a CalDAV principal path as their URL, so
  /// the address is available only here.
  func undocumentedEmail(of participant: EKParticipant) -> String? {
    participant.hasMember("emailAddress") ? participant.member("emailAddress") as? String : nil
  }

  /// Re-executes this process with responsibility disclaimed, so that macOS applies the helper's own privacy
  /// grants and not those of the app that launched it. The pid and open descriptors carry over. Returns in
  /// the re-executed process, or in the original one if re-executing failed.
  func becomeSelfResponsible() {
    typealias SetDisclaim =
      @convention(c) (UnsafeMutablePointer<posix_spawnattr_t?>, Int32) ->
      Int32

    // This variable stops a second re-execution. It holds the pid because a plain flag could be inherited
    // from another process.
    let guardName = "RCC_HELPER_DISCLAIMED"
    let ownPid = String(getpid())
    defer { unsetenv(guardName) }
    if let value = getenv(guardName), String(cString: value) == ownPid { return }

    guard let symbol = privateSymbol("responsibility_spawnattrs_setdisclaim"),
      let path = Bundle.main.executableURL?.resolvingSymlinksInPath().path
    else { return }
    let setDisclaim = unsafeBitCast(symbol, to: SetDisclaim.self)

    var attributes: posix_spawnattr_t?
    guard posix_spawnattr_init(&attributes) == 0 else { return }
    defer { posix_spawnattr_destroy(&attributes) }
    guard posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETEXEC)) == 0,
      setDisclaim(&attributes, 1) == 0,
      setenv(guardName, ownPid, 1) == 0
    else { return }
    _ = posix_spawn(nil, path, nil, &attributes, CommandLine.unsafeArgv, environ)
  }

  func isSelfResponsible() -> Bool? {
    typealias ResponsiblePid = @convention(c) (pid_t) -> pid_t
    guard let symbol = privateSymbol("responsibility_get_pid_responsible_for_pid") else {
      return false
    }
    return unsafeBitCast(symbol, to: ResponsiblePid.self)(getpid()) == getpid()
  }

  private func privateSymbol(_ name: String) -> UnsafeMutableRawPointer? {
    // RTLD_DEFAULT, a macro that Swift does not import.
    dlsym(UnsafeMutableRawPointer(bitPattern: -2), name)
  }
#else
  func undocumentedEmail(of participant: EKParticipant) -> String? { nil }

  func becomeSelfResponsible() {}

  func isSelfResponsible() -> Bool? { nil }
#endif
