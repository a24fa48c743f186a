import EventKit

extension CreateEvent {
  func answer(_ store: Store) throws -> Event {
    try store.requireAccess(to: .event)
    try refuseOriginal(original)
    try require(
      fields.base.calendarId.newValue != nil && fields.own.timing.newValue != nil,
      "A new event needs a calendar and a time.")
    let event = EKEvent(eventStore: store.eventKit)
    try event.apply(fields, in: store)
    let saved = try store.save(event, span: event.hasRecurrenceRules ? .futureEvents : .thisEvent)
    return try store.readBack { try store.series(saved.id).record() }
  }
}

extension UpdateEvent {
  func answer(_ store: Store) throws -> Event {
    try refuseOriginal(original)
    let target = try store.eventToChange(id: id, slot: slot, span: span, expect: expect)
    let occurrence = target.occurrence
    let event = occurrence.event
    let wasInSeries = occurrence.isInSeries
    try refuseUnsafeChanges(to: target)
    try refuseMoveOntoCopy(of: occurrence, in: store)
    try event.apply(fields, in: store)
    guard event.hasChanges else {
      store.reset()
      return try store.target(id: id, slot: slot).record()
    }

    let isOneEvent = wasInSeries ? span == .this : !event.hasRecurrenceRules
    if wasInSeries && !isOneEvent { try event.keepRuleIfMoved(fromDayOf: occurrence.start) }
    let saved = try store.save(event, span: isOneEvent ? .thisEvent : .futureEvents)
    return try store.readBack {
      guard case .one(_, let slot, _) = target else { return try store.series(saved.id).record() }
      if span == .this { return try store.target(id: saved.id, slot: slot, hint: saved.start).record() }
      let series = try store.series(saved.id)
      guard saved.id == id, series.first.isInSeries else { return try series.record() }
      let newSlot = saved.originalStart.slot(in: series.form)
      return try store.target(id: id, slot: newSlot, hint: saved.start).record()
    }
  }

  /// Throws if the event would share its UID with another in one calendar, where nothing could tell them apart.
  private func refuseMoveOntoCopy(of occurrence: Occurrence, in store: Store) throws {
    guard let calendarId = fields.base.calendarId.newValue, calendarId != occurrence.calendarId,
      let externalId = occurrence.externalId,
      store.occurrences(withExternalId: externalId).contains(where: { $0.calendarId == calendarId })
    else { return }
    throw Failure(
      .unsupported, "That calendar already has a copy of this event. Delete one of the two instead.")
  }

  /// Throws for edits that EventKit would accept but apply to other occurrences than the requested ones.
  private func refuseUnsafeChanges(to target: EventTarget) throws {
    switch target {
    case .whole(let series):
      if series.first.isDetached {
        throw Failure(.unsupported, "The whole series cannot be edited: its first occurrence is detached.")
      }
    case .one(let occurrence, _, _) where span == .this:
      if let id = fields.base.calendarId.newValue, id != occurrence.calendarId {
        throw Failure(.unsupported, "One occurrence cannot move to another calendar.")
      }
      if case .set(let rule) = fields.base.rule, rule != (try target.record().base.rule) {
        throw Failure(.invalidArgument, "One occurrence cannot have a repeat rule of its own.")
      }
    case .one(let occurrence, let slot, let series):
      if occurrence.isDetached {
        throw Failure(.unsupported, "A series cannot be split at an occurrence that was edited on its own.")
      }
      if case .set(nil) = fields.base.rule, slot != series?.firstSlot {
        throw Failure(.unsupported, "Clearing the rule from here would erase the earlier occurrences too.")
      }
    }
  }
}

