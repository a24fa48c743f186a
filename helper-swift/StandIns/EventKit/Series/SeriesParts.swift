import Foundation

extension StoredEvent {
  /// Moves each exception to the slot that `newSlot` gives, or drops it on nil.
  mutating func keepExceptions(at newSlot: (Int) -> Int?) {
    cancelled = cancelled.compactMap(newSlot)
    detached = detached.compactMap { old in
      newSlot(old.slot).map { DetachedOccurrence(slot: $0, timing: old.timing, details: old.details) }
    }
  }

  func earlierPart(before slot: Int, _ behaviours: Behaviours, isSplit: Bool) -> StoredEvent {
    var part = self
    let recurrence = recurrence(behaviours)
    for (index, rule) in rules.enumerated() {
      if rule.count != nil && behaviours.splitCount == .divided {
        part.rules[index].count = max(1, recurrence.countUsed(by: rule, before: slot))
      } else {
        (part.rules[index].count, part.rules[index].until) = (nil, min(slot - 1, rule.until ?? .max))
      }
    }
    part.keepExceptions { $0 < slot ? $0 : nil }
    if isSplit && behaviours.splitExceptions == .leftBehind {
      part.detached += detached.filter { $0.slot > slot }
    }
    part.details.modified = Date().timeIntervalSince1970
    return part
  }

  /// Returns a new series, with new ids, for the occurrences from `slot` on.
  func laterPart(from slot: Int, _ behaviours: Behaviours) -> StoredEvent {
    var part = self
    (part.key, part.externalId) = (Identifier.newKey(), UUID().uuidString)
    part.timing = timing.moved(to: slot)
    part.details.created = Date().timeIntervalSince1970
    let recurrence = recurrence(behaviours)
    for (index, rule) in rules.enumerated() {
      guard let count = rule.count else { continue }
      switch behaviours.splitCount {
      case .divided:
        part.rules[index].count = max(1, count - recurrence.countUsed(by: rule, before: slot))
      case .endDate:
        part.rules[index].count = nil
        let last = recurrence.slots(from: slot, through: RecurrenceSet.endOfTime).last ?? slot
        part.rules[index].until = timing.frame.stored(
          wall: timing.frame.wall(last).startOfDay + secondsPerDay - 1)
      case .restarted:
        break
      }
    }
    part.keepExceptions { $0 == slot || ($0 > slot && behaviours.splitExceptions == .carried) ? $0 : nil }
    return part
  }

  /// Returns the other parts of the series that this one was split from or into.
  func otherParts(find: (Int) -> StoredItem?) -> [StoredEvent] {
    (parts ?? []).filter { $0 != key }.compactMap { find($0)?.event }
  }

  func laterParts(find: (Int) -> StoredItem?) -> [StoredEvent] {
    otherParts(find: find).filter { $0.timing.start > timing.start }.sorted {
      $0.timing.start < $1.timing.start
    }
  }

  mutating func shiftUntil(by shift: Int) {
    let frame = timing.frame
    for index in rules.indices {
      rules[index].until = rules[index].until.map { frame.stored(wall: frame.wall($0) + shift) }
    }
  }

  /// Returns what remains of the event after a removal, or nil if nothing does.
  func removing(_ slot: Int, span: EKSpan, _ behaviours: Behaviours) -> StoredEvent? {
    if rules.isEmpty { return nil }
    if span == .futureEvents {
      let isFirst = slot <= firstRemainingSlot(behaviours) ?? .max
      return isFirst ? nil : earlierPart(before: slot, behaviours, isSplit: false)
    }
    var rest = self
    rest.keepExceptions { $0 == slot ? nil : $0 }
    rest.cancelled.append(slot)
    rest.details.modified = Date().timeIntervalSince1970
    return rest.firstRemainingSlot(behaviours) == nil ? nil : rest
  }
}

extension StoredReminder {
  /// Returns the reminder advanced to its next due date, or nil if this is its last.
  func advanced(_ behaviours: Behaviours, local: TimeZone) -> StoredReminder? {
    guard let due else { return nil }
    let frame = TimeFrame(due.zone)
    let first = frame.stored(wall: due.wall)
    let recurrence = RecurrenceSet(
      start: first, frame: frame, rules: rules, unfitStart: behaviours.unfitStart)
    guard let slot = recurrence.firstSlot(from: first + 1) else { return nil }

    var next = self
    (next.completed, next.completedAt) = (false, nil)
    next.due?.wall = frame.wall(slot)
    next.start?.wall += frame.wall(slot) - due.wall
    for (index, rule) in rules.enumerated() {
      next.rules[index].count = rule.count.map { max(1, $0 - recurrence.countUsed(by: rule, before: slot)) }
    }
    let elapsed = Double(frame.instant(slot, local: local) - due.instant(local: local))
    next.details.alarms = details.alarms?.map { alarm in
      var alarm = alarm
      alarm.at = alarm.at.map { $0 + elapsed }
      return alarm
    }
    return next
  }
}
