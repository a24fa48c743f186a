import Foundation

open class EKCalendarItem: EKObject {
  /// The properties whose first read costs a round trip to the daemon on a Mac.
  struct Relations: OptionSet {
    let rawValue: UInt8

    static let alarms = Self(rawValue: 1)
    static let people = Self(rawValue: 2)
    static let rules = Self(rawValue: 4)
    static let notes = Self(rawValue: 8)
    static let exceptionDates = Self(rawValue: 16)
    static let detachedItems = Self(rawValue: 32)
    static let backingObject = Self(rawValue: 64)
  }

  let ownership: Ownership
  private(set) var view: StoreView
  private(set) var key: Int
  private(set) var externalId: String?
  private(set) var savedCalendar: Int?
  private(set) var savedDetails = Details()
  /// The plain fields, with edits. Edits to the place, alarms and rules live in their own objects.
  var details = Details()
  private var savedRules: [StoredRule] = []
  private var ruleZone: String?
  private var loaded: Relations = []
  private var placeObject: EKStructuredLocation??
  private var alarmObjects: [EKAlarm]?
  private var ruleObjects: [EKRecurrenceRule]?

  open var calendar: EKCalendar!
  open var timeZone: TimeZone?

  init(view: StoreView, store: EKEventStore, key: Int) {
    ownership = Ownership(store)
    self.view = view
    self.key = key
  }

  open var calendarItemIdentifier: String { Identifier(key: key, generation: view.settings.generation).text }
  open var calendarItemExternalIdentifier: String! { externalId }
  open var creationDate: Date? { details.created.map(Date.init(timeIntervalSince1970:)) }
  open var lastModifiedDate: Date? { details.modified.map(Date.init(timeIntervalSince1970:)) }

  open var title: String! {
    get { details.title }
    set { details.title = newValue }
  }

  open var notes: String? {
    get { details.notes }
    set { details.notes = newValue }
  }

  open var url: URL? {
    get { details.url.flatMap { URL(string: $0) } }
    set { details.url = newValue?.absoluteString }
  }

  /// Setting it replaces the structured location, coordinates and all.
  open var location: String? {
    get { placeObject.map { $0?.title } ?? details.place?.title }
    set { place = newValue.map(EKStructuredLocation.init(title:)) }
  }

  open var alarms: [EKAlarm]? {
    get {
      load(.alarms)
      if alarmObjects == nil { alarmObjects = details.alarms?.map(EKAlarm.init).shuffled() }
      return alarmObjects?.isEmpty == false ? alarmObjects : nil
    }
    set { alarmObjects = newValue ?? [] }
  }

  open var recurrenceRules: [EKRecurrenceRule]? {
    get {
      load(.rules)
      let rules =
        ruleObjects ?? savedRules.map { EKRecurrenceRule($0, frame: TimeFrame(ruleZone), local: view.local) }
      ruleObjects = rules
      return rules.isEmpty ? nil : rules
    }
    set { ruleObjects = newValue ?? [] }
  }

  open var attendees: [EKParticipant]? {
    load(.people)
    return details.attendees?.map { EKParticipant($0, faults: view.settings.faults) }
  }

  open var hasAlarms: Bool { alarms != nil }
  open var hasAttendees: Bool { attendees != nil }
  open var hasRecurrenceRules: Bool { !(ruleObjects?.isEmpty ?? savedRules.isEmpty) }

  open var hasNotes: Bool {
    load(.notes)
    return notes?.isEmpty == false
  }

  open func addAlarm(_ alarm: EKAlarm) { alarms = (alarms ?? []) + [alarm] }
  open func removeAlarm(_ alarm: EKAlarm) { alarms = alarms?.filter { $0 !== alarm } }
  open func addRecurrenceRule(_ rule: EKRecurrenceRule) { recurrenceRules = (recurrenceRules ?? []) + [rule] }

  open func removeRecurrenceRule(_ rule: EKRecurrenceRule) {
    recurrenceRules = recurrenceRules?.filter { $0 !== rule }
  }

  open override var isNew: Bool { savedCalendar == nil }

  open override var hasChanges: Bool {
    isNew || calendar?.stored.key != savedCalendar || editedDetails != savedDetails
      || changedRules(zone: ruleZone) != nil
  }

  var place: EKStructuredLocation? {
    get {
      let place = placeObject ?? details.place.map(EKStructuredLocation.init)
      placeObject = .some(place)
      return place
    }
    set { placeObject = .some(newValue) }
  }

  var alarmsWereSet: Bool { alarmObjects != nil }
  var hasNewRule: Bool { ruleObjects?.contains { !$0.isFromStore } ?? false }

  var editedDetails: Details {
    var edited = details
    if let placeObject { edited.place = placeObject?.stored }
    if let alarms = alarmObjects?.map(\.stored) {
      let saved = details.alarms ?? []
      let isSame =
        alarms.count == saved.count && alarms.allSatisfy(saved.contains) && saved.allSatisfy(alarms.contains)
      if !isSame { edited.alarms = alarms.isEmpty ? nil : alarms }
    }
    return edited
  }

  /// The rules for an item in that zone, or nil if they were left as they were.
  func changedRules(zone: String?) -> [StoredRule]? {
    guard let ruleObjects, ruleObjects.map({ $0.stored(frame: TimeFrame(ruleZone), view) }) != savedRules
    else {
      return nil
    }
    return ruleObjects.map { $0.stored(frame: TimeFrame(zone), view) }
  }

  func load(_ relation: Relations) {
    if !isNew && loaded.insert(relation).inserted { ownership.store?.database.statistics.countLazyLoad() }
  }

  /// Loads the stored values, discarding any edits.
  func show(
    key: Int, externalId: String?, calendar: Int?, details: Details, rules: [StoredRule], zone: String?,
    view: StoreView
  ) {
    (self.key, self.externalId, self.view) = (key, externalId, view)
    (savedCalendar, savedDetails, savedRules, ruleZone) = (calendar, details, rules, zone)
    self.calendar = calendar.flatMap { view.calendars[$0] }
    self.details = details
    (loaded, placeObject, alarmObjects, ruleObjects) = ([], nil, nil, nil)
  }

  func showNothing() {
    show(key: key, externalId: nil, calendar: nil, details: Details(), rules: [], zone: nil, view: view)
  }
}
