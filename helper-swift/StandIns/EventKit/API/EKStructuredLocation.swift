import CoreLocation
import Foundation

open class EKStructuredLocation: EKObject {
  open var title: String?
  open var geoLocation: CLLocation?
  open var radius: Double = 0

  public override init() {}

  public convenience init(title: String) { self.init(StoredPlace(title: title)) }

  init(_ stored: StoredPlace) {
    title = stored.title
    radius = stored.radius ?? 0
    if let latitude = stored.latitude, let longitude = stored.longitude {
      geoLocation = CLLocation(latitude: latitude, longitude: longitude)
    }
  }

  var stored: StoredPlace {
    StoredPlace(
      title: title, latitude: geoLocation?.coordinate.latitude, longitude: geoLocation?.coordinate.longitude,
      radius: radius == 0 ? nil : radius)
  }
}

extension EKStructuredLocation: NSCopying {
  public func copy(with zone: NSZone? = nil) -> Any { EKStructuredLocation(stored) }
}
