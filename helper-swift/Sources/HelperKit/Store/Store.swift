import EventKit
import Foundation

/// The one event store, kept fresh, and what the helper remembers between requests.
final class Store {
  let changes = ChangeCounter()
  private(set) var warnings: [Notice] = []
  var surveys = SurveyMemory()
  var lookUps = LookUpMemory()

  private var opened: EKEventStore?
  private var knownAccess: [Kind: Access] = [:]
  private var statusBeforeGrant: [Grant: Access] = [:]
  private var countAtReset = 0

  /// Opened on first need: a greeting must not wait for the calendar daemon.
  var eventKit: EKEventStore {
    if let opened { return opened }
    let store = EKEventStore()
    opened = store
    return store
  }

  /// Gives the change count that this request's view of the store is at least as new as.
  func beginRequest(writes: Bool) -> Int {
    warnings = []
    noteAccess()
    // A write does not wait to be told of a change, since the notification may be on its way.
    if writes || changes.count != countAtReset { reset() }
    return countAtReset
  }

  /// Drops whatever a failed or skipped write left unsaved on the store's objects.
  func endRequest(writes: Bool) {
    if writes { reset() }
  }

  /// Makes every object fetched so far invalid.
  func reset() {
    countAtReset = changes.count
    opened?.reset()
  }

  func warn(_ code: String, _ message: String) {
    let notice = Notice(code: code, message: message)
    if !warnings.contains(notice) { warnings.append(notice) }
  }

  func access(to kind: Kind) -> Access {
    knownAccess[kind] ?? .notDetermined
  }

  /// macOS can go on reporting the status from before a prompt for minutes, so a grant stands
  /// until that status changes.
  func currentAccess(to grant: Grant) -> Access {
    let reported = Access(to: grant)
    if statusBeforeGrant[grant] == reported { return .full }
    statusBeforeGrant[grant] = nil
    return reported
  }

  func noteGrant(_ grant: Grant, statusBefore: Access) {
    statusBeforeGrant[grant] = statusBefore
  }

  /// A store opened before a grant goes on seeing no calendars, so a change of access replaces it.
  func noteAccess() {
    let current = [Kind.event: currentAccess(to: .event), Kind.reminder: currentAccess(to: .reminder)]
    if current == knownAccess { return }
    if !knownAccess.isEmpty { changes.noteChange() }
    knownAccess = current
    opened = nil
  }

  func requireAccess(to kind: Kind) throws {
    try access(to: kind).require(for: kind == .event ? "Calendar" : "Reminders")
  }

  /// One save. Afterwards every object fetched so far is invalid.
  func save<Outcome>(_ body: (EKEventStore) throws -> Outcome) throws -> Outcome {
    defer { reset() }
    return try changes.countingWrite { try body(eventKit) }
  }

  /// A failure after a save must not carry a code that says nothing was saved.
  func readBack<Outcome>(_ body: () throws -> Outcome) throws -> Outcome {
    do {
      return try body()
    } catch {
      let reason = Failure(wrapping: error).message
      throw Failure(.internalError, "The change was saved, but what followed failed: \(reason)")
    }
  }
}
