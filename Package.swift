// swift-tools-version: 6.0

import Foundation
import PackageDescription

let root = Context.packageDirectory

#if os(Linux)
  /// Stand-ins form a package of their own, so the helper sees their public API and nothing more.
  /// Swift 5 mode makes callers check a callback's actor at run time, as they do for Apple's modules.
  func standIn(_ name: String, needs dependencies: [Target.Dependency] = []) -> Target {
    .target(
      name: name, dependencies: dependencies, path: "helper-swift/StandIns/\(name)",
      packageAccess: false,
      swiftSettings: [.unsafeFlags(["-package-name", "StandIns"]), .swiftLanguageMode(.v5)])
  }

  let standIns = [
    standIn("AppKit"),
    standIn("Contacts", needs: ["EventKit"]),
    standIn("CoreGraphics"),
    standIn("CoreLocation"),
    standIn("EventKit", needs: ["CoreGraphics", "CoreLocation"]),
  ]
  // Swift Testing would take the stand-ins for Apple's modules, and look for its add-ons to those.
  let testSettings: [SwiftSetting] = [.unsafeFlags(["-Xfrontend", "-disable-cross-import-overlays"])]
  let linkerSettings: [LinkerSetting] = []
#else
  let standIns: [Target] = []
  let testSettings: [SwiftSetting] = []
  // A bare executable has no bundle, so macOS reads its usage descriptions from this section.
  let linkerSettings: [LinkerSetting] = [
    .unsafeFlags(
      ["-sectcreate", "__TEXT", "__info_plist", "\(root)/helper-swift/Resources/Info.plist"]
        .flatMap { ["-Xlinker", $0] })
  ]
#endif

let frameworks = standIns.map { Target.Dependency.target(name: $0.name) }

/// The Python package ships these sources without their tests.
func tests(_ name: String, needs dependencies: [Target.Dependency]) -> [Target] {
  let path = "helper-swift/Tests/\(name)"
  guard FileManager.default.fileExists(atPath: "\(root)/\(path)") else { return [] }
  return [.testTarget(name: name, dependencies: dependencies, path: path, swiftSettings: testSettings)]
}

var targets: [Target] = [
  .target(name: "HelperKit", dependencies: frameworks, path: "helper-swift/Sources/HelperKit"),
  .executableTarget(
    name: "rcc-helper", dependencies: ["HelperKit"], path: "helper-swift/Sources/rcc-helper",
    linkerSettings: linkerSettings),
]
targets += tests("HelperTests", needs: ["HelperKit"] + frameworks)
if !standIns.isEmpty {
  targets += standIns + tests("StandInTests", needs: frameworks)
}

let package = Package(
  name: "rcc-helper",
  platforms: [.macOS(.v14)],
  products: [.executable(name: "rcc-helper", targets: ["rcc-helper"])],
  targets: targets,
  swiftLanguageModes: [.v6]
)
