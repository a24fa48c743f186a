import EventKit
import Foundation

/// Owns the process's `EKEventStore`, resets it when it is stale, and holds the caches between requests.
final class Store {
  let changes = ChangeCounter()
  private(set) var warnings: [Notice] = []
  let jobLists = JobLists()
  /// What the latest scans have found, for their next pages. A reset drops them.
  var reminderMatches: ReminderMatches?
  var seriesProgress: SeriesProgress?
  /// The kinds of series in which a lookup by identifier has found a detached occurrence. For these, a failed
  /// lookup means that there is none.
  var reliableLookups = Set<LookupKey>()

  private var opened: EKEventStore?
  private var knownAccess: [Kind: Access] = [:]
  private var statusBeforeGrant: [Grant: Access] = [:]
  private var lastReset = Date.distantPast

  /// The event store. It is opened on first use, so that `Hello` does not wait for the calendar daemon.
  var eventKit: EKEventStore {
    if let opened { return opened }
    let store = EKEventStore()
    opened = store
    return store
  }

  /// Prepares the store for a request. Returns a change count that the request's data is at least as new as.
  func beginRequest(writes: Bool, job: Int?) -> Int {
    warnings = []
    refreshAccess()
    let count = changes.count
    jobLists.beginRequest(job: job, outsideChanges: changes.outsideCount)
    // A write always resets, because the notification of an outside change may not have arrived yet.
    if writes || changes.mayHaveChanged(since: lastReset) { reset() }
    return count
  }

  /// Discards any unsaved edits that a failed or skipped write left on the store's objects.
  func endRequest(writes: Bool) {
    if writes { reset() }
  }

  /// Resets the event store, which invalidates every object fetched so far.
  func reset() {
    lastReset = Date()
    (reminderMatches, seriesProgress) = (nil, nil)
    opened?.reset()
  }

  func warn(_ code: String, _ message: String) {
    let notice = Notice(code: code, message: message)
    if !warnings.contains(notice) { warnings.append(notice) }
  }

  func access(to kind: Kind) -> Access {
    knownAccess[kind] ?? .notDetermined
  }

  /// Returns the current access. After a prompt is accepted, macOS can report the old status for minutes, so
  /// access counts as full until the reported status changes.
  func currentAccess(to grant: Grant) -> Access {
    let reported = Access(to: grant)
    if statusBeforeGrant[grant] == reported { return .full }
    statusBeforeGrant[grant] = nil
    return reported
  }

  func recordGrant(_ grant: Grant, statusBefore: Access) {
    statusBeforeGrant[grant] = statusBefore
  }

  /// Rereads the access and drops the event store if it changed, because a store that was opened before a
  /// grant never sees any calendars.
  func refreshAccess() {
    let current = [Kind.event: currentAccess(to: .event), Kind.reminder: currentAccess(to: .reminder)]
    if current == knownAccess { return }
    if !knownAccess.isEmpty { changes.recordChange() }
    knownAccess = current
    opened = nil
  }

  func requireAccess(to kind: Kind) throws {
    try access(to: kind).require(for: kind == .event ? "Calendar" : "Reminders")
  }

  /// Runs one write and counts it. Afterwards every object fetched so far is invalid.
  func save<T>(_ body: (EKEventStore) throws -> T) throws -> T {
    defer { reset() }
    return try changes.countingWrite { try body(eventKit) }
  }

  /// Runs the work that follows a save. Any error becomes `internal`, because the other codes tell the caller
  /// that nothing was saved.
  func readBack<T>(_ body: () throws -> T) throws -> T {
    do {
      return try body()
    } catch {
      let reason = Failure(wrapping: error).message
      throw Failure(.internalError, "The change was saved, but reading it back failed: \(reason)")
    }
  }
}
