import Foundation
import Testing

@testable import HelperKit

private let goldenFolder = URL(fileURLWithPath: #filePath).appendingPathComponent("../../../../tests/golden")
  .standardized

private func goldenNames() -> [String] {
  ((try? FileManager.default.contentsOfDirectory(atPath: goldenFolder.path)) ?? []).sorted()
}

/// Any JSON, compared whatever the order of its keys.
private enum JSON: Decodable, Equatable {
  case null
  case flag(Bool)
  case number(Double)
  case text(String)
  case list([JSON])
  case object([String: JSON])

  init(from decoder: any Decoder) throws {
    let value = try decoder.singleValueContainer()
    if value.decodeNil() {
      self = .null
    } else if let flag = try? value.decode(Bool.self) {
      self = .flag(flag)
    } else if let number = try? value.decode(Double.self) {
      self = .number(number)
    } else if let text = try? value.decode(String.self) {
      self = .text(text)
    } else if let list = try? value.decode([JSON].self) {
      self = .list(list)
    } else {
      self = .object(try value.decode([String: JSON].self))
    }
  }

  init(body: Data) throws {
    self = try JSONDecoder().decode(JSON.self, from: body)
  }

  init(encoding value: some Encodable) throws {
    try self.init(body: JSONEncoder().encode(value))
  }
}

private func expectRoundTrip<C: Call>(_ call: C, id: Int, request: Data, response: Data) throws {
  let tagged = try JSON(encoding: Extended(base: ["op": C.op], own: call))
  #expect(try JSON(body: request) == .object(["id": .number(Double(id)), "call": tagged]))
  let decoded = try JSONDecoder().decode(Response<C.Reply>.self, from: response)
  #expect(try JSON(body: response) == JSON(encoding: decoded))
}

@Test(arguments: goldenNames())
func goldenFramesEncodeAsTheyWereDecoded(name: String) throws {
  let lines = try Data(contentsOf: goldenFolder.appendingPathComponent(name)).split(separator: 0x0A)
  for index in stride(from: 0, to: lines.count, by: 2) {
    let (body, response) = (Data(lines[index]), Data(lines[index + 1]))
    let request = Request(body: body)
    try expectRoundTrip(request.call.get(), id: request.id, request: body, response: response)
  }
}

@Test func everyCallHasGoldenFrames() {
  #expect(Set(goldenNames()) == Set((callTypesByOp().keys + ["failures"]).map { "\($0).jsonl" }))
}
