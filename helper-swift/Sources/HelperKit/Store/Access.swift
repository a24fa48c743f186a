import AppKit
import Contacts
import EventKit
import Foundation

extension Kind {
  var entityType: EKEntityType { self == .event ? .event : .reminder }
}

extension Access {
  /// Reads the current authorization status, without prompting.
  init(to grant: Grant) {
    if grant == .contact {
      switch CNContactStore.authorizationStatus(for: .contacts) {
      case .authorized: self = .full
      case .notDetermined: self = .notDetermined
      case .restricted: self = .restricted
      default: self = .denied
      }
      return
    }
    switch EKEventStore.authorizationStatus(for: grant == .event ? .event : .reminder) {
    case .fullAccess: self = .full
    case .writeOnly: self = .writeOnly
    case .notDetermined: self = .notDetermined
    case .restricted: self = .restricted
    default: self = .denied
    }
  }

  func require(for app: String) throws {
    switch self {
    case .full: return
    case .notDetermined:
      throw Failure(.permissionNotDetermined, "Access to \(app) has not been asked for yet.")
    case .restricted:
      throw Failure(.permissionRestricted, "Access to \(app) is restricted on this Mac.")
    case .denied:
      throw Failure(.permissionDenied, "Access to \(app) is denied.")
    case .writeOnly:
      throw Failure(.permissionDenied, "Access to \(app) is write-only, and rcc needs full access.")
    }
  }
}

extension RequestAccess {
  /// Seconds to wait for all the prompts together. A prompt that cannot be shown may never call back.
  private static let timeout = 120.0

  func answer(_ store: Store) -> Grants {
    let deadline = Date(timeIntervalSinceNow: Self.timeout)
    for grant in grants where [.notDetermined, .writeOnly].contains(store.currentAccess(to: grant)) {
      guard deadline.timeIntervalSinceNow > 0 else { break }
      Self.comeToForeground()
      let before = Access(to: grant)
      if Self.prompt(for: grant, waiting: deadline.timeIntervalSinceNow) {
        store.recordGrant(grant, statusBefore: before)
      }
    }
    store.refreshAccess()
    return Grants(
      event: store.access(to: .event), reminder: store.access(to: .reminder),
      contact: store.currentAccess(to: .contact))
  }

  /// Makes this process an active application, since macOS shows no prompt for any other process.
  private static func comeToForeground() {
    DispatchQueue.main.sync {
      MainActor.assumeIsolated {
        let application = NSApplication.shared
        _ = application.setActivationPolicy(.accessory)
        application.activate()
      }
    }
  }

  /// Shows one prompt and returns whether access was granted in time. The request is made on the main thread,
  /// whose run loop keeps running while this thread waits.
  private static func prompt(for grant: Grant, waiting seconds: Double) -> Bool {
    let answered = Handoff<Bool>()
    let asker = Locked<AnyObject?>(nil)
    DispatchQueue.main.async {
      let store = ask(for: grant) { isGranted, _ in answered.give(isGranted) }
      asker.update { $0 = store }
    }
    return withExtendedLifetime(asker) { answered.take(within: seconds) ?? false }
  }

  /// Requests access. Returns the store that made the request, which must stay alive until the answer.
  private static func ask(
    for grant: Grant, completion: @escaping @Sendable (Bool, (any Error)?) -> Void
  ) -> AnyObject {
    if grant == .contact {
      let contacts = CNContactStore()
      contacts.requestAccess(for: .contacts, completionHandler: completion)
      return contacts
    }
    let store = EKEventStore()
    if grant == .event {
      store.requestFullAccessToEvents(completion: completion)
    } else {
      store.requestFullAccessToReminders(completion: completion)
    }
    return store
  }
}
