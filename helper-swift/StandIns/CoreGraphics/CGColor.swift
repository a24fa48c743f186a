import CoreFoundation
import Foundation

public enum CGColorRenderingIntent: Int32, Sendable {
  case defaultIntent, absoluteColorimetric, relativeColorimetric, perceptual, saturation
}

public final class CGColor: Sendable {
  private let profile: CGColorSpace.Profile
  private let channels: [CGFloat]
  public let alpha: CGFloat

  private init(_ profile: CGColorSpace.Profile, _ channels: [CGFloat], alpha: CGFloat) {
    self.profile = profile
    self.channels = channels
    self.alpha = alpha
  }

  public convenience init(srgbRed red: CGFloat, green: CGFloat, blue: CGFloat, alpha: CGFloat) {
    self.init(.sRGB, [red, green, blue], alpha: alpha)
  }

  /// Generic RGB, which is not sRGB: a colour made this way reads back as another hex value.
  public convenience init(red: CGFloat, green: CGFloat, blue: CGFloat, alpha: CGFloat) {
    self.init(.genericRGB, [red, green, blue], alpha: alpha)
  }

  public convenience init(gray: CGFloat, alpha: CGFloat) {
    self.init(.genericGray, [gray], alpha: alpha)
  }

  public convenience init?(colorSpace space: CGColorSpace, components: UnsafePointer<CGFloat>) {
    let count = space.numberOfComponents
    self.init(space.profile, (0..<count).map { components[$0] }, alpha: components[count])
  }

  public var colorSpace: CGColorSpace? { CGColorSpace(profile) }
  public var components: [CGFloat]? { channels + [alpha] }
  public var numberOfComponents: Int { channels.count + 1 }

  /// Converts to sRGB only. The generic profiles are modelled by their gamma of 1.8 alone.
  public func converted(to space: CGColorSpace, intent: CGColorRenderingIntent, options: CFDictionary?)
    -> CGColor?
  {
    if space.profile == profile { return self }
    guard space.profile == .sRGB else { return nil }
    let encoded = channels.map { channel -> CGFloat in
      let linear = pow(Double(channel), 1.8)
      return CGFloat(linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055)
    }
    return CGColor(.sRGB, encoded.count == 1 ? Array(repeating: encoded[0], count: 3) : encoded, alpha: alpha)
  }
}
