import Foundation

/// An append-only file, which readers can use without a lock.
protocol AppendOnlyLog {
  var size: Int { get }
  func read(_ range: Range<Int>) -> Data
  func append(_ data: Data) throws
  /// Runs `body` while no other process can write.
  func exclusively<Value>(_ body: () throws -> Value) rethrows -> Value
}

final class MemoryLog: AppendOnlyLog {
  private var bytes = Data()

  var size: Int { bytes.count }
  func read(_ range: Range<Int>) -> Data { bytes.subdata(in: range) }
  func append(_ data: Data) { bytes.append(data) }
  func exclusively<Value>(_ body: () throws -> Value) rethrows -> Value { try body() }
}

final class LogFile: AppendOnlyLog {
  private let descriptor: Int32

  init(path: String) {
    descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0o600)
    if descriptor < 0 { fatalError("Cannot open the stand-in store \(path): errno \(errno)") }
  }

  deinit { close(descriptor) }

  var size: Int { lseek(descriptor, 0, SEEK_END) }

  func read(_ range: Range<Int>) -> Data {
    var data = Data(count: range.count)
    let count = data.withUnsafeMutableBytes { pread(descriptor, $0.baseAddress, $0.count, range.lowerBound) }
    if count != range.count { fatalError("The stand-in store was cut short while in use") }
    return data
  }

  func append(_ data: Data) throws {
    try FileHandle(fileDescriptor: descriptor).write(contentsOf: data)
  }

  func exclusively<Value>(_ body: () throws -> Value) rethrows -> Value {
    while flock(descriptor, LOCK_EX) != 0 && errno == EINTR {}
    defer { flock(descriptor, LOCK_UN) }
    return try body()
  }
}
