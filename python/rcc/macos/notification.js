function run(argv) {
  const { title, body } = JSON.parse(argv[0]);
  const app = Application.currentApplication();
  app.includeStandardAdditions = true;
  app.displayNotification(body, { withTitle: title });
  return "true";
}
