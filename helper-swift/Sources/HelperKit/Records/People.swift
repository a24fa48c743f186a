import EventKit
import Foundation

extension Person {
  init(_ participant: EKParticipant) {
    let type = participant.participantType
    self.init(
      name: participant.name?.nonEmpty,
      email: Self.email(in: address(of: participant)) ?? undocumentedEmail(of: participant)?.nonEmpty,
      status: Self.answer(participant.participantStatus),
      isOptional: participant.participantRole == .optional,
      isResource: type == .room || type == .resource, isMe: participant.isCurrentUser)
  }

  private static func email(in url: URL?) -> String? {
    let scheme = "mailto:"
    guard let text = url?.absoluteString, text.lowercased().hasPrefix(scheme) else { return nil }
    let encoded = String(text.dropFirst(scheme.count).prefix { $0 != "?" })
    return (encoded.removingPercentEncoding ?? encoded).nonEmpty
  }

  private static func answer(_ status: EKParticipantStatus) -> Answer {
    switch status {
    case .pending: .pending
    case .accepted, .completed, .inProcess: .accepted
    case .declined: .declined
    case .tentative: .tentative
    case .delegated: .delegated
    default: .unknown
    }
  }

  /// Returns the participants, sorted, because EventKit's order varies.
  static func all(in participants: [EKParticipant]) -> [Person] {
    participants.map { Person($0) }.sorted { $0.rank < $1.rank }
  }

  private var rank: (String, String, String) { (email ?? "", name ?? "", status.rawValue) }
}
