import CoreFoundation

public final class CGColorSpace: Sendable {
  enum Profile: String, CaseIterable {
    case sRGB = "kCGColorSpaceSRGB"
    case genericRGB = "kCGColorSpaceGenericRGB"
    case genericGray = "kCGColorSpaceGenericGray"

    var name: CFString { CFStringCreateWithCString(nil, rawValue, CFStringBuiltInEncodings.UTF8.rawValue) }
  }

  let profile: Profile

  init(_ profile: Profile) { self.profile = profile }

  public convenience init?(name: CFString) {
    guard let profile = Profile.allCases.first(where: { CFEqual($0.name, name) }) else { return nil }
    self.init(profile)
  }

  public static var sRGB: CFString { Profile.sRGB.name }

  public var name: CFString? { profile.name }
  public var numberOfComponents: Int { profile == .genericGray ? 1 : 3 }
}
