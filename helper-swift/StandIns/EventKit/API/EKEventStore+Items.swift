import Foundation

extension EKEventStore {
  // MARK: Events

  public func save(_ event: EKEvent, span: EKSpan) throws { try save(event, span: span, commit: true) }
  public func remove(_ event: EKEvent, span: EKSpan) throws { try remove(event, span: span, commit: true) }

  public func save(_ event: EKEvent, span: EKSpan, commit: Bool) throws {
    try checkOwnership(of: event)
    let view = view
    guard event.hasChanges else { throw ForeignError.nilError }
    let saved = try write(commit: commit) { transaction in
      let calendar = try writableCalendar(event.calendar?.stored.key, .event, transaction.settings)
      let timing = try event.changedTiming()
      let details = detailsToSave(event, in: calendar)
      func changedRules(for timing: Timing) -> [StoredRule]? {
        event.changedRules(zone: timing.zone)?.map { $0.pinned(toStart: timing.frame.wall(timing.start)) }
      }
      guard let fetched = event.fetched else {
        guard let timing else { throw EKError(.noStartDate) }
        let new = StoredEvent(
          key: event.key, externalId: UUID().uuidString, calendar: calendar.key, timing: timing,
          details: details, rules: changedRules(for: timing) ?? [])
        transaction.put(new)
        return Occurrence(new, at: timing.start)
      }
      // An event that was deleted elsewhere comes back.
      let current = transaction.item(event.key)?.event ?? fetched.event
      let edit = EventEdit(
        fetched: fetched, details: details, timing: timing,
        rules: changedRules(for: timing ?? fetched.timing), behaviours: view.behaviours, local: view.local)
      // EventKit tries to refit such a rule to the new day, and failing that saves one occurrence.
      let isStuck = edit.changesDay && edit.rules == nil && !event.hasNewRule
      let isAlone = fetched.isDetached || (isStuck && current.rules.contains(where: \.namesDays))
      let span = isAlone ? .thisEvent : span
      let isMove = calendar.key != event.savedCalendar
      if isMove {
        _ = try writableCalendar(current.calendar, .event, transaction.settings)
        if current.details.organizer?.isMe == false { throw EKError(.invitesCannotBeMoved) }
        if span == .thisEvent && !current.rules.isEmpty { throw EKError(.invalidSpan) }
      }
      let (edited, earlierPart) = try edit.apply(to: current, span: span)
      var series = edited.event
      series.calendar = calendar.key
      if span == .futureEvents {
        let laterParts = current.laterParts(find: transaction.item)
        for part in edit.apply(toLaterParts: laterParts, of: &series) { transaction.put(part) }
      }
      if var earlierPart {
        let keys = (current.parts ?? [current.key]) + [series.key]
        (earlierPart.parts, series.parts) = (keys, keys)
        transaction.put(earlierPart)
        for var part in current.otherParts(find: transaction.item) {
          part.parts = keys
          transaction.put(part)
        }
      }
      transaction.put(series)
      return (edited.isDetached ? series.detachedOccurrence(at: edited.slot) : nil)
        ?? Occurrence(series, at: edited.slot)
    }
    event.show(saved, view: self.view)
  }

  public func remove(_ event: EKEvent, span: EKSpan, commit: Bool) throws {
    try event.ownership.check(against: self)
    guard let fetched = event.fetched else { throw ForeignError.nilError }
    try write(commit: commit) { transaction in
      let settings = transaction.settings
      guard var current = transaction.item(event.key)?.event else { return }
      _ = try writableCalendar(current.calendar, .event, settings)
      if settings.faults.keepsRemovedMeetings && current.details.attendees != nil {
        current.details.status = EKEventStatus.canceled.rawValue
        return transaction.put(current)
      }
      if span == .futureEvents {
        for part in current.laterParts(find: transaction.item) { transaction.remove(part.key) }
      }
      if let rest = current.removing(fetched.slot, span: span, settings.behaviours) {
        transaction.put(rest)
      } else {
        transaction.remove(current.key)
      }
    }
    event.showNothing()
  }

  // MARK: Reminders

