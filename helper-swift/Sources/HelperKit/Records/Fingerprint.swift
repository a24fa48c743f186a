import Foundation

// A fingerprint is a hash of an item's content. It omits ids and timestamps, which a sync changes. Floating
// times are hashed as wall times, so that it stays the same when the Mac changes zone.

func fingerprint(of event: Event) throws -> String {
  var own = event.own
  own.timing.start = zoneNeutral(own.timing.start, zone: own.timing.zone)
  own.timing.end = zoneNeutral(own.timing.end, zone: own.timing.zone)
  return try digest(event.base, own)
}

func fingerprint(of reminder: Reminder) throws -> String {
  func zoneNeutralDue(_ due: Due?) -> Due? {
    due.map { Due(at: zoneNeutral($0.at, zone: $0.zone), zone: $0.zone, day: $0.day) }
  }
  var own = reminder.own
  (own.due, own.start) = (zoneNeutralDue(own.due), zoneNeutralDue(own.start))
  return try digest(reminder.base, own)
}

/// Throws `conflict` if `expect` is given and is not the item's current fingerprint.
func requireUnchanged(_ current: @autoclosure () throws -> Item, expect: String?) throws {
  if let expect, try current().fingerprint != expect {
    throw Failure(.conflict, "The item has changed since it was read.")
  }
}

private func zoneNeutral(_ instant: Int, zone: String?) -> Int {
  zone == nil ? localZone.wallTime(at: instant).seconds : instant
}

/// Hashes with 64-bit FNV-1a, which detects accidental changes but is not cryptographic.
private func digest(_ item: Item, _ own: some Codable) throws -> String {
  var content = item
  (content.id, content.calendarId, content.externalId) = ("", "", nil)
  (content.created, content.modified, content.fingerprint) = (nil, nil, nil)
  let encoder = JSONEncoder()
  encoder.outputFormatting = .sortedKeys
  var hash: UInt64 = 0xcbf2_9ce4_8422_2325
  for byte in [UInt8](try encoder.encode(Extended(base: content, own: own))) {
    hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3
  }
  return String(hash, radix: 16)
}
