import Foundation
import Testing

@testable import EventKit

final class StoreFileTests {
  private let directory: URL
  private var path: String { directory.appendingPathComponent("store.log").path }

  init() throws { directory = try temporaryDirectory() }
  deinit { try? FileManager.default.removeItem(at: directory) }

  @Test func aWriteCutShortAtAnyByteIsIgnored() throws {
    try Fixture(path: path).add("03-01 10:00")
    let before = try Data(contentsOf: URL(fileURLWithPath: path)).count
    try Fixture(path: path).add("03-02 10:00")
    let whole = try Data(contentsOf: URL(fileURLWithPath: path))
    for length in before..<whole.count {
      try whole.prefix(length).write(to: URL(fileURLWithPath: path))
      try Fixture(path: path).add("03-03 10:00")
      #expect(try Fixture(path: path).starts == dates("03-01 10:00", "03-03 10:00"))
    }
  }

  @Test func writersAtOnceLoseNothing() throws {
    try Fixture(path: path).add { $0.addRecurrenceRule(rule(.daily, count: 40)) }
    DispatchQueue.concurrentPerform(iterations: 4) { [path] writer in
      #expect(throws: Never.self) {
        let mac = try Fixture(path: path)
        for event in mac.events() where (event.startDate.seconds / secondsPerDay) % 4 == writer {
          event.title = "Edited"
          try mac.store.save(event, span: .thisEvent)
        }
      }
    }
    #expect(try Fixture(path: path).events().map(\.title) == Array(repeating: "Edited", count: 40))
  }

  @Test(Python.isInstalled) func pythonAndSwiftReadEachOthersRecords() throws {
    try Python.run(
      Self.preamble + """
        work = store.add_calendar("Work", color="#FF3300")
        errands = store.add_calendar("Errands", holds=("reminder",))
        timing = Timing(start=1803891600, end=1803893400, zone="Europe/Berlin")
        store.put(
            Event(id="s", calendar_id=work, slot="20270315T090000Z", detached=True, title="Moved",
                  timing=Timing(start=0, end=0, first_day="2027-05-01", last_day="2027-05-02")),
            Event(id="s", calendar_id=work, timing=timing, attendees=(Person(is_me=True, status="declined"),),
                  rule=Recurrence(frequency="WEEKLY", until="20270322T090000Z")),
            Event(id="gone", calendar_id=work, timing=timing),
            Reminder(id="é", calendar_id=errands, due=Due(at=1803891600, zone="+05:30")))
        store.cancel("s", "20270308T090000Z")
        store.remove("gone")
        """, directory.path)
    let mac = try Fixture(path: path)
    #expect(mac.starts == dates("03-01 10:00", "03-22 10:00", "05-01"))
    #expect(try mac.occurrence("05-01").endDate == at("05-02 23:59:59"))
    let me = try #require(mac.occurrence("03-01 10:00").attendees?.first)
    #expect(
      me.isCurrentUser && me.participantStatus == .declined
        && me.url.absoluteString == "mailto:me@example.com")
    let reminder = try #require(mac.store.calendarItems(withExternalIdentifier: "é").first as? EKReminder)
    #expect(reminder.dueDateComponents?.hour == 14 && reminder.dueDateComponents?.date == at("03-01 10:00"))

    let created = try mac.add("06-01 10:00") { $0.addRecurrenceRule(rule(.daily, count: 2)) }
    try Python.run(
      Self.preamble + "store.cancel(sys.argv[2], '20270601T080000Z')", directory.path,
      created.calendarItemExternalIdentifier)
    mac.store.reset()
    #expect(mac.events("06-01").map(\.startDate) == dates("06-02 10:00"))
  }

  @Test(Python.isInstalled) func pythonKnowsEveryBehaviourAndTheSameDefaults() throws {
    let output = try Python.run(
      Self.preamble + """
        from tests.support.standin_log import Log
        def show():
            with Log(Path(sys.argv[1], "store.log")).transaction() as transaction:
                print(json.dumps(transaction.settings["behaviours"], sort_keys=True, separators=(",", ":")))
        show()
        for index in range(1, max(map(len, BEHAVIOURS.values()))):
            store.set_behaviours(**{name: values[index % len(values)] for name, values in BEHAVIOURS.items()})
            show()
        """, directory.path)
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    let lines = output.split(separator: UInt8(ascii: "\n"))
    #expect(try lines.first == encoder.encode(Behaviours()))
    for line in lines {
      #expect(try encoder.encode(JSONDecoder().decode(Behaviours.self, from: line)) == line)
    }
  }

  private static let preamble = """
    import json, sys
    from pathlib import Path
    from rcc.wire.records import *
    from tests.support.standin import BEHAVIOURS, StandInStore
    store = StandInStore(Path(sys.argv[1]), Path("unused"))

    """
}
