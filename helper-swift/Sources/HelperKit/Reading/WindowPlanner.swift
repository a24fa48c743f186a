/// Sizes each query of a scan, so that it brings the occurrences still needed and few others.
struct WindowPlanner {
  /// A guess asks for one in this many to spare, since a further query costs more than they do.
  private static let spareShare = 16
  /// A window that may run into a usual calendar's first events brings under 1,000 of them.
  private static let longestBlindWindow = 112 * secondsPerDay
  /// Fewer occurrences than this say little of a calendar.
  private static let smallSample = 8
  private static let recentSample = 32
  private static let shortestWindow = 900
  private static let fastestGrowth = 8
  private static let boldest = 1 << 20

  private(set) var seen: Survey
  private let earlier: Survey?
  private let hours: WorkingHours
  /// Doubles with each empty window in a row.
  private var boldness = 1

  init(from start: Int, earlier: Survey?, utcOffset: Int) {
    seen = Survey(from: start)
    self.earlier = earlier
    hours = WorkingHours(utcOffset: utcOffset)
  }

  var position: Int { seen.range.upperBound }

  /// `count` is nil when every occurrence is needed.
  func nextWindow(needing count: Int?, before end: Int) -> Range<Int> {
    let length = count.map(length(needing:)) ?? longestWindow
    return position..<min(end, position + length.clamped(to: 1...longestWindow))
  }

  mutating func record(_ window: Range<Int>, starts: [Int]) {
    seen.extend(to: window.upperBound, starts: starts)
    boldness = starts.isEmpty ? min(2 * boldness, Self.boldest) : 1
  }

  private func length(needing count: Int) -> Int {
    let ample = count + (count + seen.starts.count) / Self.spareShare
    guard seen.range.isEmpty else { return lengthFromThisScan(needing: ample) }
    guard let earlier, let like = earlier.moment(like: position) else {
      return estimate(ample, after: position, from: earlier ?? seen)
    }
    let (ahead, wanted) = (earlier.starts.drop { $0 < like }, like == position ? count : ample)
    if let last = ahead.dropFirst(wanted - 1).first { return last + 1 - like }
    let known = earlier.range.upperBound - like
    return known + estimate(ample - ahead.count, after: position + known, from: earlier)
  }

  private func lengthFromThisScan(needing count: Int) -> Int {
    let usual = estimate(count, after: position, from: seen)
    let bold = min(estimate(count * boldness, after: position, from: seen), blindLimit(after: seen))
    return max(min(max(usual, bold), seen.range.count * Self.fastestGrowth), Self.shortestWindow)
  }

  private func estimate(_ count: Int, after start: Int, from survey: Survey) -> Int {
    let length = Pace(of: survey, hours).seconds(toFind: count, from: start)
    if survey.starts.count < Self.smallSample { return min(length, blindLimit(after: survey)) }
    // Quiet years may have just given way to busy ones, which only the latest rows show.
    let latest = survey.suffix(min(survey.starts.count - 1, Self.recentSample))
    return min(length, Pace(of: latest, hours).seconds(toFind: 2 * count, from: start))
  }

  /// It rises with the time already crossed, so that empty centuries still take few queries.
  private func blindLimit(after survey: Survey) -> Int {
    max(Self.longestBlindWindow, survey.range.count / 16)
  }
}
