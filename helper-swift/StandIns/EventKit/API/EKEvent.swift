import Foundation

open class EKEvent: EKCalendarItem {
  private struct Times: Equatable {
    var start: Date?
    var end: Date?
    var zone: String?
    var isAllDay = false
  }

  private(set) var fetched: Occurrence?
  private var times = Times()
  private var savedTimes = Times()
  private var identifierBeforeRemoval: String?

  public init(eventStore: EKEventStore) {
    super.init(view: eventStore.view, store: eventStore, key: Identifier.newKey())
    times.zone = view.local.identifier
  }

  init(_ occurrence: Occurrence, view: StoreView, store: EKEventStore) {
    super.init(view: view, store: store, key: occurrence.event.key)
    show(occurrence, view: view)
  }

  open var eventIdentifier: String! {
    guard let externalId, let account = view.settings.calendar(savedCalendar)?.account else {
      return identifierBeforeRemoval
    }
    return "\(account):\(externalId)\(detachedSuffix)"
  }

  open override var calendarItemIdentifier: String {
    Identifier(key: key, generation: view.settings.generation, slot: isDetached ? fetched?.slot : nil).text
  }

  open override var calendarItemExternalIdentifier: String! {
    externalId.map { $0 + detachedSuffix }
  }

  open var startDate: Date! {
    get { times.start }
    set { times.start = newValue }
  }

  open var endDate: Date! {
    get { times.end }
    set { times.end = newValue }
  }

  open var isAllDay: Bool {
    get { times.isAllDay }
    set {
      times.isAllDay = newValue
      if newValue { times.zone = nil }
    }
  }

  /// Giving an all-day event a zone makes it a timed one.
  open override var timeZone: TimeZone? {
    get { TimeFrame(times.zone).zone }
    set {
      if newValue != timeZone { times.zone = newValue?.identifier }
      if newValue != nil { times.isAllDay = false }
    }
  }

  open var availability: EKEventAvailability {
    get {
      guard calendar?.supportedEventAvailabilities.isEmpty == false else { return .notSupported }
      return details.availability.flatMap(EKEventAvailability.init) ?? .busy
    }
    set { details.availability = newValue == .busy ? nil : newValue.rawValue }
  }

  open var structuredLocation: EKStructuredLocation? {
    get { place }
    set { place = newValue.map { EKStructuredLocation($0.stored) } }
  }

  /// It is documented to be the slot, but is not.
  open var occurrenceDate: Date! { startDate }

  open var organizer: EKParticipant? {
    load(.people)
    return details.organizer.map { EKParticipant($0, faults: view.settings.faults) }
  }

  open var isDetached: Bool { fetched?.isDetached ?? false }
  open var status: EKEventStatus { details.status.flatMap(EKEventStatus.init) ?? .none }
  open var birthdayContactIdentifier: String? { nil }

  open func compareStartDate(with other: EKEvent) -> ComparisonResult {
    (startDate ?? .distantPast).compare(other.startDate ?? .distantPast)
  }

  open override var hasChanges: Bool { super.hasChanges || times != savedTimes }

  open override func rollback() {
    if let fetched { show(fetched, view: view) }
  }

  @discardableResult
  open override func refresh() -> Bool {
    guard let fetched, let store = ownership.validStore, let event = store.newestItem(like: self)?.event
    else {
      return false
    }
    let slot = event.rules.isEmpty ? event.timing.start : fetched.slot
    let isPlain = !event.cancelled.contains(slot) && event.recurrence(view.behaviours).contains(slot)
    guard let current = event.detachedOccurrence(at: slot) ?? (isPlain ? Occurrence(event, at: slot) : nil)
    else {
      return false
    }
    if !hasChanges { show(current, view: store.view) }
    return true
  }

  private var detachedSuffix: String {
    guard let fetched, fetched.isDetached else { return "" }
    return Identifier.suffix(forSlot: fetched.slot)
  }

  /// The edited times, or nil if they are unchanged.
  func changedTiming() throws -> Timing? {
    guard let start = times.start?.seconds else { throw EKError(.noStartDate) }
    guard let end = times.end?.seconds else { throw EKError(.noEndDate) }
    guard start <= end else { throw EKError(.datesInverted) }
    guard times != savedTimes else { return nil }
    let frame = TimeFrame(times.zone)
    let (from, to) = (
      frame.stored(instant: start, local: view.local), frame.stored(instant: end, local: view.local)
    )
    guard times.isAllDay else { return Timing(start: from, end: max(from, to), zone: times.zone) }
    // An end that is written as a midnight adds that day.
    let lastDay = max(from, to).startOfDay
    return Timing(start: from.startOfDay, end: lastDay + secondsPerDay, allDay: true)
  }

  func show(_ occurrence: Occurrence, view: StoreView) {
    let event = occurrence.event
    show(
      key: event.key, externalId: event.externalId, calendar: event.calendar, details: occurrence.details,
      rules: occurrence.isDetached ? [] : event.rules, zone: event.timing.zone, view: view)
    let (start, end) = view.instants(of: occurrence.timing)
    fetched = occurrence
    times = Times(
      start: Date(seconds: start), end: Date(seconds: end), zone: occurrence.timing.zone,
      isAllDay: occurrence.timing.allDay)
    savedTimes = times
  }

  override func showNothing() {
    identifierBeforeRemoval = eventIdentifier
    super.showNothing()
    (fetched, times, savedTimes) = (nil, Times(), Times())
  }
}
