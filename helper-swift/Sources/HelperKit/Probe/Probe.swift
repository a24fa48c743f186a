import EventKit

/// A test of one EventKit behaviour that the Linux stand-in has to assume. `rcc selftest` runs them all, and
/// reports those whose result is not among `assumed`. docs/stand-in.md describes the behaviours.
struct Experiment {
  let name: String
  /// The results that the stand-in can simulate.
  let assumed: [String]
  /// Makes its own items, and returns a name for what EventKit did with them.
  let observe: (ProbeFixture) throws -> String

  init(_ name: String, assumed: String..., observe: @escaping (ProbeFixture) throws -> String) {
    self.name = name
    self.assumed = assumed
    self.observe = observe
  }
}

extension Probe {
  func answer(_ store: Store) throws -> [ProbeObservation] {
    _ = try store.writableCalendar(calendarId, holding: .event)
    _ = try store.writableCalendar(listId, holding: .reminder)
    let fixture = ProbeFixture(store: store, calendarId: calendarId, listId: listId)
    return try store.save { _ in
      // A probe that was killed may have left something behind.
      try store.readBack(fixture.cleanUp)
      return try (queryExperiments() + seriesExperiments() + reminderExperiments()).map { experiment in
        let observed: String
        do {
          observed = try experiment.observe(fixture)
        } catch {
          observed = "error: \(Failure(wrapping: error).message)"
        }
        try store.readBack(fixture.cleanUp)
        return ProbeObservation(name: experiment.name, observed: observed, assumed: experiment.assumed)
      }
    }
  }
}