  public func save(_ reminder: EKReminder, commit: Bool) throws {
    try checkOwnership(of: reminder)
    let local = view.local
    let saved = try write(commit: commit) { transaction in
      let settings = transaction.settings
      let list = try writableCalendar(reminder.calendar?.stored.key, .reminder, settings)
      let details = detailsToSave(reminder, in: list)
      let current =
        reminder.fetched.map { transaction.item($0.key)?.reminder ?? $0 }
        ?? StoredReminder(
          key: reminder.key, externalId: UUID().uuidString, calendar: list.key, details: details)
      var saved = reminder.applyingOwnChanges(to: current)
      saved.details.apply(changesFrom: reminder.savedDetails, to: details)
      if saved.start != current.start || saved.due != current.due { try saved.checkDates(local: local) }
      saved.rules = reminder.changedRules(zone: saved.due?.zone) ?? saved.rules
      if let due = saved.due { saved.rules = saved.rules.map { $0.pinned(toStart: due.wall) } }
      guard (0...9).contains(saved.priority) else { throw EKError(.priorityIsInvalid) }
      guard saved.rules.isEmpty || saved.due != nil else { throw EKError(.recurringReminderRequiresDueDate) }
      if !reminder.isNew && list.key != reminder.savedCalendar {
        let oldList = try writableCalendar(current.calendar, .reminder, settings)
        if oldList.refusesMoves || list.refusesMoves { throw ForeignError.moveRefused }
        if !transaction.subtasks(of: current).isEmpty { throw ForeignError.moveRefused }
        saved.parent = nil
        if oldList.account != list.account {  // it gets there as a copy
          (saved.tags, saved.flagged, saved.links) = (nil, nil, nil)
          transaction.remove(saved.key)
          (saved.key, saved.externalId) = (Identifier.newKey(), UUID().uuidString)
        }
        saved.calendar = list.key
      }
      saved.details.place = nil  // no account keeps a reminder's plain location
      // The reminder advances to its next due date, and a copy with new ids records the completion.
      if saved.completed && !current.completed, let next = saved.advanced(settings.behaviours, local: local) {
        (saved.key, saved.externalId, saved.rules) = (Identifier.newKey(), UUID().uuidString, [])
        saved.details.created = saved.details.modified
        transaction.put(saved)
        saved = next
      }
      transaction.put(saved)
      return saved
    }
    reminder.show(saved, view: view)
  }

  public func remove(_ reminder: EKReminder, commit: Bool) throws {
    try reminder.ownership.check(against: self)
    guard !reminder.isNew else { throw ForeignError.nilError }
    try write(commit: commit) { transaction in
      guard let current = transaction.item(reminder.key) else { return }
      _ = try writableCalendar(current.calendar, .reminder, transaction.settings)
      for key in current.reminder.map(transaction.subtasks) ?? [] { transaction.remove(key) }
      transaction.remove(reminder.key)
    }
    reminder.showNothing()
  }

  // MARK: Both

  func requireAccess(_ kind: Kind, _ settings: Settings) throws {
    guard settings.permissions[kind] == .full else { throw EKError(.eventStoreNotAuthorized) }
  }

  private func checkOwnership(of item: EKCalendarItem) throws {
    try item.ownership.check(against: self)
    try item.calendar?.ownership.check(against: self)
  }

  private func writableCalendar(_ key: Int?, _ kind: Kind, _ settings: Settings) throws -> StoredCalendar {
    try requireAccess(kind, settings)
    guard let calendar = settings.calendar(key) else { throw EKError(.noCalendar) }
    guard calendar.holds.contains(kind) else {
      throw EKError(kind == .event ? .calendarDoesNotAllowEvents : .calendarDoesNotAllowReminders)
    }
    guard calendar.writable else { throw EKError(.calendarReadOnly) }
    return calendar
  }

  /// Returns the item's fields after the calendar's silent changes, such as default alarms and an alarm cap.
  private func detailsToSave(_ item: EKCalendarItem, in calendar: StoredCalendar) -> Details {
    var details = item.editedDetails
    details.modified = Date().timeIntervalSince1970
    if item.isNew { details.created = details.modified }
    if item.isNew && item is EKEvent && !item.alarmsWereSet && !calendar.defaultAlarms.isEmpty {
      details.alarms = calendar.defaultAlarms.map { StoredAlarm(offset: Double($0)) }
    }
    if let cap = calendar.alarmCap {
      details.alarms = cap == 0 ? nil : details.alarms.map { Array($0.prefix(cap)) }
    }
    if let availability = details.availability, calendar.availabilities & (1 << availability) == 0 {
      details.availability = nil
    }
    return details
  }
}

extension StoredReminder {
  fileprivate func checkDates(local: TimeZone) throws {
    guard let start, let due else { return }
    let latestStart = due.instant(local: local) + (due.dayOnly ? secondsPerDay - 1 : 0)
    guard start.instant(local: local) <= latestStart else { throw EKError(.datesInverted) }
  }
}
