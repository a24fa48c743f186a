import Foundation

/// Reads requests on one thread and answers them in turn on another, so that the end of stdin is
/// noticed even while EventKit hangs.
final class Server: @unchecked Sendable {
  /// Seconds after stdin closes during which queued requests may still start.
  private static let startDeadline = 0.5
  /// Seconds after stdin closes at which the process exits, even in the middle of a request.
  private static let exitDeadline = 1.9

  private let stream: FrameStream
  private let worker = DispatchQueue(label: "rcc-helper.requests", qos: .userInitiated)
  /// Must be used only on `worker`.
  private let responder = Responder()
  private let isClosing = Locked(false)

  init(stream: FrameStream) {
    self.stream = stream
  }

  func start() {
    let reader = Thread { [self] in readUntilEnd() }
    reader.qualityOfService = .userInitiated
    reader.start()
  }

  private func readUntilEnd() {
    while true {
      switch stream.receive() {
      case .frame(let body):
        enqueue { $0.respond(to: Request(body: body)) }
      case .invalidLength:
        enqueue { $0.errorResponse(Failure(.invalidArgument, "A frame's length is over the limit.")) }
        shutDown(status: 1)
      case .end:
        shutDown(status: 0)
      }
    }
  }

  private func enqueue(_ work: @escaping @Sendable (Responder) -> Data) {
    worker.async { [self] in
      if isClosing.value { return }
      // Lets a change notification that is already queued arrive ahead of the request.
      DispatchQueue.main.sync {}
      if !stream.send(withReleasePool { work(responder) }) { exit(0) }
    }
  }

  private func shutDown(status: Int32) -> Never {
    worker.async { exit(status) }
    Thread.sleep(forTimeInterval: Self.startDeadline)
    isClosing.update { $0 = true }
    Thread.sleep(forTimeInterval: Self.exitDeadline - Self.startDeadline)
    // Skip the exit handlers, which could block on whatever is hanging.
    _exit(status)
  }
}
