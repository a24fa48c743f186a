import EventKit
import Foundation

/// What a scan with `onePerSeries` has learnt, so that its next page need not start over.
struct SeriesProgress {
  var query: Data
  /// Every occurrence that starts before this has been examined.
  var position: Int
  /// The first match of each series, by its id.
  var firstMatches: [String: ScanKey] = [:]
}

extension ScanEvents {
  func answer(_ store: Store) throws -> Page<Event> {
    try scan.validate()
    let range = try supportedRange(start: filter.start, end: filter.end)
    let calendars = try store.calendars(scan.calendarIds, holding: .event)
    // A cursor with no time sorts after every event.
    let resumeAt = scan.after.map { $0.at ?? Int.max } ?? Int.min
    guard !calendars.isEmpty, resumeAt < range.upperBound else { return Page() }

    let began = Date()
    var progress = SeriesProgress(query: try query(), position: range.lowerBound)
    if scan.after != nil, let kept = store.seriesProgress, kept.query == progress.query { progress = kept }
    // Which series have had their row can only be told by going on from what has been examined.
    let start = max(range.lowerBound, filter.onePerSeries ? min(progress.position, resumeAt) : resumeAt)
    var planner = WindowPlanner(from: start)
    var builder = PageBuilder(self, rows: EventRows(store), firstMatches: progress.firstMatches)
    var stoppedAt: Int?
    while planner.position < range.upperBound && !builder.page.hasMore {
      // A scan always gets past its cursor, so that paging comes to an end.
      if let seconds = filter.seconds, planner.position > max(start, resumeAt),
        Date().timeIntervalSince(began) >= seconds
      {
        stoppedAt = planner.position
        break
      }
      withReleasePool {
        let window = planner.nextWindow(needing: builder.occurrencesNeeded, before: range.upperBound)
        let found = store.occurrences(overlapping: window, in: calendars)
        let beginning = found.filter { $0.start >= window.lowerBound }
        planner.record(window, count: beginning.count)
        // Only the first window keeps events that began before it, so that a long event appears once.
        builder.add(window.lowerBound == start ? found : beginning)
      }
    }
    if filter.onePerSeries {
      progress.position = stoppedAt ?? builder.lastStart ?? start
      progress.firstMatches = builder.firstMatches
      store.seriesProgress = progress
    }
    var page = builder.page
    page.stoppedAt = stoppedAt
    return page
  }
}

/// Builds a page from successive query windows. It applies cheap filters before costly ones.
private struct PageBuilder {
  /// The most occurrences to request at once, which a search with few matches reaches.
  private static let largestBatch = 2000

  private(set) var page = Page<Event>()
  private let scan: Scan
  private let filter: EventFilter
  private let rows: EventRows
  private let words: SearchTerms
  private let attendee: SearchTerms
  private var examined = 0
  private(set) var firstMatches: [String: ScanKey]
  /// The start of the last occurrence examined.
  private(set) var lastStart: Int?

  init(_ call: ScanEvents, rows: EventRows, firstMatches: [String: ScanKey]) {
    self.firstMatches = firstMatches
    scan = call.scan
    filter = call.filter
    self.rows = rows
    words = SearchTerms(call.scan.words)
    attendee = SearchTerms([call.filter.attendee ?? ""])
  }

  /// Estimates how many more occurrences will fill the page and show whether another page follows, from the
  /// share that has matched so far. Nil if the scan has no limit.
  var occurrencesNeeded: Int? {
    guard let limit = scan.limit else { return nil }
    let missing = min(limit - page.items.count, Self.largestBatch) + 1
    // The row that the cursor names is fetched again.
    let repeated = scan.after != nil && page.items.isEmpty ? 1 : 0
    return min(missing * (examined + 1) / (page.items.count + 1) + repeated, Self.largestBatch)
  }

  mutating func add(_ occurrences: [Occurrence]) {
    rows.cacheForms(from: occurrences)
    for occurrence in occurrences.sorted(by: isOrdered) {
      let isOnPage = isAfterCursor(occurrence)
      guard isOnPage || filter.onePerSeries else { continue }
      examined += 1
      lastStart = occurrence.start
      guard occurrence.isInSeries || !filter.onlySeries, !followsFirstMatch(occurrence) else { continue }
      let details = rows.details(of: occurrence)
      guard matches(occurrence, details) else { continue }
      if filter.onePerSeries && occurrence.isInSeries { firstMatches[occurrence.id] = key(of: occurrence) }
      guard isOnPage else { continue }
      page.appendIfRoom(rows.row(occurrence, scan.selection, from: details), limit: scan.limit)
      if page.hasMore { return }
    }
  }

  private func followsFirstMatch(_ occurrence: Occurrence) -> Bool {
    firstMatches[occurrence.id].map { comes(occurrence, after: $0) } ?? false
  }

  /// Compares by start, id and slot. Finding a slot can cost a lookup, so it is done only to break a tie.
  private func isOrdered(_ first: Occurrence, _ second: Occurrence) -> Bool {
    if first.start != second.start { return first.start < second.start }
    if first.id != second.id { return precedes(first.id, second.id) }
    return key(of: first) < key(of: second)
  }

  private func isAfterCursor(_ occurrence: Occurrence) -> Bool {
    scan.after.map { comes(occurrence, after: $0) } ?? true
  }

  private func comes(_ occurrence: Occurrence, after earlier: ScanKey) -> Bool {
    guard let at = earlier.at else { return true }
    return occurrence.start == at ? earlier < key(of: occurrence) : occurrence.start > at
  }

  private func key(of occurrence: Occurrence) -> ScanKey {
    ScanKey(at: occurrence.start, id: occurrence.id, slot: rows.slot(of: occurrence)?.text)
  }

  /// Applies the filters on text and people. The result is cached in `details`, which all the plain
  /// occurrences of a series share.
  private func matches(_ occurrence: Occurrence, _ details: ItemDetails) -> Bool {
    if words.isEmpty && attendee.isEmpty && filter.myStatuses.isEmpty && filter.roles.isEmpty { return true }
    if let known = details.matchesScan { return known }
    let event = occurrence.event
    let hasWords = words.allAppear(in: [event.title, event.location]) {
      scan.searchNotes ? details.notes : nil
    }
    let isMatch =
      hasWords && matchesAnswerAndRole(details) && attendee.allAppear(in: namesAndAddresses(details))
    details.matchesScan = isMatch
    return isMatch
  }

  /// Returns whether the user's answer and role pass their filters. With neither filter, it loads no guests.
  private func matchesAnswerAndRole(_ details: ItemDetails) -> Bool {
    (filter.myStatuses.isEmpty || filter.myStatuses.contains { $0 == details.myStatus })
      && (filter.roles.isEmpty || filter.roles.contains(details.role))
  }

  private func namesAndAddresses(_ details: ItemDetails) -> [String?] {
    let people: [Person?] = details.attendees + [details.organizer]
    return people.flatMap { [$0?.name, $0?.email] }
  }
}
