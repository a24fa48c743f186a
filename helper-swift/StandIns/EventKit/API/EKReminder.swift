import Foundation

open class EKReminder: EKCalendarItem {
  private(set) var fetched: StoredReminder?
  private var due: StoredDue?
  private var start: StoredDue?
  private var completion: (isCompleted: Bool, at: Double?) = (false, nil)

  open var priority = 0

  public init(eventStore: EKEventStore) {
    super.init(view: eventStore.view, store: eventStore, key: Identifier.newKey())
  }

  init(_ reminder: StoredReminder, view: StoreView, store: EKEventStore) {
    super.init(view: view, store: store, key: reminder.key)
    show(reminder, view: view)
  }

  /// Setting it gives a reminder with no start one. If there is a start, a timed due keeps the old zone.
  open var dueDateComponents: DateComponents? {
    get { due?.components }
    set {
      let new = newValue.flatMap(StoredDue.init)
      due =
        start == nil || new?.dayOnly != false ? new : new?.timed(in: (due ?? start)?.zone, local: view.local)
      start = (start ?? due)?.timed(in: due?.zone, local: view.local)
    }
  }

  /// It always has a time, and is in the due's zone. Setting it gives a timed due its zone or, if it has no
  /// time, takes the due's time away.
  open var startDateComponents: DateComponents? {
    get { start?.timed(in: due?.zone, local: view.local).components }
    set {
      let new = newValue.flatMap(StoredDue.init)
      if let new, let old = due, !old.dayOnly {
        let day = StoredDue(wall: old.timed(in: nil, local: view.local).wall.startOfDay, dayOnly: true)
        due = new.dayOnly ? day : old.timed(in: new.zone, local: view.local)
      }
      start = new?.timed(in: due?.zone, local: view.local)
    }
  }

  open override var timeZone: TimeZone? {
    get { TimeFrame((due ?? start)?.zone).zone }
    set {
      if due?.dayOnly == false { due?.zone = newValue?.identifier }
      if start?.dayOnly == false { start?.zone = newValue?.identifier }
    }
  }

  open var isCompleted: Bool {
    get { completion.isCompleted }
    set { if newValue != isCompleted { completionDate = newValue ? Date() : nil } }
  }

  open var completionDate: Date? {
    get { completion.at.map(Date.init(timeIntervalSince1970:)) }
    set { completion = (newValue != nil, newValue?.timeIntervalSince1970) }
  }

  open override var hasChanges: Bool {
    guard let fetched else { return true }
    return super.hasChanges || applyingOwnChanges(to: fetched) != fetched
  }

  open override func rollback() {
    if let fetched { show(fetched, view: view) }
  }

  @discardableResult
  open override func refresh() -> Bool {
    guard let store = ownership.validStore, let current = store.newestItem(like: self)?.reminder else {
      return false
    }
    if !hasChanges { show(current, view: store.view) }
    return true
  }

  /// Applies the changes to what only reminders have.
  func applyingOwnChanges(to current: StoredReminder) -> StoredReminder {
    var reminder = current
    if due != fetched?.due { reminder.due = due }
    if start != fetched?.start { reminder.start = start }
    if priority != fetched?.priority { reminder.priority = priority }
    if completion.isCompleted != fetched?.completed || completion.at != fetched?.completedAt {
      (reminder.completed, reminder.completedAt) = completion
    }
    return reminder
  }

  func show(_ reminder: StoredReminder, view: StoreView) {
    show(
      key: reminder.key, externalId: reminder.externalId, calendar: reminder.calendar,
      details: reminder.details,
      rules: reminder.rules, zone: reminder.due?.zone, view: view)
    (fetched, due, start, priority) = (reminder, reminder.due, reminder.start, reminder.priority)
    completion = (reminder.completed, reminder.completedAt)
  }

  override func showNothing() {
    super.showNothing()
    (fetched, due, start, priority, completion) = (nil, nil, nil, 0, (false, nil))
  }
}

extension StoredDue {
  private static let gregorian = Calendar(identifier: .gregorian)

  fileprivate init?(_ components: DateComponents) {
    if let calendar = components.calendar, calendar.identifier != .gregorian {
      raiseException("A reminder's date components must use the Gregorian calendar")
    }
    guard let year = components.year, let month = components.month, let day = components.day else {
      return nil
    }
    let time = (components.hour ?? 0) * 3600 + (components.minute ?? 0) * 60 + (components.second ?? 0)
    let dayOnly = components.hour == nil && components.minute == nil && components.second == nil
    self.init(
      wall: CivilDay.number(year: year, month: month, day: day) * secondsPerDay + time,
      zone: dayOnly ? nil : components.timeZone?.identifier, dayOnly: dayOnly)
  }

  /// Returns the same instant as a time in that zone. A day becomes its local midnight.
  fileprivate func timed(in newZone: String?, local: TimeZone) -> StoredDue {
    let newWall =
      newZone == zone ? wall : (TimeFrame(newZone).zone ?? local).wall(ofInstant: instant(local: local))
    return StoredDue(wall: newWall, zone: newZone, dayOnly: false)
  }

  fileprivate var components: DateComponents {
    let date = CivilDay(number: wall.floorDivided(by: secondsPerDay))
    var components = DateComponents(
      calendar: Self.gregorian, timeZone: TimeFrame(zone).zone, era: 1, year: date.year, month: date.month,
      day: date.day)
    if !dayOnly {
      let time = wall.modulo(secondsPerDay)
      (components.hour, components.minute, components.second) = (time / 3600, time / 60 % 60, time % 60)
    }
    return components
  }
}
