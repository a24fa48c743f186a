import Foundation

/// Reads requests on one thread and answers them in turn on another, so that the end of stdin is
/// noticed even while EventKit hangs.
final class Server: @unchecked Sendable {
  /// After stdin closes, requests already sent may still start for this long.
  private static let lastStart = 0.5
  /// And the one in flight gets until then.
  private static let lastMoment = 1.9

  private let stream: FrameStream
  private let worker = DispatchQueue(label: "rcc-helper.requests", qos: .userInitiated)
  /// Used on `worker` alone.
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
      case .garbage:
        enqueue { $0.refuse(Failure(.invalidArgument, "The input is not frames.")) }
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
    Thread.sleep(forTimeInterval: Self.lastStart)
    isClosing.update { $0 = true }
    Thread.sleep(forTimeInterval: Self.lastMoment - Self.lastStart)
    // Exit handlers could wait for whatever is hanging.
    _exit(status)
  }
}
