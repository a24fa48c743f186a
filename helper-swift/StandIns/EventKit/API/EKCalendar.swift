import CoreGraphics
import Foundation

open class EKCalendar: EKObject {
  let ownership: Ownership
  private(set) var stored: StoredCalendar
  private let generation: Int
  private var isSaved: Bool

  open var title = ""
  open var source: EKSource!
  open var cgColor: CGColor!

  public init(for entityType: EKEntityType, eventStore: EKEventStore) {
    ownership = Ownership(eventStore)
    stored = StoredCalendar(key: Identifier.newKey(), account: "", title: "", holds: [Kind(entityType)])
    generation = eventStore.view.settings.generation
    isSaved = false
  }

  init(_ stored: StoredCalendar, source: EKSource?, generation: Int, store: EKEventStore) {
    ownership = Ownership(store)
    self.stored = stored
    self.generation = generation
    self.source = source
    isSaved = true
    super.init()
    adopt(stored)
  }

  open var calendarIdentifier: String { identifier }
  open var allowsContentModifications: Bool { stored.writable }
  open var isImmutable: Bool { stored.immutable }
  open var isSubscribed: Bool { type == .subscription }

  open var type: EKCalendarType {
    switch source?.sourceType {
    case .local, nil: .local
    case .calDAV, .mobileMe: .calDAV
    case .exchange: .exchange
    case .subscribed: .subscription
    case .birthdays: .birthday
    }
  }

  open var allowedEntityTypes: EKEntityMask {
    EKEntityMask(stored.holds.map { $0 == .event ? .event : .reminder })
  }

  open var supportedEventAvailabilities: EKCalendarEventAvailabilityMask {
    stored.holds.contains(.event) ? EKCalendarEventAvailabilityMask(rawValue: stored.availabilities) : []
  }

  open override var isNew: Bool { !isSaved }
  open override var hasChanges: Bool { isNew || edited != stored }
  open override func rollback() { show(stored) }

  @discardableResult
  open override func refresh() -> Bool {
    guard let settings = ownership.validStore?.database.settings, settings.generation == generation,
      let current = settings.calendar(stored.key)
    else { return false }
    if !hasChanges { adopt(current) }
    return true
  }

  open override var hash: Int { stored.key }
  open override func isEqual(_ object: Any?) -> Bool { (object as? EKCalendar)?.identifier == identifier }

  private lazy var identifier = Identifier(key: stored.key, generation: generation).text

  var edited: StoredCalendar {
    var calendar = stored
    calendar.title = title
    calendar.account = source?.sourceIdentifier ?? ""
    calendar.color = CGColorSpace(name: CGColorSpace.sRGB)
      .flatMap { cgColor?.converted(to: $0, intent: .defaultIntent, options: nil)?.components }?
      .prefix(3).reduce(0) { $0 << 8 | Int((min(max($1, 0), 1) * 255).rounded()) }
    return calendar
  }

  func adopt(_ saved: StoredCalendar) {
    (stored, isSaved) = (saved, true)
    show(saved)
  }

  private func show(_ calendar: StoredCalendar) {
    title = calendar.title
    cgColor = calendar.color.map { color in
      let channels = [16, 8, 0].map { CGFloat(color >> $0 & 0xFF) / 255 }
      return CGColor(srgbRed: channels[0], green: channels[1], blue: channels[2], alpha: 1)
    }
  }
}
