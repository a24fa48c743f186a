@_exported import Foundation

/// There is no window server here, so activation only changes what these properties report.
@MainActor
open class NSApplication: NSObject {
  public enum ActivationPolicy: Int, Sendable {
    case regular, accessory, prohibited
  }

  private static let instance = NSApplication()
  private var policy = ActivationPolicy.prohibited

  open class var shared: NSApplication { instance }
  open private(set) var isActive = false

  open func activationPolicy() -> ActivationPolicy { policy }

  @discardableResult
  open func setActivationPolicy(_ activationPolicy: ActivationPolicy) -> Bool {
    policy = activationPolicy
    return true
  }

  open func activate() { isActive = policy != .prohibited }
  open func activate(ignoringOtherApps ignoreOtherApps: Bool) { activate() }
}
