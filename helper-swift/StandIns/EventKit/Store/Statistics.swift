import Foundation

/// Counts the work that costs time on a Mac.
final class Statistics: @unchecked Sendable {
  struct Totals: Encodable {
    enum CodingKeys: String, CodingKey {
      case occurrences, reminders, queries
      case lazyLoads = "lazy_loads"
      case querySeconds = "query_seconds"
    }

    /// The events and reminders handed out.
    var occurrences = 0
    /// How many of those were reminders.
    var reminders = 0
    var queries = 0
    var lazyLoads = 0
    var querySeconds = 0.0
  }

  static let variable = "EVENTKIT_STANDIN_STATS"

  private let lock = NSLock()
  private var running = Totals()

  var totals: Totals { lock.withLock { running } }

  func countLazyLoad() { lock.withLock { running.lazyLoads += 1 } }

  func measure<Object>(_ query: () -> [Object]) -> [Object] {
    let began = DispatchTime.now().uptimeNanoseconds
    let objects = query()
    let seconds = Double(DispatchTime.now().uptimeNanoseconds - began) / 1e9
    lock.withLock {
      running.occurrences += objects.count
      running.reminders += objects.filter { $0 is EKReminder }.count
      running.queries += 1
      running.querySeconds += seconds
    }
    return objects
  }

  func writeFile() {
    guard let path = ProcessInfo.processInfo.environment[Self.variable] else { return }
    try? JSONEncoder().encode(totals).write(to: URL(fileURLWithPath: path), options: .atomic)
  }
}
