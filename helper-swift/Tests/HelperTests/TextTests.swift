import Foundation
import Testing

@testable import HelperKit

private struct Vectors: Decodable {
  var folded: [[String]]
  var finds: [[String]]
  var misses: [[String]]
}

@Test func foldingAgreesWithTheSharedVectors() throws {
  let file = URL(fileURLWithPath: #filePath).appendingPathComponent("../../../../tests/text_folding.json")
  let vectors = try JSONDecoder().decode(Vectors.self, from: Data(contentsOf: file.standardized))
  for pair in vectors.folded { #expect(folded(pair[0]) == Array(pair[1].utf8), "\(pair)") }
  for pair in vectors.finds { #expect(SearchTerms([pair[0]]).allAppear(in: [pair[1]]), "\(pair)") }
  for pair in vectors.misses { #expect(!SearchTerms([pair[0]]).allAppear(in: [pair[1]]), "\(pair)") }
}

@Test func everyWordMustAppearWithinOneField() {
  #expect(SearchTerms(["team", "room"]).allAppear(in: ["Team sync", nil, "Room 4"]))
  #expect(!SearchTerms(["team", "lunch"]).allAppear(in: ["Team sync", "Room 4"]))
  #expect(!SearchTerms(["syncroom"]).allAppear(in: ["Team sync", "Room 4"]))
}

@Test func notesAreReadOnlyForWordsStillMissing() {
  var reads = 0
  func notes() -> String? {
    reads += 1
    return "budget"
  }
  #expect(SearchTerms(["team"]).allAppear(in: ["Team"], or: notes))
  #expect(reads == 0)
  #expect(SearchTerms(["team", "budget"]).allAppear(in: ["Team"], or: notes))
}

@Test(arguments: [
  ("A:B/RID=826794000", "A:B"), ("A:B/RID=-86400", "A:B"), ("A:B", "A:B"), ("A/RID=", "A/RID="),
  ("A/RID=1x2", "A/RID=1x2"), ("123", "123"),
])
func onlyARidSuffixIsCutFromAnIdentifier(identifier: String, series: String) {
  #expect(Occurrence.withoutRidSuffix(identifier) == series)
}

@Test func aRidSuffixGivesItsSlotOrNothing() {
  #expect(Occurrence.slot(inRidSuffixOf: "A:B/RID=86400") == 978_393_600)
  #expect(Occurrence.slot(inRidSuffixOf: "A:B/RID=-86400") == 978_220_800)
  #expect(Occurrence.slot(inRidSuffixOf: "A:B/RID=18446744073709465216") == 978_220_800)
  for identifier in ["A:B", "123", "A/RID=", "A/RID=1-2", "A/RID=\(Int.max)", "A/RID=999999999999999"] {
    #expect(Occurrence.slot(inRidSuffixOf: identifier) == nil)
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
