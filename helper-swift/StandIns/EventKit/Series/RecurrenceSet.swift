/// Generates the slots of a series: its start, then those that its rules produce.
struct RecurrenceSet {
  /// The last second of the year 9999.
  static let endOfTime = 253_402_300_799

  let start: Int
  let frame: TimeFrame
  let rules: [StoredRule]
  let unfitStart: Behaviours.UnfitStart

  func slots(from: Int, through: Int) -> [Int] {
    var slots = from <= start && start <= through ? [start] : []
    for rule in rules {
      walk(rule, from: from, through: through) {
        slots.append($0)
        return true
      }
    }
    return rules.count > 1 ? Set(slots).sorted() : slots
  }

  func firstSlot(from: Int, where isWanted: (Int) -> Bool = { _ in true }) -> Int? {
    if from <= start && isWanted(start) { return start }
    return rules.compactMap { rule in
      var found: Int?
      walk(rule, from: from, through: Self.endOfTime) {
        if isWanted($0) { found = $0 }
        return found == nil
      }
      return found
    }.min()
  }

  func contains(_ slot: Int) -> Bool { !slots(from: slot, through: slot).isEmpty }

  /// Returns how much of a rule's count the slots before `slot` use up.
  func countUsed(by rule: StoredRule, before slot: Int) -> Int {
    var used = countUsedByStart(rule)
    walk(rule, from: start, through: slot - 1) { _ in
      used += 1
      return true
    }
    return used
  }

  private func countUsedByStart(_ rule: StoredRule) -> Int {
    let firstDay = frame.wall(start).floorDivided(by: secondsPerDay)
    return unfitStart == .counted || RuleDays(rule, firstDay: firstDay).days(inPeriod: 0).contains(firstDay)
      ? 1 : 0
  }

  /// Visits the rule's slots after the start, in order, for as long as `visit` returns true.
  private func walk(_ rule: StoredRule, from: Int, through: Int, visit: (Int) -> Bool) {
    let through = min(through, rule.until ?? .max, Self.endOfTime)
    guard through >= max(from, start) else { return }
    let startWall = frame.wall(start)
    let firstDay = startWall.floorDivided(by: secondsPerDay)
    let days = RuleDays(rule, firstDay: firstDay)
    // A day's margin either side covers any zone's offset.
    let nearDays = from.floorDivided(by: secondsPerDay) - 1...through.floorDivided(by: secondsPerDay) + 1
    var remaining = rule.count.map { $0 - countUsedByStart(rule) } ?? .max
    // Only a count makes the periods before the window matter.
    let firstPeriod = rule.count == nil ? max(0, days.period(reaching: nearDays.lowerBound)) : 0
    for period in stride(from: firstPeriod, through: days.period(reaching: nearDays.upperBound), by: 1) {
      for day in days.days(inPeriod: period) where day > firstDay {
        guard remaining > 0 else { return }
        remaining -= 1
        guard nearDays.contains(day) else { continue }
        let slot = frame.stored(wall: startWall + (day - firstDay) * secondsPerDay)
        if slot > through || (slot >= from && !visit(slot)) { return }
      }
    }
  }
}
