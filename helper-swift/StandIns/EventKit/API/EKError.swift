import Foundation

// swift-format-ignore: AlwaysUseLowerCamelCase
public let EKErrorDomain = "EKErrorDomain"

public struct EKError: CustomNSError, Hashable {
  #if hasAttribute(nonexhaustive)
    @nonexhaustive
  #endif
  public enum Code: Int, Sendable {
    case eventNotMutable
    case noCalendar
    case noStartDate
    case noEndDate
    case datesInverted
    case internalFailure
    case calendarReadOnly
    case durationGreaterThanRecurrence
    case alarmGreaterThanRecurrence
    case startDateTooFarInFuture
    case startDateCollidesWithOtherOccurrence
    case objectBelongsToDifferentStore
    case invitesCannotBeMoved
    case invalidSpan
    case calendarHasNoSource
    case calendarSourceCannotBeModified
    case calendarIsImmutable
    case sourceDoesNotAllowCalendarAddDelete
    case recurringReminderRequiresDueDate
    case structuredLocationsNotSupported
    case reminderLocationsNotSupported
    case alarmProximityNotSupported
    case calendarDoesNotAllowEvents
    case calendarDoesNotAllowReminders
    case sourceDoesNotAllowReminders
    case sourceDoesNotAllowEvents
    case priorityIsInvalid
    case invalidEntityType
    case procedureAlarmsNotMutable
    case eventStoreNotAuthorized
    case osNotSupported
    case invalidInviteReplyCalendar
    case notificationsCollectionFlagNotSet
    case sourceMismatch
    case notificationCollectionMismatch
    case notificationSavedWithoutCollection
    case reminderAlarmContainsEmailOrUrl
  }

  public let code: Code

  public init(_ code: Code) { self.code = code }

  public static var errorDomain: String { EKErrorDomain }
  public var errorCode: Int { code.rawValue }
  public var errorUserInfo: [String: Any] { [NSLocalizedDescriptionKey: "EventKit refused: \(code)."] }
}

/// Errors that EventKit passes on from other domains.
enum ForeignError {
  static var moveRefused: NSError { NSError(domain: "com.apple.reminderkit", code: -3002) }
  /// The error that Swift throws when an Objective-C method fails without an error object.
  static var nilError: NSError { NSError(domain: "Foundation._GenericObjCError", code: 0) }
}

/// Aborts in place of an Objective-C exception, which Swift cannot catch.
func raiseException(_ reason: String) -> Never {
  FileHandle.standardError.write(Data("NSInvalidArgumentException: \(reason)\n".utf8))
  abortProcess()
}

/// Skips Swift's crash reporter, which would hold the dying process for seconds.
func abortProcess() -> Never {
  signal(SIGABRT, SIG_DFL)
  abort()
}
