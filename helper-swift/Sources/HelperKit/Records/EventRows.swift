import EventKit

/// Converts occurrences to wire records for one request, loading each series' details only once.
final class EventRows {
  private let store: Store
  private var detailsBySeries: [ItemRef: ItemDetails] = [:]
  private var formBySeries: [String: Slot.Form] = [:]

  init(_ store: Store) {
    self.store = store
  }

  func details(of occurrence: Occurrence) -> ItemDetails {
    if occurrence.isDetached || !occurrence.isInSeries { return ItemDetails(occurrence.event) }
    let series = occurrence.ref
    if let details = detailsBySeries[series] { return details }
    let details = ItemDetails(occurrence.event)
    detailsBySeries[series] = details
    return details
  }

  /// Caches each series' slot form from its plain occurrences, which saves a lookup for its detached ones.
  func cacheForms(from occurrences: [Occurrence]) {
    let wanted = Set(occurrences.lazy.filter { $0.isDetached }.map { $0.id })
    if wanted.isEmpty { return }
    for occurrence in occurrences where !occurrence.isDetached && wanted.contains(occurrence.id) {
      formBySeries[occurrence.id] = occurrence.form
    }
  }

  func slot(of occurrence: Occurrence) -> Slot? {
    guard occurrence.isDetached else {
      return occurrence.isInSeries ? occurrence.slot(in: occurrence.form) : nil
    }
    let form =
      formBySeries[occurrence.id] ?? Series(occurrence.id, in: store)?.form ?? occurrence.form
    formBySeries[occurrence.id] = form
    return occurrence.slot(in: form)
  }

  func row(_ occurrence: Occurrence, _ selection: PartSelection, from details: ItemDetails) -> Event {
    Event(occurrence, slot: slot(of: occurrence), selection, from: details)
  }
}

extension Event {
  init(_ occurrence: Occurrence, slot: Slot?, _ selection: PartSelection, from details: ItemDetails) {
    let event = occurrence.event
    var item = Item(event, id: occurrence.id, externalId: occurrence.externalId)
    item.location = event.location?.nonEmpty
    item.add(selection, from: details, form: occurrence.form)
    if occurrence.isDetached { item.rule = nil }

    var own = EventProperties(
      timing: Timing(occurrence), slot: slot?.text, detached: occurrence.isDetached,
      status: EventStatus(event.status), availability: Availability(event.availability))
    if selection.parts.contains(.notes) { own.geo = details.geo }
    if selection.parts.contains(.answer) || selection.parts.contains(.attendees) {
      own.myStatus = details.myStatus
      own.attendeeCount = details.guestCount
      own.organizer = details.organizer
    }
    if selection.parts.contains(.attendees) { own.attendees = details.attendees }
    self.init(base: item, own: own)
  }

  /// Returns the record with every part and its fingerprint.
  static func full(_ occurrence: Occurrence, slot: Slot?, timing: Timing? = nil) throws -> Event {
    var event = Event(occurrence, slot: slot, .all, from: ItemDetails(occurrence.event))
    if let timing { event.own.timing = timing }
    event.base.fingerprint = try fingerprint(of: event)
    return event
  }
}

extension EventStatus {
  fileprivate init?(_ status: EKEventStatus) {
    switch status {
    case .tentative: self = .tentative
    case .canceled: self = .canceled
    default: return nil
    }
  }
}

extension Availability {
  fileprivate init?(_ stored: EKEventAvailability) {
    guard let match = Self.allCases.first(where: { $0.stored == stored }) else { return nil }
    self = match
  }

  var stored: EKEventAvailability {
    switch self {
    case .busy: .busy
    case .free: .free
    case .tentative: .tentative
    case .unavailable: .unavailable
    }
  }
}
