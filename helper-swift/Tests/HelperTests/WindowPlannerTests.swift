import Testing

@testable import HelperKit

private let year = 365 * secondsPerDay

private struct Walk {
  var queries = 0
  var fetched = 0
  var planner: WindowPlanner

  init(_ starts: [Int], needing count: Int?, before end: Int, earlier: ScanHistory? = nil) {
    planner = WindowPlanner(from: 0, earlier: earlier, utcOffset: 0)
    while planner.position < end && fetched < count ?? Int.max {
      let window = planner.nextWindow(needing: count.map { $0 - fetched }, before: end)
      #expect(window.count <= longestWindow)
      let found = starts.filter { window.contains($0) }
      planner.record(window, starts: found)
      queries += 1
      fetched += found.count
    }
  }
}

private func evenly(perDay: Int, from start: Int = 0) -> [Int] {
  Array(stride(from: start, to: start + 2 * year, by: secondsPerDay / perDay))
}

@Test(arguments: [1, 8, 80])
func aPageFetchesLittleMoreThanItNeeds(perDay: Int) {
  let walk = Walk(evenly(perDay: perDay), needing: 201, before: 10 * year)
  #expect((201...220).contains(walk.fetched))
  #expect(walk.queries <= 7)
}

/// From 08:00 to 18:00 on weekdays, counted from a Thursday's midnight.
private func atWork(perDay: Int) -> [Int] {
  (0..<365).filter { ($0 + 3) % 7 < 5 }.flatMap { day in
    (0..<perDay).map { day * secondsPerDay + 8 * 3600 + $0 * 36000 / perDay }
  }
}

@Test(arguments: [10, 30, 100], [21, 51, 201])
func emptyNightsAndWeekendsDoNotOvershoot(perDay: Int, count: Int) {
  let walk = Walk(atWork(perDay: perDay), needing: count, before: year)
  #expect((count...count * 11 / 10 + 5).contains(walk.fetched))
  #expect(walk.queries <= 6)
}

@Test func aRepeatedPageTakesOneExactQuery() {
  let starts = evenly(perDay: 80)
  let first = Walk(starts, needing: 51, before: year)
  let again = Walk(starts, needing: 51, before: year, earlier: first.planner.seen)
  #expect((again.queries, again.fetched) == (1, 51))
}

@Test func aStaleHistoryCostsQueriesButLosesNothing() {
  let busy = Walk(evenly(perDay: 80), needing: 51, before: year).planner.seen
  #expect(Walk(evenly(perDay: 1), needing: 51, before: year, earlier: busy).fetched >= 51)
}

@Test(arguments: Array(stride(from: 1000, to: 1120, by: 5)))
func emptyYearsBeforeABusyCalendarDoNotOvershoot(emptyDays: Int) {
  let starts = evenly(perDay: 8, from: emptyDays * secondsPerDay)
  #expect(Walk(starts, needing: 201, before: 10 * year).fetched <= 1000)
}

@Test func aLastRowLongAfterABurstTakesFewQueries() {
  let burst = (0..<50).map { 3600 + 60 * $0 }
  #expect(Walk(burst + [year], needing: 51, before: 10 * year).queries <= 20)
}

@Test func emptyCenturiesTakeFewQueries() {
  #expect(Walk([], needing: 51, before: 200 * year).queries <= 100)
  #expect(Walk([], needing: nil, before: 10 * year).queries == 3)
}
