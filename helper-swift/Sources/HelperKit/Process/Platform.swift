// Every line that differs between macOS and Linux. Only a Mac compiles the first half.

import EventKit
import Foundation

#if canImport(Darwin)
  import Darwin

  func withReleasePool<Value>(_ body: () throws -> Value) rethrows -> Value {
    try autoreleasepool(invoking: body)
  }

  /// `url` is declared non-optional, yet is nil for a malformed Exchange address, which traps.
  func address(of participant: EKParticipant) -> URL? {
    participant.value(forKey: "URL") as? URL
  }

  /// iCloud gives most guests a principal's path for a URL, and their address only here.
  func unlistedEmail(of participant: EKParticipant) -> String? {
    undocumented("emailAddress", of: participant) as? String
  }

  /// A detached occurrence's slot as it is stored. Unlike the one in its identifier, this follows
  /// a series that is retimed.
  func storedSlot(of event: EKEvent) -> Date? {
    undocumented("originalStartDate", of: event) as? Date
  }

  /// The other parts of a series that has been split.
  func splitParts(of event: EKEvent, in store: EKEventStore) -> [EKEvent] {
    let selector = NSSelectorFromString("eventsWithSameRecurrenceSetAsEvent:")
    guard store.responds(to: selector), let parts = store.perform(selector, with: event) else {
      return []
    }
    return (parts.takeUnretainedValue() as? [EKEvent]) ?? []
  }

  /// Asking for a key that is gone raises an exception.
  private func undocumented(_ key: String, of object: NSObject) -> Any? {
    guard object.responds(to: NSSelectorFromString(key)) else { return nil }
    return object.value(forKey: key)
  }

  /// Replaces this process with itself, disclaimed, so that macOS holds the helper to the privacy
  /// grants rather than whatever launched it. The pid and open descriptors carry over. It returns
  /// in the new image, or in the old one if that could not be started.
  func becomeSelfResponsible() {
    typealias SetDisclaim =
      @convention(c) (UnsafeMutablePointer<posix_spawnattr_t?>, Int32) ->
      Int32

    // The guard holds the pid because a plain flag could be inherited from another process.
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

  func unlistedEmail(of participant: EKParticipant) -> String? { nil }

  func storedSlot(of event: EKEvent) -> Date? { nil }

  func splitParts(of event: EKEvent, in store: EKEventStore) -> [EKEvent] {
    store.events(withSameRecurrenceSetAs: event)
  }

  func becomeSelfResponsible() {}

  func isSelfResponsible() -> Bool? { nil }
#endif
