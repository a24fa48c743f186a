import EventKit
import Foundation

/// In the order of `EKWeekday`, which counts from 1.
private let weekdayNames = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"]

private let frequencies: [String: EKRecurrenceFrequency] = [
  "DAILY": .daily, "WEEKLY": .weekly, "MONTHLY": .monthly, "YEARLY": .yearly,
]

private func weekdayName(_ number: Int) -> String? {
  (1...7).contains(number) ? weekdayNames[number - 1] : nil
}

private func weekdayNumber(_ name: String) throws -> Int {
  guard let index = weekdayNames.firstIndex(of: name) else {
    throw Failure(.invalidArgument, "\(quoted(name)) is not a weekday such as MO.")
  }
  return index + 1
}

extension Recurrence {
  init(_ rule: EKRecurrenceRule, form: Slot.Form) {
    func integers(_ numbers: [NSNumber]?) -> [Int] { (numbers ?? []).map { $0.intValue } }
    self.init(frequency: frequencies.first { $0.value == rule.frequency }?.key ?? "DAILY")
    if rule.interval > 1 { interval = rule.interval }
    if let date = rule.recurrenceEnd?.endDate {
      until = Slot(form: form, instant: date.instant).text
    } else if let occurrences = rule.recurrenceEnd?.occurrenceCount, occurrences > 0 {
      count = occurrences
    }
    byDay = (rule.daysOfTheWeek ?? []).compactMap { weekday in
      weekdayName(weekday.dayOfTheWeek.rawValue).map { Weekday(day: $0, nth: weekday.weekNumber) }
    }
    byMonthDay = integers(rule.daysOfTheMonth)
    byMonth = integers(rule.monthsOfTheYear)
    byWeek = integers(rule.weeksOfTheYear)
    byYearDay = integers(rule.daysOfTheYear)
    byPosition = integers(rule.setPositions)
    if let name = weekdayName(rule.firstDayOfTheWeek), name != "MO" { weekStart = name }
  }

  /// Whether the rule has any BY part, such as BYDAY or BYMONTH.
  var hasByParts: Bool {
    !byDay.isEmpty || [byMonthDay, byMonth, byWeek, byYearDay, byPosition].contains { !$0.isEmpty }
  }

  /// Returns an equivalent rule that states the day or month it would take from a start on the 29th to 31st.
  /// Without that, EventKit adds an occurrence on the last day of each shorter month.
  func withExplicitDays(start: Day) -> Recurrence {
    guard !hasByParts, start.day > 28 else { return self }
    var rule = self
    if frequency == "MONTHLY" { rule.byMonthDay = [start.day] }
    if frequency == "YEARLY" && start.month == 2 { rule.byMonth = [2] }
    return rule
  }

  /// Compares two rules, ignoring their ends and the week start, which EventKit cannot set.
  func hasSamePattern(as other: Recurrence) -> Bool {
    func pattern(of rule: Recurrence) -> Recurrence {
      var pattern = rule
      (pattern.count, pattern.until, pattern.weekStart) = (nil, nil, nil)
      pattern.interval = rule.interval ?? 1
      return pattern
    }
    return pattern(of: self) == pattern(of: other)
  }

  func makeEnd() throws -> EKRecurrenceEnd? {
    try require(count == nil || until == nil, "A rule cannot have both a count and an end date.")
    if let count {
      try Self.check([count], "count", upTo: Self.largestNumber)
      return EKRecurrenceEnd(occurrenceCount: count)
    }
    guard let until else { return nil }
    return EKRecurrenceEnd(end: Date(instant: try Slot(parsing: until).lastInstant))
  }

