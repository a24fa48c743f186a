import Testing

@testable import HelperKit

private let year = 365 * secondsPerDay

private struct Walk {
  var queries = 0
  var fetched = 0

  init(_ starts: [Int], needing count: Int?, before end: Int) {
    var planner = WindowPlanner(from: 0)
    while planner.position < end && fetched < count ?? Int.max {
      let window = planner.nextWindow(needing: count.map { $0 - fetched }, before: end)
      #expect(window.count <= longestWindow)
      let found = starts.filter { window.contains($0) }.count
      planner.record(window, count: found)
      queries += 1
      fetched += found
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
