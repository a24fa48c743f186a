// Holds all the code that differs between macOS and Linux. Only a Mac compiles the first half.

import EventKit
import Foundation

#if canImport(Darwin)
  import Darwin

  func withReleasePool<Value>(_ body: () throws -> Value) rethrows -> Value {
    try autoreleasepool(invoking: body)
  }

  /// Returns the participant's URL. The `url` property is declared non-optional, but is nil for a malformed
  /// Exchange address, and reading it then crashes.
  func address(of participant: EKParticipant) -> URL? {
    participant.value(forKey: "URL") as? URL
  }

  /// Returns the participant's email address from an undocumented property. iCloud gives most guests a CalDAV
  /// principal path as their URL, so the address is available only here.
  func undocumentedEmail(of participant: EKParticipant) -> String? {
    undocumented("emailAddress", of: participant) as? String
  }

  /// Returns a detached occurrence's slot as EventKit stores it. Unlike the slot in its identifier, this one
  /// is updated when the series moves to another time.
  func storedSlot(of event: EKEvent) -> Date? {
    undocumented("originalStartDate", of: event) as? Date
  }

  /// Returns the other parts of a series that a "this and future events" edit has split.
  func splitParts(of event: EKEvent, in store: EKEventStore) -> [EKEvent] {
    let selector = NSSelectorFromString("eventsWithSameRecurrenceSetAsEvent:")
    guard store.responds(to: selector), let parts = store.perform(selector, with: event) else {
      return []
    }
    return (parts.takeUnretainedValue() as? [EKEvent]) ?? []
  }

  /// Reads an undocumented property, or returns nil if this macOS lacks it. An unchecked `value(forKey:)`
  /// would raise an exception.
  private func undocumented(_ key: String, of object: NSObject) -> Any? {
    guard object.responds(to: NSSelectorFromString(key)) else { return nil }
    return object.value(forKey: key)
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
  func withReleasePool<Value>(_ body: () throws -> Value) rethrows -> Value { try body() }

  func address(of participant: EKParticipant) -> URL? { participant.url }

  func undocumentedEmail(of participant: EKParticipant) -> String? { nil }

  func storedSlot(of event: EKEvent) -> Date? { nil }

  func splitParts(of event: EKEvent, in store: EKEventStore) -> [EKEvent] {
    store.events(withSameRecurrenceSetAs: event)
  }

  func becomeSelfResponsible() {}

  func isSelfResponsible() -> Bool? { nil }
#endif
