import Foundation

let helperVersion = "0.1.0"

/// Runs the helper until its standard input closes.
@MainActor
public func runHelper() -> Never {
  switch Array(CommandLine.arguments.dropFirst()) {
  case []:
    becomeSelfResponsible()
  case ["--version"]:
    print(#"{"version":"\#(helperVersion)","protocol":\#(protocolVersion)}"#)
    exit(0)
  default:
    FileHandle.standardError.write(Data("usage: rcc-helper [--version]\n".utf8))
    exit(2)
  }

  signal(SIGPIPE, SIG_IGN)
  Server(stream: FrameStream.takeOverStandardStreams()).start()

  // EventKit posts change notifications only while the main run loop runs. The timer gives the loop something
  // to wait for, without which it would spin.
  let year: TimeInterval = 365 * 86_400
  RunLoop.main.add(Timer(timeInterval: year, repeats: true) { _ in }, forMode: .default)
  while true {
    withReleasePool { _ = RunLoop.main.run(mode: .default, before: .distantFuture) }
  }
}

extension Hello {
  func answer(_ store: Store) -> Greeting {
    Greeting(
      protocolVersion: HelperKit.protocolVersion, version: helperVersion, store: "EventKit",
      selfResponsible: isSelfResponsible())
  }
}
