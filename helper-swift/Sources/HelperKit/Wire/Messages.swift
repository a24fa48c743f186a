// Mirrors the request and response envelopes in python/rcc/wire/frames.py.

import Foundation

/// An error reply. For a write, every code except `timeout` and `internal` means that nothing was saved.
struct Failure: Error, Codable {
  enum Code: String, Codable {
    case conflict, unsupported, timeout
    case invalidArgument = "invalid_argument"
    case notFound = "not_found"
    case readOnly = "read_only"
    case moveRefused = "move_refused"
    case permissionDenied = "permission_denied"
    case permissionNotDetermined = "permission_not_determined"
    case permissionRestricted = "permission_restricted"
    case internalError = "internal"
  }

  var code: Code
  var message: String
  var domain: String?
  var number: Int?

  init(_ code: Code, _ message: String) {
    self.code = code
    self.message = message
  }
}

/// Throws `invalid_argument` unless the condition holds.
func require(_ condition: Bool, _ message: @autoclosure () -> String) throws {
  if !condition { throw Failure(.invalidArgument, message()) }
}

/// Quotes a value for an error message, cutting it to 80 scalars.
func quoted(_ text: String) -> String {
  text.prefix(scalars: 80).debugDescription
}

struct Notice: Codable, Equatable {
  var code: String
  var message: String
}

struct Response<Reply: Codable>: Codable {
  var id: Int
  var changes: Int
  var result: Reply?
  var error: Failure?
  @OmitEmpty var warnings: [Notice] = []
}

/// A decoded request. It keeps its id even if the call is malformed, so that the error reaches the sender.
struct Request {
  var id: Int
  var call: Result<any Call, Failure>
  /// A number that all the requests of one tool call share.
  var job: Int?
}

extension Request: Decodable {
  private enum Field: String, CodingKey { case id, call, op, job }

  private static let callTypes = callTypesByOp()

  init(body: Data) {
    do {
      // JSONDecoder has trapped on invalid UTF-8, and guesses other encodings from a zero byte.
      let isText = !body.contains(0) && String(data: body, encoding: .utf8) != nil
      try require(isText, "The request is not UTF-8 text.")
      self = try JSONDecoder().decode(Request.self, from: body)
    } catch {
      self = Request(id: 0, call: .failure(Self.failure(for: error)))
    }
  }

  init(from decoder: any Decoder) throws {
    let fields = try decoder.container(keyedBy: Field.self)
    id = try fields.decode(Int.self, forKey: .id)
    job = try? fields.decode(Int.self, forKey: .job)
    do {
      let body = try fields.superDecoder(forKey: .call)
      let op = try body.container(keyedBy: Field.self).decode(String.self, forKey: .op)
      guard let type = Self.callTypes[op] else {
        throw Failure(.invalidArgument, "This helper has no call named \(quoted(op)).")
      }
      call = .success(try type.init(from: body))
    } catch {
      call = .failure(Self.failure(for: error))
    }
  }

  private static func failure(for error: any Error) -> Failure {
    if let failure = error as? Failure { return failure }
    var path: [any CodingKey] = []
    switch error as? DecodingError {
    case .keyNotFound(let key, let context): path = context.codingPath + [key]
    case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
      path = context.codingPath
    default: break
    }
    let place = path.isEmpty ? "" : " at " + path.map { $0.stringValue }.joined(separator: ".")
    return Failure(.invalidArgument, "The request is malformed\(place).")
  }
}
