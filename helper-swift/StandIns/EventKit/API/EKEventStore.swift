import Foundation

extension Notification.Name {
  // swift-format-ignore: AlwaysUseLowerCamelCase
  public static let EKEventStoreChanged = Notification.Name("EKEventStoreChangedNotification")
}

open class EKEventStore: NSObject {
  let database: Database
  private let local: TimeZone
  private let lock = NSRecursiveLock()
  private var revision = 0
  /// A grant takes effect only at the next reset.
  private var granted: Set<Kind> = []
  private var cachedView: StoreView?
  private var queued = Changes()
  private(set) var resets = 0

  public override convenience init() { self.init(database: .shared, local: NSTimeZone.default) }

  init(database: Database, local: TimeZone) {
    self.database = database
    self.local = local
    super.init()
    database.notifier.add(self)
    reset()
  }

  // MARK: Access

  open class func authorizationStatus(for entityType: EKEntityType) -> EKAuthorizationStatus {
    let (kind, database) = (Kind(entityType), Database.shared)
    return switch database.laggingStatus.reported(for: kind, database.settings.permissions[kind]) {
    case .full: .fullAccess
    case .denied: .denied
    case .restricted: .restricted
    case .notDetermined: .notDetermined
    case .writeOnly: .writeOnly
    }
  }

  open func requestFullAccessToEvents(completion: @escaping @Sendable (Bool, (any Error)?) -> Void) {
    database.requestAccess(to: .event) { completion($0, nil) }
  }

  open func requestFullAccessToReminders(completion: @escaping @Sendable (Bool, (any Error)?) -> Void) {
    database.requestAccess(to: .reminder) { completion($0, nil) }
  }

  open func requestFullAccessToEvents() async throws -> Bool {
    await withUnsafeContinuation { waiter in
      database.requestAccess(to: .event) { waiter.resume(returning: $0) }
    }
  }

  open func requestFullAccessToReminders() async throws -> Bool {
    await withUnsafeContinuation { waiter in
      database.requestAccess(to: .reminder) { waiter.resume(returning: $0) }
    }
  }

  // MARK: Sources and calendars

  open var eventStoreIdentifier: String { Identifier(key: 0, generation: view.settings.generation).text }
  open var sources: [EKSource] { view.sources.shuffled() }
  open var delegateSources: [EKSource] { [] }
  open var defaultCalendarForNewEvents: EKCalendar? { defaultCalendar(.event, chosen: \.defaultCalendar) }

  open func defaultCalendarForNewReminders() -> EKCalendar? {
    defaultCalendar(.reminder, chosen: \.defaultList)
  }

  open func source(withIdentifier identifier: String) -> EKSource? {
    view.sources.first { $0.sourceIdentifier == identifier }
  }

  open func calendars(for entityType: EKEntityType) -> [EKCalendar] {
    view.calendars(holding: Kind(entityType)).shuffled()
  }

  open func calendar(withIdentifier identifier: String) -> EKCalendar? {
    view.calendars.values.first { $0.calendarIdentifier == identifier }
  }

  private func defaultCalendar(_ kind: Kind, chosen: KeyPath<Settings, Int?>) -> EKCalendar? {
    let view = view
    let keys = [view.settings[keyPath: chosen]] + view.settings.calendars.filter(\.writable).map(\.key)
    let candidates = view.calendars(holding: kind)
    return keys.lazy.compactMap { key in candidates.first { $0.stored.key == key } }.first
  }

  // MARK: State

  open func commit() throws { try write(commit: true) { _ in } }

  open func reset() {
    lock.withLock {
      resets += 1
      queued = Changes()
      let permissions = database.settings.permissions
      granted = Set([Kind.event, .reminder].filter { permissions[$0] == .full })
      cachedView = nil
      catchUp()
    }
  }

  /// Does nothing, since there is no server to sync with.
  open func refreshSourcesIfNecessary() {}

  var view: StoreView { snapshot.view }

  var snapshot: (view: StoreView, revision: Int) {
    lock.withLock {
      let view =
        cachedView
        ?? {
          let settings = database.read { $0.settings(at: revision) } ?? Settings()
          let granted = granted.filter { settings.permissions[$0] == .full }
          return StoreView(settings, granted: granted, local: local, store: self)
        }()
      cachedView = view
      return (view, revision)
    }
  }

  func newestItem(like item: EKCalendarItem) -> StoredItem? {
    let settings = database.settings
    guard !item.isNew, settings.generation == item.view.settings.generation else { return nil }
    return database.latest { $0.item(item.key, at: $0.revision) }.flatMap {
      settings.calendar($0.calendar) == nil ? nil : $0
    }
  }

  func write<Value>(commit: Bool, _ body: (inout Transaction) throws -> Value) throws -> Value {
    try lock.withLock {
      guard commit else { return try database.stage(onto: &queued, body) }
      let value = try database.saveFaults.inject(database.settings.faults) {
        try database.write(after: queued, body)
      }
      queued = Changes()
      catchUp()
      return value
    }
  }

  private func catchUp() {
    database.latest { index in
      if index.settingsChanged(since: revision) { cachedView = nil }
      revision = index.revision
    }
  }
}
