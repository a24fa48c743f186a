import Foundation

/// Turns a request into the body of its response. Whatever goes wrong becomes an error reply.
final class Responder {
  private let store = Store()
  private let encoder = JSONEncoder()

  init() {
    encoder.outputFormatting = .withoutEscapingSlashes
  }

  func respond(to request: Request) -> Data {
    do {
      return try respond(to: request.call.get(), id: request.id)
    } catch {
      return refuse(Failure(wrapping: error), id: request.id)
    }
  }

  func refuse(_ failure: Failure, id: Int = 0) -> Data {
    let response = Response<Done>(id: id, changes: store.changes.count, error: failure)
    // Integers and strings always encode.
    return (try? encoder.encode(response)) ?? Data()
  }

  private func respond<Asked: Call>(to call: Asked, id: Int) throws -> Data {
    let seen = store.beginRequest(writes: Asked.writes)
    defer { store.endRequest(writes: Asked.writes) }
    let result = try call.answer(store)
    // A read may have missed a change announced while it ran, so it must not vouch for that one.
    let changes = Asked.writes ? store.changes.countAfterEcho() : seen
    let body = try encoder.encode(
      Response(id: id, changes: changes, result: result, warnings: store.warnings))
    guard body.count <= FrameStream.maximumSize else {
      throw Failure(.internalError, "The answer is too large for a frame. Ask for less.")
    }
    return body
  }
}
