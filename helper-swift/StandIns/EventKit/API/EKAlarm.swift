import Foundation

open class EKAlarm: EKObject {
  private var offset: TimeInterval = 0
  private var date: Date?

  /// Copied when set, so later edits to the original do not reach the alarm.
  open var structuredLocation: EKStructuredLocation? {
    didSet { structuredLocation = structuredLocation.map { EKStructuredLocation($0.stored) } }
  }

  open var proximity = EKAlarmProximity.none
  open var emailAddress: String? { didSet { if emailAddress != nil { soundName = nil } } }
  open var soundName: String? { didSet { if soundName != nil { emailAddress = nil } } }

  public override init() {}
  public init(absoluteDate date: Date) { self.date = date }
  public init(relativeOffset offset: TimeInterval) { self.offset = offset }

  init(_ stored: StoredAlarm) {
    offset = stored.offset ?? 0
    date = stored.at.map(Date.init(timeIntervalSince1970:))
    structuredLocation = stored.place.map(EKStructuredLocation.init)
    proximity = stored.proximity.flatMap(EKAlarmProximity.init) ?? .none
    emailAddress = stored.email
    soundName = stored.sound
  }

  open var relativeOffset: TimeInterval {
    get { offset }
    set { (offset, date) = (newValue, nil) }
  }

  open var absoluteDate: Date? {
    get { date }
    set { (offset, date) = (0, newValue) }
  }

  open var type: EKAlarmType { emailAddress != nil ? .email : soundName != nil ? .audio : .display }

  var stored: StoredAlarm {
    StoredAlarm(
      offset: date == nil ? offset : nil, at: date?.timeIntervalSince1970, place: structuredLocation?.stored,
      proximity: proximity == .none ? nil : proximity.rawValue, email: emailAddress, sound: soundName)
  }
}

extension EKAlarm: NSCopying {
  public func copy(with zone: NSZone? = nil) -> Any { EKAlarm(stored) }
}
