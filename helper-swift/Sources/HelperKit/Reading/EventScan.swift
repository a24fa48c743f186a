import EventKit

extension ScanEvents {
  func answer(_ store: Store) throws -> Page<Event> {
    try scan.validate()
    let range = try supportedRange(start: filter.start, end: filter.end)
    let calendars = try store.calendars(scan.calendarIds, holding: .event)
    // An undated key comes after every event.
    let resumeAt = scan.after.map { $0.at ?? Int.max } ?? Int.min
    guard !calendars.isEmpty, resumeAt < range.upperBound else { return Page() }

    let start = max(range.lowerBound, resumeAt)
    var planner = WindowPlanner(
      from: start, earlier: store.surveys.survey(of: scan.calendarIds),
      utcOffset: localZone.wallTime(at: start).seconds - start)
    var filler = PageFiller(self, rows: EventRows(store))
    while planner.position < range.upperBound && !filler.page.hasMore {
      withReleasePool {
        let window = planner.nextWindow(needing: filler.occurrencesNeeded, before: range.upperBound)
        let found = store.occurrences(overlapping: window, in: calendars)
        let beginning = found.filter { $0.start >= window.lowerBound }
        planner.record(window, starts: beginning.map { $0.start })
        // Only the first window keeps what began before it, so a long event appears once.
        filler.add(window.lowerBound == start ? found : beginning)
      }
    }
    store.surveys.remember(planner.seen, of: scan.calendarIds)
    return filler.page
  }
}

/// Filters and orders one window after another into a page, the cheap tests first.
private struct PageFiller {
  /// A search that has matched nothing yet takes this many occurrences at a time.
  private static let largestBatch = 2000

  private(set) var page = Page<Event>()
  private let scan: Scan
  private let rows: EventRows
  private let words: Words
  private let attendee: Words
  private var examined = 0

  init(_ call: ScanEvents, rows: EventRows) {
    scan = call.scan
    self.rows = rows
    words = Words(call.scan.words)
    attendee = Words([call.filter.attendee ?? ""])
  }

  /// To fill the page and see one more, at the rate at which they have matched so far.
  var occurrencesNeeded: Int? {
    guard let limit = scan.limit else { return nil }
    let missing = min(limit - page.items.count, Self.largestBatch) + 1
    // The row that the cursor names is fetched again.
    let repeated = scan.after != nil && page.items.isEmpty ? 1 : 0
    return min(missing * (examined + 1) / (page.items.count + 1) + repeated, Self.largestBatch)
  }

  mutating func add(_ occurrences: [Occurrence]) {
    rows.learnForms(from: occurrences)
    for occurrence in occurrences.sorted(by: isOrdered) where isAfterCursor(occurrence) {
      examined += 1
      let details = rows.details(of: occurrence)
      guard matches(occurrence, details) else { continue }
      page.offer(rows.row(occurrence, scan.detail, from: details), limit: scan.limit)
      if page.hasMore { return }
    }
  }

  /// A slot can cost a look-up, so it is worked out only to break a tie.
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

  /// A series' plain occurrences all read the same, so one of them answers for the rest.
  private func matches(_ occurrence: Occurrence, _ details: ItemDetails) -> Bool {
    if words.isEmpty && attendee.isEmpty { return true }
    if let known = details.matchesScan { return known }
    let event = occurrence.event
    let hasWords = words.allAppear(in: [event.title, event.location]) {
      scan.searchNotes ? details.notes : nil
    }
    let isMatch = hasWords && attendee.allAppear(in: namesAndAddresses(details))
    details.matchesScan = isMatch
    return isMatch
  }

  private func namesAndAddresses(_ details: ItemDetails) -> [String?] {
    let people: [Person?] = details.attendees + [details.organizer]
    return people.flatMap { [$0?.name, $0?.email] }
  }
}
