/// Selects how the stand-in acts wherever EventKit's behaviour is unconfirmed. In each enum, the first case
/// is the default.
struct Behaviours: Codable {
  /// Whether a query returns events that only touch its start or end.
  enum Edges: String, Codable {
    case touching
    case overlapping
  }

  /// Which edges of a query take in an event of no length.
  enum ZeroLength: String, Codable {
    case bothEdges = "both_edges"
    case startEdge = "start_edge"
    case neitherEdge = "neither_edge"
  }

  /// What `calendars: []` searches.
  enum EmptyCalendars: String, Codable {
    case all
    case none
  }

  /// The `endDate` that an all-day event reports.
  enum AllDayEnd: String, Codable {
    case lastSecond = "last_second"
    case nextMidnight = "next_midnight"
  }

  /// What an all-day `endDate` written as a midnight means.
  enum WrittenMidnightEnd: String, Codable {
    case addsDay = "adds_day"
    case exclusive
  }

  /// When a store sees what others wrote.
  enum OutsideEdits: String, Codable {
    case afterReset = "after_reset"
    case live
  }

  /// Saving an event that has no changes.
  enum UnchangedSave: String, Codable {
    case fails
    case succeeds
  }

  /// What moving an event to another calendar changes.
  enum MoveChanges: String, Codable {
    case identifier
    case externalIdToo = "external_id_too"
    case nothing
  }

  /// Whether a detached occurrence's external id has the `/RID=` suffix.
  enum DetachedExternalId: String, Codable {
    case suffixed
    case plain
  }

  /// A detached occurrence's `occurrenceDate`. A slot with no zone is stored as its wall time in UTC.
  enum OccurrenceDate: String, Codable {
    case currentStart = "current_start"
    case asStored = "as_stored"
    case slot
  }

  /// What a look-up gives when a series' first occurrence is cancelled.
  enum CancelledFirst: String, Codable {
    case firstSlot = "first_slot"
    case firstRemaining = "first_remaining"
  }

  /// What a whole-series save does to cancelled and detached occurrences.
  enum SeriesExceptions: String, Codable {
    case shifted
    case dropped
    case droppedIfRetimed = "dropped_if_retimed"
    case oldSlots = "old_slots"
  }

  /// Whether detached occurrences take on the fields that a series save changed.
  enum DetachedFields: String, Codable {
    case kept
    case follow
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

  /// Whether removing the future of a series also removes the parts that were split from it.
  enum SplitParts: String, Codable {
    case independent
    case linked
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

  /// A reminder's plain `location` in iCloud.
  enum ReminderLocation: String, Codable {
    case kept
    case dropped
  }

  /// Moving a reminder to a list in another account.
  enum ReminderAccountMove: String, Codable {
    case fails
    case succeeds
  }

  /// Whether a bounded due range takes in reminders with no due date.
  enum UndatedInDueRange: String, Codable {
    case excluded
    case included
  }

  /// Where a day-only reminder falls for a due range.
  enum DayOnlyDue: String, Codable {
    case startOfDay = "start_of_day"
    case endOfDay = "end_of_day"
  }

  /// Whether date components also carry week fields that contradict the day.
  enum DueComponents: String, Codable {
    case plain
    case strayWeeks = "stray_weeks"
  }

  var edges = Edges.touching
  var zeroLength = ZeroLength.bothEdges
  var emptyCalendars = EmptyCalendars.all
  var allDayEnd = AllDayEnd.lastSecond
  var writtenMidnightEnd = WrittenMidnightEnd.addsDay
  var outsideEdits = OutsideEdits.afterReset
  var unchangedSave = UnchangedSave.fails
  var moveChanges = MoveChanges.identifier
  var detachedExternalId = DetachedExternalId.suffixed
  var occurrenceDate = OccurrenceDate.currentStart
  var cancelledFirst = CancelledFirst.firstSlot
  var seriesExceptions = SeriesExceptions.shifted
  var detachedFields = DetachedFields.kept
  var splitExceptions = SplitExceptions.carried
  var splitCount = SplitCount.divided
  var splitParts = SplitParts.independent
  var unfitStart = UnfitStart.counted
  var yearlyMonthDays = YearlyMonthDays.honoured
  var reminderLocation = ReminderLocation.kept
  var reminderAccountMove = ReminderAccountMove.fails
  var undatedInDueRange = UndatedInDueRange.excluded
  var dayOnlyDue = DayOnlyDue.startOfDay
  var dueComponents = DueComponents.plain
}
