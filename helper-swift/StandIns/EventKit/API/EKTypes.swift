@_exported import Foundation

// `@nonexhaustive` makes a switch need `@unknown default`, as it does against Apple's SDK.

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKAuthorizationStatus: Int, Sendable {
  case notDetermined, restricted, denied, fullAccess, writeOnly
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKEntityType: UInt, Sendable {
  case event, reminder
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKSpan: Int, Sendable {
  case thisEvent, futureEvents
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKSourceType: Int, Sendable {
  case local, exchange, calDAV, mobileMe, subscribed, birthdays
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKCalendarType: Int, Sendable {
  case local, calDAV, exchange, subscription, birthday
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKEventAvailability: Int, Sendable {
  case notSupported = -1
  case busy, free, tentative, unavailable
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKEventStatus: Int, Sendable {
  case none, confirmed, tentative, canceled
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKParticipantStatus: Int, Sendable {
  case unknown, pending, accepted, declined, tentative, delegated, completed, inProcess
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKParticipantRole: Int, Sendable {
  case unknown, required, optional, chair, nonParticipant
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKParticipantType: Int, Sendable {
  case unknown, person, room, resource, group
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKRecurrenceFrequency: Int, Sendable {
  case daily, weekly, monthly, yearly
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKAlarmProximity: Int, Sendable {
  case none, enter, leave
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKAlarmType: Int, Sendable {
  case display, audio, procedure, email
}

#if hasAttribute(nonexhaustive)
  @nonexhaustive
#endif
public enum EKReminderPriority: UInt, Sendable {
  case none = 0
  case high = 1
  case medium = 5
  case low = 9
}

public enum EKWeekday: Int, Sendable {
  case sunday = 1
  case monday, tuesday, wednesday, thursday, friday, saturday
}

public struct EKEntityMask: OptionSet, Sendable {
  public let rawValue: UInt

  public init(rawValue: UInt) { self.rawValue = rawValue }

  public static let event = Self(rawValue: 1)
  public static let reminder = Self(rawValue: 2)
}

public struct EKCalendarEventAvailabilityMask: OptionSet, Sendable {
  public let rawValue: UInt

  public init(rawValue: UInt) { self.rawValue = rawValue }

  public static let busy = Self(rawValue: 1)
  public static let free = Self(rawValue: 2)
  public static let tentative = Self(rawValue: 4)
  public static let unavailable = Self(rawValue: 8)
}
