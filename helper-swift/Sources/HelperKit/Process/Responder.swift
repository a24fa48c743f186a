import Foundation

/// Turns a request into the body of its response. Any error that is thrown becomes an error reply.
final class Responder {
  private let store = Store()
  private let encoder = JSONEncoder()

  init() {
    encoder.outputFormatting = .withoutEscapingSlashes
  }

  func respond(to request: Request) -> Data {
    do {
      return try respond(to: request.call.get(), id: request.id, job: request.job)
    } catch {
      return errorResponse(Failure(wrapping: error), id: request.id)
    }
  }

  func errorResponse(_ failure: Failure, id: Int = 0) -> Data {
    let response = Response<Done>(id: id, changes: store.changes.count, error: failure)
    // Integers and strings always encode.
    return (try? encoder.encode(response)) ?? Data()
  }

  private func respond<C: Call>(to call: C, id: Int, job: Int?) throws -> Data {
    // Even asking for the access status calls the daemon, which a greeting must not wait for.
    let seen = call is Hello ? store.changes.count : store.beginRequest(writes: C.writes, job: job)
    defer { store.endRequest(writes: C.writes) }
    let result: C.Reply
    do {
      result = try call.answer(store)
    } catch {
      if C.writes { store.jobLists.forget() }
      throw error
    }
    // A read reports the count from before it ran, because it may have missed a change made meanwhile.
    let changes = C.writes ? store.changes.count : seen
    let body = try encoder.encode(
      Response(id: id, changes: changes, result: result, warnings: store.warnings))
    guard body.count <= FrameStream.maximumSize else {
      throw Failure(.internalError, "The reply is too large to send. Ask for fewer items.")
    }
    return body
  }
}
