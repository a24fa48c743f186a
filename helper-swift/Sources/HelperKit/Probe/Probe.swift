import EventKit

/// One EventKit behaviour that the Linux stand-in has to assume.
struct Experiment {
  let name: String
  /// Every reading that the stand-in can play.
  let assumed: [String]
  let observe: (Bench) throws -> String

  init(_ name: String, assumed: String..., observe: @escaping (Bench) throws -> String) {
    self.name = name
    self.assumed = assumed
    self.observe = observe
  }
}

extension Probe {
  func answer(_ store: Store) throws -> [Finding] {
    _ = try store.writableCalendar(calendarId, holding: .event)
    _ = try store.writableCalendar(listId, holding: .reminder)
    let bench = Bench(store: store, calendarId: calendarId, listId: listId)
    return try store.save { _ in
      // A probe that was killed may have left something behind.
      try store.readBack(bench.tidy)
      return try (queryExperiments() + seriesExperiments() + reminderExperiments()).map { experiment in
        let observed: String
        do {
          observed = try experiment.observe(bench)
        } catch {
          observed = "error: \(Failure(wrapping: error).message)"
        }
        try store.readBack(bench.tidy)
        return Finding(name: experiment.name, observed: observed, assumed: experiment.assumed)
      }
    }
  }
}
