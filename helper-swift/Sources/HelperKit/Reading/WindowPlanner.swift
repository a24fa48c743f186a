/// Chooses the time window of each EventKit query in a scan. A query has no row limit, so the window is sized
/// to return the occurrences that the page still needs and few more.
struct WindowPlanner {
  /// An estimate adds one spare occurrence per this many, because spares cost less than another query.
  private static let spareRatio = 16
  /// The longest window while the density is unknown. On a typical calendar it holds under 1,000 events.
  private static let maxUnsampledWindow = 112 * secondsPerDay
  /// A sample with fewer occurrences than this is too small to trust.
  private static let smallSample = 8
  private static let recentSample = 32
  private static let shortestWindow = 900
  private static let maxGrowth = 8
  private static let maxBackoff = 1 << 20

  private(set) var seen: ScanHistory
  /// How many of those starts are in working hours. Recounting for each window would take quadratic time.
  private var seenAtWork = 0
  private let earlier: ScanHistory?
  private let hours: WorkingHours
  /// Multiplies the size of the next window. It doubles with each consecutive empty one.
  private var backoff = 1

  init(from start: Int, earlier: ScanHistory?, utcOffset: Int) {
    seen = ScanHistory(from: start)
    self.earlier = earlier
    hours = WorkingHours(utcOffset: utcOffset)
  }

  var position: Int { seen.range.upperBound }

  /// Returns the window to query next. `count` is nil when every occurrence is needed.
  func nextWindow(needing count: Int?, before end: Int) -> Range<Int> {
    let length = count.map(length(needing:)) ?? longestWindow
    return position..<min(end, position + length.clamped(to: 1...longestWindow))
  }

  mutating func record(_ window: Range<Int>, starts: [Int]) {
    seen.extend(to: window.upperBound, starts: starts)
    seenAtWork += starts.lazy.filter(hours.contains).count
    backoff = starts.isEmpty ? min(2 * backoff, Self.maxBackoff) : 1
  }

  private func length(needing count: Int) -> Int {
    let padded = count + (count + seen.starts.count) / Self.spareRatio
    guard seen.range.isEmpty else { return lengthFromThisScan(needing: padded) }
    guard let earlier, let anchor = earlier.equivalent(of: position) else {
      return estimate(padded, after: position, from: earlier ?? seen)
    }
    let (ahead, wanted) = (earlier.starts.drop { $0 < anchor }, anchor == position ? count : padded)
    if let last = ahead.dropFirst(wanted - 1).first { return last + 1 - anchor }
    let known = earlier.range.upperBound - anchor
    return known + estimate(padded - ahead.count, after: position + known, from: earlier)
  }

  private func lengthFromThisScan(needing count: Int) -> Int {
    let usual = estimate(count, after: position, from: seen, atWork: seenAtWork)
    let widened = min(
      estimate(count * backoff, after: position, from: seen, atWork: seenAtWork), unsampledLimit(after: seen))
    return max(min(max(usual, widened), seen.range.count * Self.maxGrowth), Self.shortestWindow)
  }

  private func estimate(_ count: Int, after start: Int, from history: ScanHistory, atWork: Int? = nil) -> Int
  {
    let length = EventDensity(of: history, hours, atWork: atWork).seconds(toFind: count, from: start)
    if history.starts.count < Self.smallSample { return min(length, unsampledLimit(after: history)) }
    // A quiet calendar may have just become busy, which only the latest starts show.
    let latest = history.suffix(min(history.starts.count - 1, Self.recentSample))
    return min(length, EventDensity(of: latest, hours).seconds(toFind: 2 * count, from: start))
  }

  /// Returns the longest window to use while the density is unknown. It grows with the range already scanned,
  /// so that empty centuries take few queries.
  private func unsampledLimit(after history: ScanHistory) -> Int {
    max(Self.maxUnsampledWindow, history.range.count / 16)
  }
}
