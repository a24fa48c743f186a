/// Selects how the stand-in acts where the evidence is open and rcc's work depends on the answer. In each
/// enum, the first case is the default.
struct Behaviours: Codable {
  /// What a look-up gives when a series' first occurrence is cancelled.
  enum CancelledFirst: String, Codable {
    case firstSlot = "first_slot"
    case firstRemaining = "first_remaining"
  }

  /// What becomes of the exceptions after the point where a series splits.
  enum SplitExceptions: String, Codable {
    case carried
    case dropped
    case leftBehind = "left_behind"
  }

  /// The end of the later part when a counted series splits.
  enum SplitCount: String, Codable {
    case divided
    case restarted
    case endDate = "end_date"
  }

  /// Whether a start that does not fit the rule uses up one of its count.
  enum UnfitStart: String, Codable {
    case counted
    case extra
  }

  /// Days of the month in a newly made yearly rule.
  enum YearlyMonthDays: String, Codable {
    case honoured
    case ignored
  }

  /// Whether EventKit's undocumented members exist. With `empty` they do, but list no exceptions.
  enum UndocumentedMembers: String, Codable {
    case present
    case absent
    case empty
  }

  var cancelledFirst = CancelledFirst.firstSlot
  var splitExceptions = SplitExceptions.carried
  var splitCount = SplitCount.divided
  var unfitStart = UnfitStart.counted
  var yearlyMonthDays = YearlyMonthDays.honoured
  var undocumentedMembers = UndocumentedMembers.present
}
