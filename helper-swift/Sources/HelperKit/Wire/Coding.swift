// Adds three wire conventions that synthesized `Codable` lacks: empty values are omitted, an absent field
// differs from a null one, and one struct can extend another.

protocol HasEmptyValue {
  static var empty: Self { get }
  var isEmptyValue: Bool { get }
}

extension HasEmptyValue where Self: Equatable {
  var isEmptyValue: Bool { self == .empty }
}

extension Bool: HasEmptyValue { static var empty: Bool { false } }
extension Int: HasEmptyValue { static var empty: Int { 0 } }
extension Double: HasEmptyValue { static var empty: Double { 0 } }
extension String: HasEmptyValue { static var empty: String { "" } }

extension Array: HasEmptyValue {
  static var empty: [Element] { [] }
  var isEmptyValue: Bool { isEmpty }
}

/// A field that is omitted from the JSON while it is false, zero or empty.
@propertyWrapper
struct OmitEmpty<Value: Codable & HasEmptyValue>: Codable {
  var wrappedValue: Value
}

extension OmitEmpty: Equatable where Value: Equatable {}
extension OmitEmpty: Sendable where Value: Sendable {}

/// One field of a write. It decodes as `keep` when its key is absent, and as `set` otherwise.
enum FieldUpdate<Value: Codable>: Codable {
  case keep
  case set(Value)

  var newValue: Value? {
    if case .set(let value) = self { value } else { nil }
  }
}

extension FieldUpdate: Sendable where Value: Sendable {}

extension KeyedDecodingContainer {
  func decode<Value>(_: OmitEmpty<Value>.Type, forKey key: Key) throws -> OmitEmpty<Value> {
    OmitEmpty(wrappedValue: contains(key) ? try decode(Value.self, forKey: key) : Value.empty)
  }

  func decode<Value>(_: FieldUpdate<Value>.Type, forKey key: Key) throws -> FieldUpdate<Value> {
    contains(key) ? .set(try decode(Value.self, forKey: key)) : .keep
  }
}

extension KeyedEncodingContainer {
  mutating func encode<Value>(_ field: OmitEmpty<Value>, forKey key: Key) throws {
    if !field.wrappedValue.isEmptyValue { try encode(field.wrappedValue, forKey: key) }
  }

  mutating func encode<Value>(_ field: FieldUpdate<Value>, forKey key: Key) throws {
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
