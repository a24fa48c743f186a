/// The days that a rule picks, one period (day, week, month or year) at a time.
struct RuleDays {
  private var rule: StoredRule
  private let firstDay: Int
  private let first: CivilDay
  private let weekStart: Int

  init(_ rule: StoredRule, firstDay: Int) {
    self.rule = rule
    self.firstDay = firstDay
    first = CivilDay(number: firstDay)
    weekStart = rule.weekStart ?? EKWeekday.monday.rawValue
    // Anything longer repeats only after the year 9999, and would overflow.
    self.rule.interval = min(rule.interval, 4_000_000)

    // Parts that the rule omits default to those of the start date.
    guard rule.weekdays == nil && rule.monthDays == nil && rule.yearDays == nil else { return }
    if rule.frequency == .weekly || rule.weeks != nil {
      self.rule.weekdays = [.init(day: CivilDay.weekday(firstDay), nth: 0)]
    } else if rule.frequency != .daily {
      self.rule.monthDays = [first.day]
      if rule.frequency == .yearly { self.rule.months = rule.months ?? [first.month] }
    }
  }

  /// The last period that begins on or before `day`. The one holding the start is 0.
  func period(reaching day: Int) -> Int {
    let date = CivilDay(number: day)
    let units =
      switch rule.frequency {
      case .daily: day - firstDay
      case .weekly: (startOfWeek(day) - startOfWeek(firstDay)) / 7
      case .monthly: (date.year - first.year) * 12 + date.month - first.month
      case .yearly: date.year - first.year
      }
    return units.floorDivided(by: rule.interval)
  }

  func days(inPeriod period: Int) -> [Int] {
    let days = span(ofPeriod: period).filter(matches)
    guard let positions = rule.positions else { return days }
    return days.indices.filter { Self.picks(positions, $0, in: days.indices) }.map { days[$0] }
  }

  private func span(ofPeriod period: Int) -> Range<Int> {
    let units = period * rule.interval
    switch rule.frequency {
    case .daily: return firstDay + units..<firstDay + units + 1
    case .weekly: return startOfWeek(firstDay) + units * 7..<startOfWeek(firstDay) + units * 7 + 7
    case .monthly: return Self.span(year: first.year, month: first.month + units)
    case .yearly: return Self.span(year: first.year + units)
    }
  }

  private func matches(_ day: Int) -> Bool {
    let weekday = CivilDay.weekday(day)
    if rule.weekdays?.contains(where: { $0.day == weekday }) == false { return false }
    let date = CivilDay(number: day)
    if rule.months?.contains(date.month) == false { return false }
    let (month, year) = (Self.span(year: date.year, month: date.month), Self.span(year: date.year))
    if let monthDays = rule.monthDays, !Self.picks(monthDays, day, in: month) { return false }
    if let yearDays = rule.yearDays, !Self.picks(yearDays, day, in: year) { return false }
    if let weeks = rule.weeks, !isInWeeks(weeks, day) { return false }
    let scope = rule.frequency == .yearly && rule.months == nil ? year : month
    let ordinals = [0, (day - scope.lowerBound) / 7 + 1, -((scope.upperBound - 1 - day) / 7 + 1)]
    return rule.weekdays?.contains { $0.day == weekday && ordinals.contains($0.nth) } ?? true
  }

  /// A week belongs to the year that holds its fourth day.
  private func isInWeeks(_ weeks: [Int], _ day: Int) -> Bool {
    let year = CivilDay(number: startOfWeek(day) + 3).year
    let weekOne = startOfWeek(CivilDay.number(year: year, day: 4))
    let count = (startOfWeek(CivilDay.number(year: year + 1, day: 4)) - weekOne) / 7
    return Self.picks(weeks, (day - weekOne) / 7, in: 0..<count)
  }

  private func startOfWeek(_ day: Int) -> Int { day - (CivilDay.weekday(day) - weekStart).modulo(7) }

  /// Ordinals count from 1 at the front of the range, and from -1 at its back.
  private static func picks(_ ordinals: [Int], _ value: Int, in range: Range<Int>) -> Bool {
    ordinals.contains(value - range.lowerBound + 1) || ordinals.contains(value - range.upperBound)
  }

  private static func span(year: Int) -> Range<Int> {
    CivilDay.number(year: year)..<CivilDay.number(year: year + 1)
  }

  private static func span(year: Int, month: Int) -> Range<Int> {
    CivilDay.number(year: year, month: month)..<CivilDay.number(year: year, month: month + 1)
  }
}
