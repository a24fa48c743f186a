import EventKit
import Foundation

extension Failure {
  /// Only a code known to be a refusal may say that nothing was saved; the rest are `internal`.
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

  /// Shared lists and other accounts turn a moved reminder away with one of these.
  var isRefusedMove: Bool {
    (domain == "com.apple.reminderkit" && number == -3002)
      || (domain == EKErrorDomain && number == 33)
  }

  /// By number, because the names of `EKError.Code` differ between SDKs.
  private static func code(forEventKit number: Int) -> Code {
    switch number {
    case 0, 6, 16, 28: .readOnly  // the event, calendar or alarm cannot be changed
    case 1...4, 7...10, 13, 14, 18, 26, 27: .invalidArgument  // fields that do not fit together
    case 12, 15, 17, 19...25, 30, 33, 36: .unsupported  // by this account or calendar
    case 29: .permissionDenied
    default: .internalError
    }
  }
}
