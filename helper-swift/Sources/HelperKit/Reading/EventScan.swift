import EventKit

extension ScanEvents {
  func answer(_ store: Store) throws -> Page<Event> {
    try scan.validate()
    let range = try supportedRange(start: filter.start, end: filter.end)
    let calendars = try store.calendars(scan.calendarIds, holding: .event)
    // A cursor with no time sorts after every event.
    let resumeAt = scan.after.map { $0.at ?? Int.max } ?? Int.min
    guard !calendars.isEmpty, resumeAt < range.upperBound else { return Page() }

    // Which series have had their row can only be told from the start of the range.
    let start = filter.onePerSeries ? range.lowerBound : max(range.lowerBound, resumeAt)
    var planner = WindowPlanner(
      from: start, earlier: store.histories.history(of: scan.calendarIds),
      utcOffset: localZone.wallTime(at: start).seconds - start)
    var builder = PageBuilder(self, rows: EventRows(store))
    while planner.position < range.upperBound && !builder.page.hasMore {
      withReleasePool {
        let window = planner.nextWindow(needing: builder.occurrencesNeeded, before: range.upperBound)
        let found = store.occurrences(overlapping: window, in: calendars)
        let beginning = found.filter { $0.start >= window.lowerBound }
        planner.record(window, starts: beginning.map { $0.start })
        // Only the first window keeps events that began before it, so that a long event appears once.
        builder.add(window.lowerBound == start ? found : beginning)
      }
    }
    store.histories.remember(planner.seen, of: scan.calendarIds)
    return builder.page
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
  private var listedSeries = Set<String>()

  init(_ call: ScanEvents, rows: EventRows) {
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
      guard occurrence.isInSeries || !filter.onlySeries, !listedSeries.contains(occurrence.id) else {
        continue
      }
      let details = rows.details(of: occurrence)
      guard matches(occurrence, details) else { continue }
      if filter.onePerSeries && occurrence.isInSeries { listedSeries.insert(occurrence.id) }
      guard isOnPage else { continue }
      page.appendIfRoom(rows.row(occurrence, scan.selection, from: details), limit: scan.limit)
      if page.hasMore { return }
    }
  }

  /// Compares by start, id and slot. Finding a slot can cost a lookup, so it is done only to break a tie.
  private func isOrdered(_ first: Occurrence, _ second: Occurrence) -> Bool {
    if first.start != second.start { return first.start < second.start }
    if first.id != second.id { return precedes(first.id, second.id) }
    return key(of: first) < key(of: second)
  }

  private func isAfterCursor(_ occurrence: Occurrence) -> Bool {
    guard let after = scan.after, let at = after.at else { return true }
    return occurrence.start == at ? after < key(of: occurrence) : occurrence.start > at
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
    let isMatch = hasWords && hasStanding(details) && attendee.allAppear(in: namesAndAddresses(details))
    details.matchesScan = isMatch
    return isMatch
  }

  /// Returns whether the user's answer and role pass their filters. Guests are loaded only if there is one.
  private func hasStanding(_ details: ItemDetails) -> Bool {
    (filter.myStatuses.isEmpty || filter.myStatuses.contains { $0 == details.myStatus })
      && (filter.roles.isEmpty || filter.roles.contains(details.role))
  }

  private func namesAndAddresses(_ details: ItemDetails) -> [String?] {
    let people: [Person?] = details.attendees + [details.organizer]
    return people.flatMap { [$0?.name, $0?.email] }
  }
}
