// Holds the code that differs between macOS and Linux, apart from what is in Undocumented.swift. Only a Mac
// compiles the first half.

import EventKit
import Foundation

#if canImport(Darwin)
  func withReleasePool<Value>(_ body: () throws -> Value) rethrows -> Value {
    try autoreleasepool(invoking: body)
  }

  /// Returns the participant's URL. The `url` property is declared non-optional, but is nil for a malformed
  /// Exchange address, and reading it then crashes.
  func address(of participant: EKParticipant) -> URL? {
    participant.value(forKey: "URL") as? URL
  }
#else
  func withReleasePool<Value>(_ body: () throws -> Value) rethrows -> Value { try body() }

  func address(of participant: EKParticipant) -> URL? { participant.url }
#endif