extension DeleteEvent {
  func answer(_ store: Store) throws -> Done {
    let target = try store.eventToChange(id: id, slot: slot, span: span, expect: expect)
    let occurrence = target.occurrence
    let isOneEvent = !occurrence.isInSeries || span == .this
    if !isOneEvent, let day = target.dayOfLaterPart {
      throw Failure(
        .unsupported,
        "This series continues from \(day.text) under another id, and macOS would delete that part too. "
          + "Delete that part first, or end this one by changing its recurrence.")
    }
    try store.save {
      try $0.remove(occurrence.event, span: isOneEvent ? .thisEvent : .futureEvents, commit: true)
    }
    // EventKit may keep a meeting as cancelled, so that its guests can be told.
    let series = Series(id, in: store)
    let left =
      try slot.map { try series?.occurrence(at: Slot(parsing: $0), startingAt: occurrence.start) }
      ?? series?.first
    if let left {
      if left.event.status == .canceled {
        store.warn("not_as_requested", "macOS kept the event, marked as cancelled. Remove it in Calendar.")
      } else if slot == nil || span == .this {  // a caller that shortens a series reads it back itself
        throw Failure(.internalError, "macOS reported the event as deleted, but it is still there.")
      }
    }
    return Done()
  }
}

extension RestoreOccurrence {
  func answer(_ store: Store) throws -> Event {
    throw Failure(.unsupported, "EventKit cannot restore a cancelled or edited occurrence to its series.")
  }
}

/// The values needed to find an event again after a save, which invalidates its `EKEvent`.
private struct SavedEvent {
  let id: String
  let start: Int
  let originalStart: Occurrence.OriginalStart
}

extension Store {
  fileprivate func eventToChange(id: String, slot: String?, span: SaveSpan, expect: String?) throws
    -> EventTarget
  {
    let target = try target(id: id, slot: slot)
    if case .whole(let series) = target, series.plain.isDetached {
      throw Failure(.unsupported, "The rest of this occurrence's series cannot be found.")
    }
    try target.occurrence.event.owningCalendar().requireWritable()
    try require(
      slot != nil || span == .future || !target.occurrence.isInSeries,
      "To change one occurrence of a series, give its slot.")
    try requireUnchanged(target.record().base, expect: expect)
    return target
  }

  fileprivate func save(_ event: EKEvent, span: EKSpan) throws -> SavedEvent {
    try save { eventKit in
      try eventKit.save(event, span: span, commit: true)
      guard let saved = Occurrence(event) else {
        throw Failure(.internalError, "The event was saved, but has no start.")
      }
      return SavedEvent(id: saved.id, start: saved.start, originalStart: saved.originalStart)
    }
  }
}

extension EKEvent {
  /// Replaces the rule with an equal new one if the series moved to another day. Otherwise EventKit rewrites
  /// a rule that has BY parts, or moves only one occurrence.
  fileprivate func keepRuleIfMoved(fromDayOf oldStart: Int) throws {
    guard let moved = Occurrence(self), localZone.day(at: moved.start) != localZone.day(at: oldStart),
      let stored = recurrenceRules?.first
    else { return }
    let rule = Recurrence(stored, form: moved.form)
    if rule.hasByParts { recurrenceRules = [try rule.makeRule()] }
  }

  fileprivate func apply(_ fields: EventFields, in store: Store) throws {
    let own = fields.own
    if let timing = own.timing.newValue, isNew || !timing.describes(self) { try timing.apply(to: self) }
    try fields.base.apply(to: self, kind: .event, form: Occurrence(self)?.form ?? .zoned, in: store)
    if let wanted = own.availability.newValue?.stored, wanted != availability { availability = wanted }
    if case .set(let geo) = own.geo, geo != Geo(structuredLocation) {
      let title = location ?? ""
      structuredLocation = geo == nil && title.isEmpty ? nil : try makeLocation(title: title, geo: geo)
    }
  }
}

extension Timing {
  fileprivate func describes(_ event: EKEvent) -> Bool {
    guard let stored = Occurrence(event).map({ Timing($0) }) else { return false }
    guard let firstDay else { return self == stored }
    return firstDay == stored.firstDay && lastDay == stored.lastDay
  }
}
