import EventKit
import Foundation

extension Failure {
  /// Converts any error to a `Failure`. Only EventKit codes known to mean that nothing was saved get a
  /// specific code. The rest become `internal`.
  init(wrapping error: any Error) {
    if let failure = error as? Failure {
      self = failure
      return
    }
    let cause = error as NSError
    let code = cause.domain == EKErrorDomain ? Self.code(forEventKit: cause.code) : .internalError
    self.init(code, cause.localizedDescription.wellFormed)
    domain = cause.domain
    number = cause.code
  }

  /// Whether this is an error with which a shared list or another account rejects a moved reminder.
  var isRefusedMove: Bool {
    (domain == "com.apple.reminderkit" && number == -3002)
      || (domain == EKErrorDomain && number == 33)
  }

  /// Maps an `EKError` code by its number, because the names differ between SDKs.
  private static func code(forEventKit number: Int) -> Code {
    switch number {
    case 0, 6, 16, 28: .readOnly  // the event, calendar or alarm cannot be changed
    case 1...4, 7...10, 13, 14, 18, 26, 27: .invalidArgument  // fields that do not fit together
    case 12, 15, 17, 19...25, 30, 33, 36: .unsupported  // by this account or calendar
    case 38...41, 45...47, 69, 71: .unsupported  // undocumented checks that come before the save
    case 29: .permissionDenied
    default: .internalError
    }
  }
}
