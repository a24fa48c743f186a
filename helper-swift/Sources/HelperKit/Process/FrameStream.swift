import Foundation

/// Reads and writes frames on two file descriptors. A frame is a 4-byte big-endian length, then that many
/// bytes.
struct FrameStream {
  static let maximumSize = 256 * 1024 * 1024

  enum Incoming {
    case frame(Data)
    /// The length exceeds `maximumSize`, so the rest of the input cannot be trusted.
    case invalidLength
    case end
  }

  let input: Int32
  let output: Int32

  /// Reserves the real stdout for frames, and redirects anything that a framework prints to stderr.
  static func takeOverStandardStreams() -> FrameStream {
    let output = fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1)
    if dup2(STDERR_FILENO, STDOUT_FILENO) < 0 {
      dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO)
    }
    return FrameStream(input: STDIN_FILENO, output: output)
  }

  func receive() -> Incoming {
    guard let header = receive(exactly: 4) else { return .end }
    let size = header.reduce(0) { $0 << 8 | Int($1) }
    guard size <= Self.maximumSize else { return .invalidLength }
    guard let body = receive(exactly: size) else { return .end }
    return .frame(body)
  }

  /// Writes one frame. Returns false if the other end has closed.
  func send(_ body: Data) -> Bool {
    var frame = withUnsafeBytes(of: UInt32(body.count).bigEndian) { Data($0) }
    frame.append(body)
    return frame.withUnsafeBytes { (bytes: UnsafeRawBufferPointer) in
      guard let base = bytes.baseAddress else { return false }
      return transfer(bytes.count) { done in write(output, base + done, bytes.count - done) }
    }
  }

  private func receive(exactly count: Int) -> Data? {
    var data = Data(count: count)
    let isWhole = data.withUnsafeMutableBytes { (bytes: UnsafeMutableRawBufferPointer) in
      guard let base = bytes.baseAddress else { return count == 0 }
      return transfer(count) { done in read(input, base + done, count - done) }
    }
    return isWhole ? data : nil
  }

  private func transfer(_ count: Int, step: (_ done: Int) -> Int) -> Bool {
    var done = 0
    while done < count {
      let moved = step(done)
      if moved > 0 {
        done += moved
      } else if moved == 0 || errno != EINTR {
        return false
      }
    }
    return true
  }
}
