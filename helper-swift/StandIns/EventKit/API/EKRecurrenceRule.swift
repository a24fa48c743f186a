import Foundation

open class EKRecurrenceEnd: NSObject {
  public let endDate: Date?
  public let occurrenceCount: Int

  public init(end endDate: Date) { (self.endDate, occurrenceCount) = (endDate, 0) }

  public init(occurrenceCount: Int) {
    guard occurrenceCount > 0 else { raiseException("The occurrence count must be positive") }
    (endDate, self.occurrenceCount) = (nil, occurrenceCount)
  }
}

open class EKRecurrenceDayOfWeek: NSObject {
  public let dayOfTheWeek: EKWeekday
  public let weekNumber: Int

  public init(dayOfTheWeek: EKWeekday, weekNumber: Int) {
    guard weekNumber.magnitude <= 53 else { raiseException("The week number must be within ±53") }
    self.dayOfTheWeek = dayOfTheWeek
    self.weekNumber = weekNumber
  }

  public convenience init(_ dayOfTheWeek: EKWeekday) { self.init(dayOfTheWeek, weekNumber: 0) }

  public convenience init(_ dayOfTheWeek: EKWeekday, weekNumber: Int) {
    self.init(dayOfTheWeek: dayOfTheWeek, weekNumber: weekNumber)
  }
}

open class EKRecurrenceRule: EKObject {
  private static let frequencies = StoredRule.Frequency.allCases

  /// The rule without its end, which depends on the item's zone.
  private let pattern: StoredRule
  /// A synced rule can have parts that one made here would lose.
  let isFromStore: Bool

  open var recurrenceEnd: EKRecurrenceEnd?

  public convenience init(recurrenceWith type: EKRecurrenceFrequency, interval: Int, end: EKRecurrenceEnd?) {
    self.init(
      recurrenceWith: type, interval: interval, daysOfTheWeek: nil, daysOfTheMonth: nil, monthsOfTheYear: nil,
      weeksOfTheYear: nil, daysOfTheYear: nil, setPositions: nil, end: end)
  }

  public init(
    recurrenceWith type: EKRecurrenceFrequency, interval: Int, daysOfTheWeek days: [EKRecurrenceDayOfWeek]?,
    daysOfTheMonth monthDays: [NSNumber]?, monthsOfTheYear months: [NSNumber]?, weeksOfTheYear: [NSNumber]?,
    daysOfTheYear: [NSNumber]?, setPositions: [NSNumber]?, end: EKRecurrenceEnd?
  ) {
    func checked(_ numbers: [NSNumber]?, _ range: ClosedRange<Int>) -> [Int]? {
      guard let values = numbers?.map(\.intValue), !values.isEmpty else { return nil }
      guard values.allSatisfy({ $0 != 0 && range.contains($0) }) else {
        raiseException("\(values) must be within \(range), and not 0")
      }
      return values
    }
    guard interval > 0 else { raiseException("The interval must be positive") }
    let weekdays = (days ?? []).map { StoredRule.Weekday(day: $0.dayOfTheWeek.rawValue, nth: $0.weekNumber) }
    if type == .weekly && weekdays.contains(where: { $0.nth != 0 }) {
      raiseException("A weekly rule cannot have a week number")
    }
    pattern = StoredRule(
      frequency: Self.frequencies[type.rawValue], interval: interval,
      weekdays: weekdays.isEmpty ? nil : weekdays,
      monthDays: checked(monthDays, -31...31), months: checked(months, 1...12),
      weeks: checked(weeksOfTheYear, -53...53), yearDays: checked(daysOfTheYear, -366...366),
      positions: checked(setPositions, -366...366))
    isFromStore = false
    recurrenceEnd = end
  }

  init(_ stored: StoredRule, frame: TimeFrame, local: TimeZone) {
    pattern = stored
    isFromStore = true
    recurrenceEnd =
      stored.count.map(EKRecurrenceEnd.init(occurrenceCount:))
      ?? stored.until.map { EKRecurrenceEnd(end: Date(seconds: frame.instant($0, local: local))) }
  }

  private init(copying other: EKRecurrenceRule) {
    (pattern, isFromStore, recurrenceEnd) = (other.pattern, other.isFromStore, other.recurrenceEnd)
  }

  open var calendarIdentifier: String { "gregorian" }
  open var interval: Int { pattern.interval }
  open var firstDayOfTheWeek: Int { pattern.weekStart ?? 0 }
  open var daysOfTheMonth: [NSNumber]? { pattern.monthDays?.map(NSNumber.init(value:)) }
  open var monthsOfTheYear: [NSNumber]? { pattern.months?.map(NSNumber.init(value:)) }
  open var weeksOfTheYear: [NSNumber]? { pattern.weeks?.map(NSNumber.init(value:)) }
  open var daysOfTheYear: [NSNumber]? { pattern.yearDays?.map(NSNumber.init(value:)) }
  open var setPositions: [NSNumber]? { pattern.positions?.map(NSNumber.init(value:)) }

  open var frequency: EKRecurrenceFrequency {
    Self.frequencies.firstIndex(of: pattern.frequency).flatMap(EKRecurrenceFrequency.init) ?? .daily
  }

  open var daysOfTheWeek: [EKRecurrenceDayOfWeek]? {
    pattern.weekdays?.compactMap { weekday in
      EKWeekday(rawValue: weekday.day).map { EKRecurrenceDayOfWeek($0, weekNumber: weekday.nth) }
    }
  }

  func stored(frame: TimeFrame, _ view: StoreView) -> StoredRule {
    var rule = isFromStore ? pattern : pattern.withoutUnsuitedParts(view.behaviours)
    rule.until = recurrenceEnd?.endDate.map { frame.stored(instant: $0.seconds, local: view.local) }
    rule.count = rule.until == nil ? recurrenceEnd?.occurrenceCount : nil
    return rule
  }
}

extension EKRecurrenceRule: NSCopying {
  public func copy(with zone: NSZone? = nil) -> Any { EKRecurrenceRule(copying: self) }
}
