import Foundation
import Testing

/// The project's virtual environment, which has dateutil and the `rcc` package.
enum Python {
  private static let root = (0..<4).reduce(URL(fileURLWithPath: #filePath).resolvingSymlinksInPath()) {
    url, _ in
    url.deletingLastPathComponent()
  }
  private static let executable = root.appendingPathComponent(".venv/bin/python")

  static var isInstalled: ConditionTrait {
    .enabled(if: FileManager.default.fileExists(atPath: executable.path), "needs the project's .venv")
  }

  @discardableResult
  static func run(_ script: String, _ arguments: String...) throws -> Data {
    let (process, output) = (Process(), Pipe())
    process.executableURL = executable
    process.arguments = ["-c", script] + arguments
    process.currentDirectoryURL = root
    process.standardOutput = output
    try process.run()
    let data = output.fileHandleForReading.readDataToEndOfFile()
    process.waitUntilExit()
    try #require(process.terminationStatus == 0)
    return data
  }
}
