/// The start times that a scan saw in a range. They are used only to size later queries, so they may be out
/// of date.
struct ScanHistory {
  private(set) var range: Range<Int>
  /// In ascending order.
  private(set) var starts: [Int] = []

  init(from start: Int) {
    range = start..<start
  }

  mutating func extend(to end: Int, starts added: [Int]) {
    range = range.lowerBound..<end
    starts += added.sorted()
  }

  /// Returns this history extended with the parts of `older` outside it, if their ranges touch.
  func joined(with older: ScanHistory) -> ScanHistory {
    guard older.range.lowerBound <= range.upperBound, range.lowerBound <= older.range.upperBound
    else { return self }
    var both = self
    let (first, last) = (range.lowerBound, range.upperBound)
    both.range = min(first, older.range.lowerBound)..<max(last, older.range.upperBound)
    both.starts = older.starts.filter { $0 < first } + starts + older.starts.filter { $0 >= last }
    return both
  }

  /// Returns `instant` if it is in the range, or else the same time of the week within the range, since
  /// calendars tend to repeat weekly. Returns nil if the range has neither.
  func equivalent(of instant: Int) -> Int? {
    if range.contains(instant) { return instant }
    let week = 7 * secondsPerDay
    let shifted = instant - (instant - range.lowerBound).flooredQuotient(week) * week
    return range.contains(shifted) ? shifted : nil
  }

  /// Returns the part of this history that holds the last `count` starts.
  func suffix(_ count: Int) -> ScanHistory {
    guard starts.count > count else { return self }
    var tail = self
    tail.starts = Array(starts.suffix(count))
    tail.range = tail.starts[0]..<range.upperBound
    return tail
  }
}

/// Keeps the latest scan history for each set of calendars.
struct ScanHistoryCache {
  private static let maxHistories = 16
  private static let maxStarts = 4096

  private var histories: [Set<String>: ScanHistory] = [:]

  func history(of calendarIds: [String]) -> ScanHistory? {
    histories[Set(calendarIds)]
  }

  mutating func remember(_ history: ScanHistory, of calendarIds: [String]) {
    if history.range.isEmpty { return }
    let whole = self.history(of: calendarIds).map { history.joined(with: $0) } ?? history
    if histories.count >= Self.maxHistories { histories.removeAll() }
    histories[Set(calendarIds)] = whole.suffix(Self.maxStarts)
  }
}
