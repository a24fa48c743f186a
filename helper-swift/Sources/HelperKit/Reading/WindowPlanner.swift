/// Chooses the time window of each EventKit query in a scan. A query has no row limit, so the window is sized
/// to return the occurrences that the page still needs, at the rate at which they have started so far.
struct WindowPlanner {
  /// The first window allows this long for each occurrence, which suits a very busy calendar. A window that is
  /// too short costs only another query, and that is about the cost of six events.
  private static let firstSecondsEach = 1000
  private static let shortestWindow = 2 * 3600
  /// A window is at most this many times the range scanned, because a quiet night says little about the day.
  private static let maxGrowth = 3
  /// On a typical calendar this holds under 1,000 events, even if it follows years that were empty.
  private static let usualLongest = 112 * secondsPerDay

  private let start: Int
  private(set) var position: Int
  private var found = 0
  /// Occurrences a second: over the whole scan, or in its latest window if that was busier.
  private var rate = 0.0
  /// The length of the latest window if it was empty, and otherwise zero.
  private var emptyLength = 0

  init(from start: Int) {
    self.start = start
    position = start
  }

  /// Returns the window to query next. `count` is nil when every occurrence is needed.
  func nextWindow(needing count: Int?, before end: Int) -> Range<Int> {
    let length = count.map(length(needing:)) ?? longestWindow
    return position..<min(end, position + length.clamped(to: Self.shortestWindow...longestWindow))
  }

  /// Moves past a window, in which `count` occurrences started.
  mutating func record(_ window: Range<Int>, count: Int) {
    position = window.upperBound
    found += count
    emptyLength = count == 0 ? window.count : 0
    rate = max(Double(found) / Double(position - start), Double(count) / Double(window.count))
  }

  private func length(needing count: Int) -> Int {
    let scanned = position - start
    if scanned == 0 { return count * Self.firstSecondsEach }
    // The second limit grows too, so that empty centuries take few queries.
    let longest = min(scanned * Self.maxGrowth, max(Self.usualLongest, scanned / 16))
    if found == 0 { return longest }
    // An eighth is added, because a few spare occurrences cost less than another query.
    return min(longest, max(Int(Double(count) * 1.125 / rate), 2 * emptyLength))
  }
}
