// The protocol's three conventions that synthesized `Codable` lacks: defaults are left out, "leave
// alone" differs from "clear", and one struct can extend another.

protocol HasBlank {
  static var blank: Self { get }
  var isBlank: Bool { get }
}

extension HasBlank where Self: Equatable {
  var isBlank: Bool { self == .blank }
}

extension Bool: HasBlank { static var blank: Bool { false } }
extension Int: HasBlank { static var blank: Int { 0 } }
extension Double: HasBlank { static var blank: Double { 0 } }
extension String: HasBlank { static var blank: String { "" } }

extension Array: HasBlank {
  static var blank: [Element] { [] }
  var isBlank: Bool { isEmpty }
}

/// A field that is left out of the JSON while it is blank.
@propertyWrapper
struct Sparse<Value: Codable & HasBlank>: Codable {
  var wrappedValue: Value
}

extension Sparse: Equatable where Value: Equatable {}
extension Sparse: Sendable where Value: Sendable {}

/// A field of a write. Absent from the JSON, it leaves the stored value alone.
enum Change<Value: Codable>: Codable {
  case keep
  case set(Value)

  var newValue: Value? {
    if case .set(let value) = self { value } else { nil }
  }
}

extension Change: Sendable where Value: Sendable {}

extension KeyedDecodingContainer {
  func decode<Value>(_: Sparse<Value>.Type, forKey key: Key) throws -> Sparse<Value> {
    Sparse(wrappedValue: contains(key) ? try decode(Value.self, forKey: key) : Value.blank)
  }

  func decode<Value>(_: Change<Value>.Type, forKey key: Key) throws -> Change<Value> {
    contains(key) ? .set(try decode(Value.self, forKey: key)) : .keep
  }
}

extension KeyedEncodingContainer {
  mutating func encode<Value>(_ field: Sparse<Value>, forKey key: Key) throws {
    if !field.wrappedValue.isBlank { try encode(field.wrappedValue, forKey: key) }
  }

  mutating func encode<Value>(_ field: Change<Value>, forKey key: Key) throws {
    if case .set(let value) = field { try encode(value, forKey: key) }
  }
}

/// One JSON object that holds the fields of two structs.
struct Extended<Base: Codable, Own: Codable> {
  var base: Base
  var own: Own
}

extension Extended: Sendable where Base: Sendable, Own: Sendable {}

extension Extended: Codable {
  init(from decoder: any Decoder) throws {
    self.init(base: try Base(from: decoder), own: try Own(from: decoder))
  }

  func encode(to encoder: any Encoder) throws {
    try base.encode(to: encoder)
    try own.encode(to: encoder)
  }
}
