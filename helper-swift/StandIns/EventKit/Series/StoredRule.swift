/// An RFC 5545 rule, as far as EventKit can express one.
struct StoredRule: Codable, Equatable {
  enum Frequency: String, Codable, CaseIterable {
    case daily = "DAILY"
    case weekly = "WEEKLY"
    case monthly = "MONTHLY"
    case yearly = "YEARLY"
  }

  struct Weekday: Codable, Equatable {
    var day: Int
    var nth: Int
  }

  var frequency: Frequency
  var interval = 1
  var count: Int?
  /// Inclusive: an instant if the item has a zone, and otherwise a wall time.
  var until: Int?
  var weekdays: [Weekday]?
  var monthDays: [Int]?
  var months: [Int]?
  var weeks: [Int]?
  var yearDays: [Int]?
  var positions: [Int]?
  var weekStart: Int?

  var namesDays: Bool {
    weekdays != nil || [monthDays, months, weeks, yearDays, positions].contains { $0 != nil }
  }

  /// EventKit makes a rule that names no days fall on the last day of a month that is too short.
  func pinned(toStart wall: Int) -> StoredRule {
    let start = CivilDay(number: wall.floorDivided(by: secondsPerDay))
    let canBeMissed = frequency == .monthly || (frequency == .yearly && start.month == 2)
    guard !namesDays, canBeMissed, start.day > 28 else { return self }
    var rule = self
    (rule.monthDays, rule.positions) = (Array(28...start.day), [-1])
    return rule
  }

  /// The rule as EventKit stores a new one: without the parts that do not suit its frequency.
  func withoutUnsuitedParts(_ behaviours: Behaviours) -> StoredRule {
    var rule = self
    if frequency == .daily { rule.weekdays = nil }
    if frequency != .yearly { (rule.months, rule.weeks, rule.yearDays) = (nil, nil, nil) }
    if frequency != .monthly && (frequency != .yearly || behaviours.yearlyMonthDays == .ignored) {
      rule.monthDays = nil
    }
    if rule.weekdays == nil
      && [rule.monthDays, rule.months, rule.weeks, rule.yearDays].allSatisfy({ $0 == nil })
    {
      rule.positions = nil
    }
    return rule
  }
}
