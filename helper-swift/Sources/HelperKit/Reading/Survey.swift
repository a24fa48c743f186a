/// When the occurrences in a stretch of time began. It only ever sizes a query, so it may be stale.
struct Survey {
  private(set) var range: Range<Int>
  /// Ascending.
  private(set) var starts: [Int] = []

  init(from start: Int) {
    range = start..<start
  }

  mutating func extend(to end: Int, starts added: [Int]) {
    range = range.lowerBound..<end
    starts += added.sorted()
  }

  /// This, and whatever an older one that touches it knows beyond it.
  func joined(with older: Survey) -> Survey {
    guard older.range.lowerBound <= range.upperBound, range.lowerBound <= older.range.upperBound
    else { return self }
    var both = self
    let (first, last) = (range.lowerBound, range.upperBound)
    both.range = min(first, older.range.lowerBound)..<max(last, older.range.upperBound)
    both.starts = older.starts.filter { $0 < first } + starts + older.starts.filter { $0 >= last }
    return both
  }

  /// The instant itself if it was surveyed, or else the same time of the week: calendars repeat.
  func moment(like instant: Int) -> Int? {
    if range.contains(instant) { return instant }
    let week = 7 * secondsPerDay
    let shifted = instant - (instant - range.lowerBound).flooredQuotient(week) * week
    return range.contains(shifted) ? shifted : nil
  }

  /// The part with the latest `count` starts.
  func suffix(_ count: Int) -> Survey {
    guard starts.count > count else { return self }
    var tail = self
    tail.starts = Array(starts.suffix(count))
    tail.range = tail.starts[0]..<range.upperBound
    return tail
  }
}

/// The latest survey of each set of calendars.
struct SurveyMemory {
  private static let mostSurveys = 16
  private static let mostStarts = 4096

  private var surveys: [Set<String>: Survey] = [:]

  func survey(of calendarIds: [String]) -> Survey? {
    surveys[Set(calendarIds)]
  }

  mutating func remember(_ survey: Survey, of calendarIds: [String]) {
    if survey.range.isEmpty { return }
    let whole = self.survey(of: calendarIds).map { survey.joined(with: $0) } ?? survey
    if surveys.count >= Self.mostSurveys { surveys.removeAll() }
    surveys[Set(calendarIds)] = whole.suffix(Self.mostStarts)
  }
}
