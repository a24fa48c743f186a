// state.accounts: [{service, enabled}]; state.chats: [{id, participants: [{handle}]}]; `send` adds to state.sent.
// An account has a participant for any handle; state.aliases makes one of them turn out to be another.
defineApp({
  name: "Messages",
  id: "com.apple.MobileSMS",
  state: { accounts: [{ service: "iMessage", enabled: true }], chats: [], aliases: {}, sent: [] },
  classes: {
    application: { elements: { accounts: "account", chats: "chat" } },
    account: {
      properties: { enabled: {}, serviceType: { get: (account) => account.service ?? fail(-10000) } },
      elements: {
        participants: {
          of: "participant",
          named: (account, name) => ({ handle: state.aliases[name] ?? name, service: account.service }),
        },
      },
    },
    chat: { properties: { id: {} }, elements: { participants: "participant" } },
    participant: { properties: { handle: {} } },
  },
  commands: {
    send(content, { to }) {
      const what = typeof content === "string" ? { text: content } : { file: content.path ?? fail(-1700) };
      state.sent.push({ to: to.id ?? to.handle, service: to.service, ...what });
    },
  },
});