  /// Builds the EventKit rule. It validates every part first, because EventKit raises an exception that Swift
  /// cannot catch for one that is out of range.
  func makeRule() throws -> EKRecurrenceRule {
    guard let unit = frequencies[frequency] else { throw Self.unsupported(quoted(frequency)) }
    try checkRanges(unit)
    try checkSupported(unit)
    let weekdays = try byDay.map { weekday in
      let day = EKWeekday(rawValue: try weekdayNumber(weekday.day)) ?? .sunday
      return EKRecurrenceDayOfWeek(day, weekNumber: weekday.nth)
    }
    func numbers(_ values: [Int]) -> [NSNumber]? {
      values.isEmpty ? nil : values.map { NSNumber(value: $0) }
    }
    return EKRecurrenceRule(
      recurrenceWith: unit, interval: interval ?? 1,
      daysOfTheWeek: weekdays.isEmpty ? nil : weekdays, daysOfTheMonth: numbers(byMonthDay),
      monthsOfTheYear: numbers(byMonth), weeksOfTheYear: numbers(byWeek),
      daysOfTheYear: numbers(byYearDay), setPositions: numbers(byPosition), end: try makeEnd())
  }

  private static let largestNumber = Int(Int32.max)

  private func checkRanges(_ unit: EKRecurrenceFrequency) throws {
    let ordinals = byDay.map { $0.nth }.filter { $0 != 0 }
    try require(
      ordinals.isEmpty || unit == .monthly || unit == .yearly,
      "Only a monthly or yearly rule can number its weekdays.")
    try Self.check(ordinals, "weekday number", upTo: unit == .monthly ? 5 : 53, signed: true)
    try Self.check([interval ?? 1], "interval", upTo: Self.largestNumber)
    try Self.check(byMonthDay, "day of the month", upTo: 31, signed: true)
    try Self.check(byMonth, "month", upTo: 12)
    try Self.check(byWeek, "week", upTo: 53, signed: true)
    try Self.check(byYearDay, "day of the year", upTo: 366, signed: true)
    try Self.check(byPosition, "position", upTo: 366, signed: true)
  }

  private static func check(_ values: [Int], _ name: String, upTo most: Int, signed: Bool = false)
    throws
  {
    let range = (signed ? -most : 1)...most
    for value in values {
      try require(value != 0 && range.contains(value), "A rule's \(name) cannot be \(value).")
    }
  }

  /// Throws `unsupported` for parts that EventKit silently drops, which would change the series' dates.
  private func checkSupported(_ unit: EKRecurrenceFrequency) throws {
    let yearlyParts = byMonth + byWeek + byYearDay
    let dropped: [(isDropped: Bool, part: String)] = [
      (!other.isEmpty, quoted(other)),
      (unit == .daily && !byDay.isEmpty, "BYDAY and this frequency"),
      ((unit == .daily || unit == .weekly) && !byMonthDay.isEmpty, "BYMONTHDAY and this frequency"),
      (unit != .yearly && !yearlyParts.isEmpty, "BYMONTH, BYWEEKNO or BYYEARDAY and this frequency"),
      (!byPosition.isEmpty && byDay.isEmpty && (byMonthDay + yearlyParts).isEmpty, "BYSETPOS alone"),
      (try dependsOnWeekStart(unit), "a week that does not start on Monday"),
    ]
    if let first = dropped.first(where: { $0.isDropped }) { throw Self.unsupported(first.part) }
  }

  private func dependsOnWeekStart(_ unit: EKRecurrenceFrequency) throws -> Bool {
    func daysSinceMonday(_ name: String) throws -> Int { (try weekdayNumber(name) + 5) % 7 }
    let boundary = try daysSinceMonday(weekStart ?? "MO")
    if boundary == 0 { return false }
    if !byWeek.isEmpty { return true }
    guard unit == .weekly, (interval ?? 1) > 1 || !byPosition.isEmpty else { return false }
    return Set(try byDay.map { try daysSinceMonday($0.day) < boundary }).count > 1
  }

  private static func unsupported(_ part: String) -> Failure {
    Failure(.unsupported, "EventKit cannot store a rule with \(part).")
  }
}
