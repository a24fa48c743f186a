/// Sizes each query of a scan, so that it brings the occurrences still needed and few others.
struct WindowPlanner {
  /// With nothing to go on, the first window assumes a very busy calendar: 96 a day.
  private static let busySpacing = 900
  /// A window that may run into a usual calendar's first events brings under 1,000 of them.
  private static let longestBlindWindow = 112 * secondsPerDay
  /// Fewer occurrences than this say little of a calendar.
  private static let smallSample = 8
  private static let shortestWindow = 900
  private static let fastestGrowth = 8

  private(set) var seen: Survey
  private let earlier: Survey?
  private var lastLength = 0
  private var wasLastEmpty = false

  init(from start: Int, earlier: Survey?) {
    seen = Survey(from: start)
    self.earlier = earlier
  }

  var position: Int { seen.range.upperBound }

  /// `count` is nil when every occurrence is needed.
  func nextWindow(needing count: Int?, before end: Int) -> Range<Int> {
    let length = count.map(length(needing:)) ?? longestWindow
    return position..<min(end, position + length.clamped(to: 1...longestWindow))
  }

  mutating func record(_ window: Range<Int>, starts: [Int]) {
    seen.extend(to: window.upperBound, starts: starts)
    (lastLength, wasLastEmpty) = (window.count, starts.isEmpty)
  }

  private func length(needing count: Int) -> Int {
    guard seen.range.isEmpty else { return lengthFromThisScan(needing: count) }
    guard let earlier else { return count * Self.busySpacing }
    guard let like = earlier.moment(like: position) else { return estimate(count, from: earlier) }
    let ahead = earlier.starts.drop { $0 < like }
    if let last = ahead.dropFirst(count - 1).first { return last + 1 - like }
    return earlier.range.upperBound - like + estimate(count - ahead.count, following: earlier)
  }

  private func lengthFromThisScan(needing count: Int) -> Int {
    var length = min(estimate(count, following: seen), seen.range.count * Self.fastestGrowth)
    if wasLastEmpty { length = max(length, min(2 * lastLength, blindLimit(after: seen))) }
    return max(length, Self.shortestWindow)
  }

  /// Days are busier than nights, and the latest rows tell which comes next.
  private func estimate(_ count: Int, following survey: Survey) -> Int {
    let latest = survey.starts.count >= count ? survey.suffix(count).range.count : Int.max
    return min(estimate(count, from: survey), latest)
  }

  private func estimate(_ count: Int, from survey: Survey) -> Int {
    let length = survey.seconds(toFind: count)
    return survey.starts.count < Self.smallSample ? min(length, blindLimit(after: survey)) : length
  }

  /// It rises with the time already crossed, so that empty centuries still take few queries.
  private func blindLimit(after survey: Survey) -> Int {
    max(Self.longestBlindWindow, survey.range.count / 16)
  }
}
