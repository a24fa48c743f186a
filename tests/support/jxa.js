// JavaScript for Automation, as far as rcc's scripts use it. osascript.py says how to write a model.
(() => {
  "use strict";
  const TARGET = Symbol("target");
  const models = [], events = [], opened = {};
  let given, hung = false;

  function fail(number, message = "An error occurred.") {
    throw Object.assign(new Error(message), { errorNumber: number });
  }

  function appleEvent(app, name, work) {
    if (hung) fail(-1712);
    events.push(name);
    globalThis.state = app.state;
    const fault = given.faults.find((each) => name.startsWith(each.on) && each.times !== 0);
    if (!fault) return work();
    if (fault.times) fault.times -= 1;
    if (fault.after) work();
    hung = fault.number === "hang";
    fail(fault.number);
  }

  const member = (app, kind, group, name) => app.model.classes?.[kind]?.[group]?.[name];
  const deep = (value, change) =>
    Array.isArray(value) ? value.map((each) => deep(each, change)) : change(value);

  function read(app, kind, object, name) {
    const property = member(app, kind, "properties", name) ?? fail(-1728, "Can't get object.");
    return (property.get ? property.get(object) : object[name]) ?? null;
  }

  function resolved(value) {
    if (value?.[TARGET]) return value[TARGET]();
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, resolved(each)]));
  }

  // Apple Events compare text without case.
  const folded = (value) => (typeof value === "string" ? value.toLowerCase() : value);
  const COMPARISONS = {
    _equals: (a, b) => a === b,
    _contains: (a, b) => (a ?? "").includes(b),
    _beginsWith: (a, b) => (a ?? "").startsWith(b),
    _endsWith: (a, b) => (a ?? "").endsWith(b),
    _greaterThan: (a, b) => a > b,
    _lessThan: (a, b) => a < b,
  };

  function passes(app, kind, object, test) {
    const inner = (each) => passes(app, kind, object, each);
    return Object.entries(test).every(([name, wanted]) => {
      if (name === "_and" || name === "_or") {
        if (wanted.length < 2) fail(-2700, `'${name}' needs at least two tests.`);
        return name === "_and" ? wanted.every(inner) : wanted.some(inner);
      }
      if (name === "_not") return !wanted.some(inner);
      const [how, value] = wanted?.constructor === Object ? Object.entries(wanted)[0] : ["_equals", wanted];
      return COMPARISONS[how](folded(read(app, kind, object, name)), folded(value));
    });
  }

  // `find` gives the object, or an array of them if `many`. Nothing is looked up until a value is asked for.
  function specifier(app, kind, find, { many = false, push, named, extras = {} } = {}) {
    const one = (pick) => specifier(app, kind, () => pick(find()) ?? fail(-1728, "Can't get object."));
    const by = (name) => (value) =>
      one((all) => all.find((each) => folded(read(app, kind, each, name)) === folded(value)));
    const at = (index) => one((all) => all.at(index));
    const collection = {
      at,
      byId: by("id"),
      byName: named ? (name) => one(() => named(name)) : by("name"),
      whose: (test) =>
        specifier(app, kind, () => find().filter((each) => passes(app, kind, each, test)), { many }),
      push: (draft) =>
        appleEvent(app, `make ${kind}`, () => {
          if (!push || draft[TARGET].kind !== kind) fail(-10000);
          draft[TARGET].made = push(resolved(draft[TARGET].properties));
          return find().length;
        }),
    };
    const exists = () =>
      appleEvent(app, `exists ${kind}`, () => {
        try {
          return find() != null;
        } catch (error) {
          if (error.errorNumber === -1728) return false;
          throw error;
        }
      });

    function child(name) {
      if (name === TARGET) return find;
      if (typeof name === "symbol") return undefined;
      if (Object.hasOwn(extras, name)) return extras[name];
      if (name === "exists") return exists;
      if (many && name === "length") return appleEvent(app, `count ${kind}`, () => find().length);
      if (many && /^\d+$/.test(name)) return at(Number(name));
      if (many && Object.hasOwn(collection, name)) return collection[name];
      const declared = member(app, kind, "elements", name);
      if (declared) {
        const element = typeof declared === "string" ? { of: declared } : declared;
        const get = element.get ?? ((owner) => owner[name] ?? []);
        const push = element.push && ((properties) => element.push(find(), properties));
        const named = element.named && ((wanted) => element.named(find(), wanted));
        return specifier(app, element.of, () => deep(find(), get), { many: true, push, named });
      }
      const value = () => deep(find(), (each) => read(app, kind, each, name));
      const of = member(app, kind, "properties", name)?.of;
      return of ? specifier(app, of, value, { many }) : () => appleEvent(app, `get ${kind}.${name}`, value);
    }

    return new Proxy(() => {}, {
      get: (_, name) => child(name),
      apply: () =>
        appleEvent(app, `get ${kind}`, () => deep(find(), (each) => each && specifier(app, kind, () => each))),
      set(_, name, value) {
        if (name === "includeStandardAdditions") return (app.hasAdditions = value), true;
        appleEvent(app, `set ${kind}.${name}`, () => {
          const property = member(app, kind, "properties", name);
          if (!property?.set && !property?.writable) fail(-10003, "Access not allowed.");
          deep(find(), (each) => (property.set ? property.set(each, resolved(value)) : (each[name] = value)));
        });
        return true;
      },
    });
  }

  function open(model) {
    const app = (opened[model.name] ??= { model, state: { ...model.state, ...given.states[model.name] } });
    const extras = { running: () => app.state.running ?? true, id: () => model.id, name: () => model.name };
    for (const [name, command] of Object.entries(model.commands ?? {})) {
      extras[name] = (...values) => {
        if (model.name === "StandardAdditions" && !app.hasAdditions) fail(-1708, "Message not understood.");
        return appleEvent(app, name, () => command(...values.map(resolved)));
      };
    }
    for (const kind of Object.keys(model.classes ?? {})) {
      extras[kind[0].toUpperCase() + kind.slice(1)] = (properties = {}) => {
        const find = Object.assign(() => find.made ?? fail(-1728, "Can't get object."), { kind, properties });
        return specifier(app, kind, find);
      };
    }
    return specifier(app, "application", () => app.state, { extras });
  }

  function Application(name) {
    const model = models.find((each) => each.name === name || each.id === name);
    if (!model || !(model.name in given.states)) fail(-2700, "Application can't be found.");
    return open(model);
  }
  Application.currentApplication = () => open(models.find((each) => each.name === "StandardAdditions"));

  function __osascript(json, argument) {
    given = JSON.parse(json);
    let ending;
    try {
      ending = { output: String(run([argument]) ?? "") };
    } catch (error) {
      ending = { error: String(error), number: error.errorNumber ?? -2700 };
    }
    const states = Object.fromEntries(Object.entries(opened).map(([name, app]) => [name, app.state]));
    return JSON.stringify({ ...ending, hung, events, states, faults: given.faults });
  }

  Object.assign(globalThis, {
    Application,
    Path: (path) => ({ path }),
    delay: () => void events.push("delay"),
    defineApp: (model) => models.push(model),
    fail,
    __osascript,
  });
})();
