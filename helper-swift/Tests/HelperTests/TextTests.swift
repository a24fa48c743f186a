import Testing

@testable import HelperKit

@Test(arguments: [
  ("cafe", "CAFÉ"), ("CAFÉ", "cafe\u{301} noir"), ("strasse", "Straße"), ("abc", "ＡＢＣ"), ("カ", "ｶ"),
  ("οδος", "ΟΔΌΣΤΡΩΜΑ"), ("istanbul", "İstanbul"), ("🎉", "Launch 🎉"),
])
func wordsIgnoreCaseAccentsAndWidth(word: String, text: String) {
  #expect(Words([word]).allAppear(in: [text]))
}

@Test func everyWordMustAppearWithinOneField() {
  #expect(Words(["team", "room"]).allAppear(in: ["Team sync", nil, "Room 4"]))
  #expect(!Words(["team", "lunch"]).allAppear(in: ["Team sync", "Room 4"]))
  #expect(!Words(["syncroom"]).allAppear(in: ["Team sync", "Room 4"]))
}

@Test func notesAreReadOnlyForWordsStillMissing() {
  var reads = 0
  func notes() -> String? {
    reads += 1
    return "budget"
  }
  #expect(Words(["team"]).allAppear(in: ["Team"], or: notes))
  #expect(reads == 0)
  #expect(Words(["team", "budget"]).allAppear(in: ["Team"], or: notes))
}

@Test(arguments: [
  ("A:B/RID=826794000", "A:B"), ("A:B/RID=-86400", "A:B"), ("A:B", "A:B"), ("A/RID=", "A/RID="),
  ("A/RID=1x2", "A/RID=1x2"), ("123", "123"),
])
func onlyATrailingMarkIsCutFromAnIdentifier(identifier: String, series: String) {
  #expect(Occurrence.withoutDetachedMark(identifier) == series)
}

@Test func aMarkGivesItsSlotOrNothing() {
  #expect(Occurrence.slot(markedIn: "A:B/RID=86400") == 978_393_600)
  #expect(Occurrence.slot(markedIn: "A:B/RID=-86400") == 978_220_800)
  #expect(Occurrence.slot(markedIn: "A:B/RID=18446744073709465216") == 978_220_800)
  for identifier in ["A:B", "123", "A/RID=", "A/RID=1-2", "A/RID=\(Int.max)", "A/RID=999999999999999"] {
    #expect(Occurrence.slot(markedIn: identifier) == nil)
  }
}

@Test func keysAreOrderedByBytesWithUndatedLast() {
  let keys = [
    ScanKey(at: -1, id: "z"), ScanKey(at: 0, id: "Z"), ScanKey(at: 0, id: "a"),
    ScanKey(at: 0, id: "a", slot: "20270315"), ScanKey(at: 0, id: "e\u{301}"), ScanKey(at: 0, id: "f"),
    ScanKey(at: 0, id: "é"), ScanKey(at: Int.max, id: "b"), ScanKey(id: "a"), ScanKey(id: "b"),
  ]
  for (first, second) in zip(keys, keys.dropFirst()) { #expect(first < second && !(second < first)) }
}
